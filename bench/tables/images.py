from .markdown import at_least, cells, for_avx2, print_table, print_targets

PYTHON_PEERS = ("ihist",)


def report(builds, peers):
    avx2, ihist = for_avx2(builds), peers.get("ihist", {})
    if ihist:
        print_targets(at_least(f"{work}, AVX2: {ihist['name']} / assay", ihist[work] / avx2[work]["assay"], 1.2)
                      for work in sorted(avx2))
    print_table(["Image", *(f"assay, {build}" for build in builds), "ihist", "bare increments"],
                [[work, *(cells(times[work], ["assay"])[0] for times in builds.values()), *cells(ihist, [work]),
                  *cells(avx2[work], ["increments"])] for work in sorted(avx2)])
