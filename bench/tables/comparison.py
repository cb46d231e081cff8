from .markdown import at_most, cells, for_avx2, print_table, print_targets, quickest

PYTHON_PEERS = ()
READS = ["read", "read_prefetched"]
# The narrowest types are read so quickly that their arithmetic shows.
LOOSER_BOUNDS = {"bfloat16 and bfloat16": 1.5, "float16 and float16": 1.5, "uint8 and uint8": 2, "int8 and int8": 2}


def report(builds, _peers):
    avx2 = for_avx2(builds)
    for call, heading, bound in (("compare", "Pair", 1.4), ("judge", "Tensors", 1.5)):
        names = sorted(name for name, times in avx2.items() if call in times)
        print_targets(at_most(f"{name}: {call} / read", avx2[name][call] / quickest(avx2[name], READS),
                              LOOSER_BOUNDS.get(name, bound)) for name in names)
        print_table([heading, *(f"assay, {build}" for build in builds), "read"],
                    [[name, *(cells(times[name], [call])[0] for times in builds.values()), *cells(avx2[name], READS)] for name in names])
