from .markdown import at_least, at_most, cells, for_avx2, print_table, print_targets

PYTHON_PEERS = ("numpy", "torch")


def report(builds, peers):
    avx2 = for_avx2(builds)
    floats, doubles = avx2["float32"], avx2["float64"]
    torch = peers.get("torch", {})
    print_targets([
        at_least("floats: std::normal_distribution / assay", floats["std"] / floats["assay"], 6),
        at_least("floats: Boost / assay", floats["boost"] / floats["assay"], 2),
        at_least("doubles: Boost / assay", doubles["boost"] / doubles["assay"], 1.5),
        at_most("truncated / plain", floats["truncated"] / floats["assay"], 1.1),
        *(at_least(f"floats: {peer['name']} / assay", peer["float32"] / floats["assay"], 2) for peer in peers.values()),
        *([at_least("trunc_normal_ / assay", torch["truncated"] / floats["truncated"], 3)] if torch else [])])
    print_table(["Type", *(f"assay, {build}" for build in builds), "truncated", "far tail", "std", "Boost", *(peer["name"] for peer in peers.values())],
                [[work, *(cells(times[work], ["assay"])[0] for times in builds.values()),
                  *cells(avx2[work], ["truncated"], ["far"], ["std"], ["boost"]), *(cells(peer, [work])[0] for peer in peers.values())]
                 for work in sorted(avx2)])
