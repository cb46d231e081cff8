from .markdown import at_least, at_most, cells, for_avx2, print_table, print_targets, quickest

PYTHON_PEERS = ("fast-histogram",)
BOOST = ["boost_fill", "boost_loop"]


def report(builds, peers):
    avx2, fast = for_avx2(builds), peers.get("fast-histogram", {})
    leads = {"two axes": 4, "float weights": 2.5, "double weights": 1.3}
    print_targets([
        *(at_least(f"{work}: Boost / assay", quickest(avx2[work], BOOST) / avx2[work]["assay"], lead) for work, lead in leads.items()),
        *(at_least(f"{work}: Boost / assay", quickest(avx2[work], BOOST) / avx2[work]["assay"], 1) for work in sorted(avx2) if work not in leads),
        *(at_least(f"{work}: {fast['name']} / assay", fast[work] / avx2[work]["assay"], 1) for work in leads if work in fast),
        *(at_most(f"{work} / ordinary", avx2[work]["assay"] / avx2[work.split(",")[0]]["assay"], 2) for work in sorted(avx2) if "," in work),
        *(at_least(f"{work}: 1 thread / 2", avx2[work]["assay"] / avx2[work]["two_threads"], 1.7) for work in leads)])
    print_table(["Points", *(f"assay, {build}" for build in builds), "with squares", "Boost", "fast-histogram"],
                [[work, *(cells(times[work], ["assay"])[0] for times in builds.values()),
                  *cells(avx2[work], ["squares"], BOOST), *cells(fast, [work])] for work in sorted(avx2)])
