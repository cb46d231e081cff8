from .markdown import at_most, cells, for_avx2, print_table, print_targets, quickest

PYTHON_PEERS = ()
READS = ["read", "read_prefetched"]


def report(builds, _peers):
    avx2 = for_avx2(builds)
    print_targets(at_most(f"{pair}: compare / read", times["compare"] / quickest(times, READS), 1.4) for pair, times in sorted(avx2.items()))
    print_table(["Pair", *(f"assay, {build}" for build in builds), "read"],
                [[pair, *(cells(times[pair], ["compare"])[0] for times in builds.values()), *cells(avx2[pair], READS)] for pair in sorted(avx2)])
