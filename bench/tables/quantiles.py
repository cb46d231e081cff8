"""The tables of the suite `quantiles`."""

from typing import Any

from .markdown import at_least, cells, print_table, print_targets

PYTHON_PEERS = ("numpy",)
MOST_REPETITIONS = 5
Times = dict[str, dict[str, float]]


def report(builds: dict[str, Times], peers: dict[str, dict[str, Any]]) -> None:
    """The targets are for the native build, since numpy too uses all that the processor has."""
    native, numpy = builds["native"], peers["numpy"]
    targets = []
    for work in ("median, normal", "0.999, normal"):
        own = native[work]["assay"]
        lead = native[work]["nth_element"] / own
        targets.append(at_least(f"{work}: std::nth_element / assay", lead, 5))
        targets.append(at_least(f"{work}: {numpy['name']} / assay", numpy[work] / own, 5))
    print_targets(targets)
    print_table(
        ["Work", *(f"assay, {build}" for build in builds), "read", "nth_element", numpy["name"]],
        [
            [
                work,
                *(cells(times[work], ["assay"])[0] for times in builds.values()),
                *cells(native[work], ["read"], ["nth_element"]),
                *cells(numpy, [work]),
            ]
            for work in sorted(native)
        ],
    )
