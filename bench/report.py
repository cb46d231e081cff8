"""Runs the benchmarks and the Python peers, and prints tables of their times and of the targets."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

sys.dont_write_bytecode = True

import chart
from tables import builds as across_builds
from tables import calibration, comparison, formats, gathering, histograms, images, joint, masks, monitors, normal, quantiles
from tables import sampling, sweep, tiny

SUITES = {"histograms": histograms, "images": images, "calibration": calibration, "joint": joint,
          "sampling": sampling, "normal": normal, "masks": masks, "gathering": gathering, "comparison": comparison,
          "quantiles": quantiles, "formats": formats, "monitors": monitors, "tiny": tiny, "sweep": sweep}
OPTIONAL_PEERS = ("ihist", "fast-histogram", "torch", "torchao", "fbgemm-gpu-cpu", "caffe2")
BUILDS = ("native", "dispatch", "avx2", "plain")


def run_build(program, suite, repetitions):
    """Nanoseconds per element by workload and contender: the quickest of shuffled repetitions."""
    command = [program, f"--benchmark_filter=^{suite}/", "--benchmark_format=json", "--benchmark_min_time=0.02",
               f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving"]
    times = defaultdict(dict)
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        if run["run_type"] == "iteration":
            workload, contender = run["name"].split("/")[1:3]
            each = 1e9 / run["items_per_second"]
            times[workload][contender] = min(each, times[workload].get(contender, each))
    return times


def run_python_peer(python, peer, suite):
    """The same, by workload, and the peer's name under "name"."""
    return json.loads(subprocess.check_output([python, Path(__file__).with_name("python_peers.py"), peer, suite]))


def compile_seconds(folder, target):
    """The time to build a target of one file again."""
    for built in (folder / "CMakeFiles" / f"{target}.dir").glob("*.o"):
        built.unlink()
    start = time.perf_counter()
    subprocess.run(["cmake", "--build", folder.parent, "--target", target], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=SUITES, action="append", help="may be repeated; all by default")
    parser.add_argument("--without", choices=BUILDS[1:], action="append", default=[], help="a build to leave out")
    parser.add_argument("--repetitions", type=int, default=15)
    parser.add_argument("--numpy", default=sys.executable, metavar="PYTHON", help="a Python with numpy")
    for peer in OPTIONAL_PEERS:
        parser.add_argument(f"--{peer}", dest=peer, metavar="PYTHON", help=f"a Python with {peer}; skipped otherwise")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the headline figures")
    options = parser.parse_args()
    if options.chart and not chart.SUITES <= set(options.only or SUITES):
        parser.error(f"--chart needs the suites {', '.join(sorted(chart.SUITES))}")

    programs = {build: options.folder / f"bench_{build}" for build in BUILDS if build not in options.without}
    pythons = {peer: getattr(options, peer) for peer in ("numpy", *OPTIONAL_PEERS)}
    suites = {}
    for suite in options.only or SUITES:
        print(f"## {suite}\n")
        repetitions = min(options.repetitions, getattr(SUITES[suite], "MOST_REPETITIONS", options.repetitions))
        builds = {build: run_build(path, suite, repetitions) for build, path in programs.items() if path.exists()}
        suites[suite] = builds
        if suite == "monitors":
            for target in ("large_graph", "one_histogram"):
                builds["native"]["compile"][target] = min(compile_seconds(options.folder, target) for _ in range(3))
        peers = {peer: run_python_peer(pythons[peer], peer, suite) for peer in SUITES[suite].PYTHON_PEERS if pythons[peer]}
        SUITES[suite].report(builds, peers)
    print("## builds\n")
    across_builds.report(suites)
    if options.chart:
        options.chart.write_text(chart.chart({suite: builds["native"] for suite, builds in suites.items()}))
    for peer in OPTIONAL_PEERS:
        if not pythons[peer]:
            print(f"{peer} was skipped; see --{peer}.")


if __name__ == "__main__":
    main()
