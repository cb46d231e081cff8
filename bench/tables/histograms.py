from .markdown import at_least, at_most, cells, for_avx2, print_table, print_targets, quickest

PYTHON_PEERS = ("numpy", "caffe2")
CPP_PEERS = ("boost", "boost_integer", "xtensor")
READS = ("read", "read_prefetched")


def targets(builds, peers):
    native = builds["native"]
    normal = native["normal"]
    fixed, self_binning = normal["assay"], normal["assay_self_binning"]
    yield at_least("linear: Boost.Histogram / assay", normal["boost"] / fixed, 5.5)
    avx2 = for_avx2(builds)
    yield at_least("linear, AVX2: Boost.Histogram / assay", avx2["normal"]["boost"] / avx2["normal"]["assay"], 5)
    yield at_most("linear: assay / bare increments", fixed / normal["increments"], 1.1)
    for work in sorted(work for work in avx2 if work.startswith("new_")):
        yield at_least(f"{work}, AVX2: Boost.Histogram / assay", avx2[work]["boost"] / avx2[work]["assay"], 1)
    yield at_least("linear: `xt::histogram` / assay", normal["xtensor"] / fixed, 3)
    yield at_least("logarithmic: Boost.Histogram / assay", native["log"]["boost"] / native["log"]["assay"], 8)
    for skewed in ("half_zero", "constant", "heavy_tailed"):
        yield at_most(f"{skewed} / normal", native[skewed]["assay"] / fixed, 1.5)
    yield at_most("self-binning / fixed range", self_binning / fixed, 1.65)
    for peer, bound in (("numpy", 10), ("caffe2", 100)):
        if peer in peers:
            name, time = peers[peer]["name"], peers[peer]["normal"]
            yield at_least(f"self-binning: {name} ({time:.1f} ns) / assay", time / self_binning, bound)
    for work, bound in (("first_nonfinite", 1.25), ("summarize", 2), ("digest", 2)):
        yield at_most(f"`{work}` / plain read", normal[work] / quickest(normal, READS), bound)
    yield at_least("1 thread / 2 threads", fixed / normal["assay_2_threads"], 1.8)
    rivals = [("native", work) for work in ("double", "uint8", "int16", "small")]
    for build, work in rivals + [(build, "normal") for build in builds if build != "native"]:
        times = builds[build][work]
        yield at_least(f"{work}, {build} build: best C++ peer / assay", quickest(times, CPP_PEERS) / times["assay"], 1)


def report(builds, peers):
    print_targets(targets(builds, peers))
    print_table(["Workload"] + [f"{build}: {who}" for build in builds for who in ("assay", "peer")], [
        [work] + [cell for times in builds.values() for cell in cells(times[work], ["assay"], CPP_PEERS)]
        for work in sorted(builds["native"])])
    passes = [READS, ["first_nonfinite"], ["summarize"], ["digest"], ["assay_self_binning"]]
    print_table(["Build", "Data", "plain read", "`first_nonfinite`", "`summarize`", "`digest`", "self-binning"],
                [[build, work] + cells(times[work], *passes)
                 for build, times in builds.items() for work in ("normal", "double")])
    for work in ("uint8", "int16"):
        print(f"A hand-written loop over {work}: {builds['native'][work]['loop']:.2f}\n")
