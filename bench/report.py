"""Runs the benchmarks and the Python peers, and prints the tables of docs/performance.md."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

sys.dont_write_bytecode = True

from tables import calibration, gathering, histograms, monitors, sampling

SUITES = {"histograms": histograms, "calibration": calibration,
          "sampling": sampling, "gathering": gathering, "monitors": monitors}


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
    options = parser.parse_args()

    programs = {build: options.folder / f"bench_{build}" for build in ("native", "avx2", "plain")}
    pythons = {"numpy": options.numpy, "caffe2": options.caffe2}
    for suite in options.only or SUITES:
        print(f"## {suite}\n")
        builds = {build: run_build(path, suite, options.repetitions) for build, path in programs.items() if path.exists()}
        if suite == "monitors":
            builds["native"]["compile"]["large_graph"] = compile_seconds(options.folder, "large_graph")
        peers = {peer: run_python_peer(pythons[peer], peer, suite) for peer in SUITES[suite].PYTHON_PEERS if pythons[peer]}
        SUITES[suite].report(builds, peers)
    if not options.caffe2:
        print("Caffe2 was skipped; see --caffe2.")


if __name__ == "__main__":
    main()
