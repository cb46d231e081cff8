"""Runs the benchmarks and the Python peers, and prints the tables of docs/performance.md."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

sys.dont_write_bytecode = True

import chart
from tables import calibration, gathering, histograms, monitors, sampling, sweep

SUITES = {"histograms": histograms, "calibration": calibration,
          "sampling": sampling, "gathering": gathering, "monitors": monitors, "sweep": sweep}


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
    parser.add_argument("--repetitions", type=int, default=15)
    parser.add_argument("--numpy", default=sys.executable, metavar="PYTHON", help="a Python with numpy")
    parser.add_argument("--caffe2", metavar="PYTHON", help="a Python with Caffe2; skipped otherwise")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the headline figures")
    options = parser.parse_args()
    if options.chart and not chart.SUITES <= set(options.only or SUITES):
        parser.error(f"--chart needs the suites {', '.join(sorted(chart.SUITES))}")

    programs = {build: options.folder / f"bench_{build}" for build in ("native", "avx2", "plain")}
    pythons = {"numpy": options.numpy, "caffe2": options.caffe2}
    native = {}
    for suite in options.only or SUITES:
        print(f"## {suite}\n")
        repetitions = min(options.repetitions, getattr(SUITES[suite], "MOST_REPETITIONS", options.repetitions))
        builds = {build: run_build(path, suite, repetitions) for build, path in programs.items() if path.exists()}
        native[suite] = builds["native"]
        if suite == "monitors":
            for target in ("large_graph", "one_histogram"):
                native[suite]["compile"][target] = min(compile_seconds(options.folder, target) for _ in range(3))
        peers = {peer: run_python_peer(pythons[peer], peer, suite) for peer in SUITES[suite].PYTHON_PEERS if pythons[peer]}
        SUITES[suite].report(builds, peers)
    if options.chart:
        options.chart.write_text(chart.chart(native))
    if not options.caffe2:
        print("Caffe2 was skipped; see --caffe2.")


if __name__ == "__main__":
    main()
