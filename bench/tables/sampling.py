from .markdown import at_least, at_most, cells, for_avx2, print_table, print_targets, quickest

PYTHON_PEERS = ("numpy",)


def targets(builds):
    floats = builds["native"]["float"]
    own = floats["assay"]
    yield at_least("`std::mt19937` / assay", floats["mt19937"] / own, 7)
    yield at_least("`xt::random::rand` / assay", floats["xtensor"] / own, 7)
    yield at_least("Random123 / assay", floats["random123"] / own, 3)
    yield at_most("assay / `memset`", own / floats["memset"], 2.5)
    # Where memory is the limit, matching two threads of memset is enough.
    bound = round(min(1.8, own / floats["memset_2_threads"]), 2)
    yield at_least("1 thread / 2 threads", own / floats["assay_2_threads"], bound)
    for work, least in (("float", 4), ("uint64 to 10^12", 1)):
        times = for_avx2(builds)[work]
        yield at_least(f"{work}, AVX2: Mersenne Twister / assay", times["mt19937"] / times["assay"], least)
    rivals = [("native", "double"), ("native", "100 floats")]
    for build, work in rivals + [(build, "float") for build in builds if build != "native"]:
        times = builds[build][work]
        yield at_least(f"{work}, {build} build: best C++ peer / assay",
                       quickest(times, ("mt19937", "random123", "xtensor")) / times["assay"], 1)


def report(builds, peers):
    print_targets(targets(builds))
    numpy, native = peers["numpy"], builds["native"]
    print_table(["Workload", *(f"assay, {build}" for build in builds), "Random123", "`mt19937`", "xtensor",
                 numpy["name"], "`memset`"],
                [[work, *(cells(times[work], ["assay"])[0] for times in builds.values()),
                  *cells(native[work], ["random123"], ["mt19937"], ["xtensor"]), *cells(numpy, [work]),
                  *cells(native[work], ["memset"])] for work in sorted(native)])
