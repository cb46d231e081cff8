"""Compares the builds with each other."""

from .markdown import at_most, print_table, print_targets

# One workload of each algorithm, as (suite, workload, contender).
ALGORITHMS = {
    "linear histogram": ("histograms", "normal", "assay"),
    "logarithmic histogram": ("histograms", "log", "assay"),
    "irregular histogram": ("histograms", "irregular", "assay"),
    "self-binning": ("histograms", "normal", "assay_self_binning"),
    "streaming histogram": ("calibration", "normal", "streaming"),
    "per channel": ("calibration", "fixed bins, normal", "trailing"),
    "summarize": ("histograms", "normal", "summarize"),
    "digest": ("histograms", "normal", "digest"),
    "first_nonfinite": ("histograms", "normal", "first_nonfinite"),
    "uniform floats": ("sampling", "float", "assay"),
    "uniform integers": ("sampling", "uint32 to 999", "assay"),
    "flat gather": ("gathering", "flat, 512 examples", "assay"),
    "padded gather": ("gathering", "padded, 512 examples", "assay"),
    "dense gather": ("gathering", "dense, 512 examples", "assay"),
    "sorted gather": ("gathering", "sorted, 512 examples", "assay"),
}


def report(suites):
    """Takes the times by suite and build, and prints each algorithm's time in every build."""
    rows = {title: {build: times[work][who] for build, times in suites[suite].items()}
            for title, (suite, work, who) in ALGORITHMS.items() if suite in suites}
    if rows:
        builds = list(next(iter(rows.values())))
        print_table(["Algorithm", *builds], [[title, *(f"{times[build]:.2f}" for build in builds)] for title, times in rows.items()])
        if "dispatch" in builds:
            print_targets(at_most(f"{title}: dispatch / native", times["dispatch"] / times["native"], 1.1)
                          for title, times in rows.items())
