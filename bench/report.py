"""Runs the benchmarks and the Python peers, and prints the tables of docs/performance.md."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

CPP_PEERS = ("boost", "boost_integer", "xtensor")
READS = ("read", "read_prefetched")


def run_build(program, repetitions):
    """Nanoseconds per element by workload and contender: the quickest of shuffled repetitions."""
    command = [program, "--benchmark_format=json", "--benchmark_min_time=0.02",
               f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving"]
    times = defaultdict(dict)
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        if run["run_type"] == "iteration":
            workload, contender = run["name"].split("/")[:2]
            time = 1e9 / run["items_per_second"]
            times[workload][contender] = min(time, times[workload].get(contender, time))
    return times


def run_python_peer(python, peer):
    script = Path(__file__).with_name("python_peers.py")
    return json.loads(subprocess.check_output([python, script, peer]))


def quickest(times, names):
    return min(times[name] for name in names if name in times)


def targets(builds, python_peers):
    """Yields (what, ratio, bound, whether the bound is a floor)."""
    native = builds["native"]
    normal = native["normal"]
    fixed, self_binning = normal["assay"], normal["assay_self_binning"]
    yield "linear: Boost.Histogram / assay", normal["boost"] / fixed, 5, True
    yield "linear: `xt::histogram` / assay", normal["xtensor"] / fixed, 3, True
    yield "logarithmic: Boost.Histogram / assay", native["log"]["boost"] / native["log"]["assay"], 8, True
    for skewed in ("half_zero", "constant", "heavy_tailed"):
        yield f"{skewed} / normal", native[skewed]["assay"] / fixed, 1.5, False
    yield "self-binning / fixed range", self_binning / fixed, 1.65, False
    for peer, bound in (("numpy", 10), ("caffe2", 100)):
        if peer in python_peers:
            name, time = python_peers[peer]
            yield f"self-binning: {name} ({time:.1f} ns) / assay", time / self_binning, bound, True
    for work, bound in (("first_nonfinite", 1.25), ("summarize", 2), ("digest", 2)):
        yield f"`{work}` / plain read", normal[work] / quickest(normal, READS), bound, False
    yield "1 thread / 2 threads", fixed / normal["assay_2_threads"], 1.6, True
    rivals = [("native", work) for work in ("double", "uint8", "int16", "small")]
    for build, work in rivals + [(build, "normal") for build in builds if build != "native"]:
        times = builds[build][work]
        yield f"{work}, {build} build: best C++ peer / assay", quickest(times, CPP_PEERS) / times["assay"], 1, True


def print_table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def cells(times, *groups):
    return [f"{quickest(times, group):.2f}" if set(group) & set(times) else "" for group in groups]


def print_report(builds, python_peers):
    print_table(["Ratio of times", "Measured", "Target", ""], [
        [what, f"{ratio:.2f}", f"{'at least' if floor else 'at most'} {bound}",
         "met" if (ratio >= bound if floor else ratio <= bound) else "**short**"]
        for what, ratio, bound, floor in targets(builds, python_peers)])
    print_table(["Workload"] + [f"{build}: {who}" for build in builds for who in ("assay", "peer")], [
        [work] + [cell for times in builds.values() for cell in cells(times[work], ["assay"], CPP_PEERS)]
        for work in sorted(builds["native"])])
    passes = [READS, ["first_nonfinite"], ["summarize"], ["digest"], ["assay_self_binning"]]
    print_table(["Build", "Data", "plain read", "`first_nonfinite`", "`summarize`", "`digest`", "self-binning"],
                [[build, work] + cells(times[work], *passes)
                 for build, times in builds.items() for work in ("normal", "double")])
    for work in ("uint8", "int16"):
        print(f"A hand-written loop over {work}: {builds['native'][work]['loop']:.2f}")


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--repetitions", type=int, default=15)
    parser.add_argument("--numpy", default=sys.executable, metavar="PYTHON", help="a Python with numpy")
    parser.add_argument("--caffe2", metavar="PYTHON", help="a Python with Caffe2; skipped otherwise")
    options = parser.parse_args()

    programs = {build: options.folder / f"bench_{build}" for build in ("native", "avx2", "plain")}
    builds = {build: run_build(path, options.repetitions) for build, path in programs.items() if path.exists()}
    pythons = {"numpy": options.numpy, "caffe2": options.caffe2}
    print_report(builds, {peer: run_python_peer(python, peer) for peer, python in pythons.items() if python})
    if not options.caffe2:
        print("Caffe2 was skipped; see --caffe2.")


if __name__ == "__main__":
    main()
