"""The tables of the suite `masks`."""

from typing import Any

from .markdown import at_least, at_most, cells, for_avx2, print_table, print_targets

PYTHON_PEERS = ("numpy", "torch")
MOST_REPETITIONS = 5
Times = dict[str, dict[str, float]]


def report(builds: dict[str, Times], peers: dict[str, dict[str, Any]]) -> None:
    avx2 = for_avx2(builds)
    uniform = avx2["bernoulli float32"]["uniform"]
    targets = []
    for work, times in sorted(avx2.items()):
        others = [peer[work] for peer in peers.values() if work in peer]
        if "std" in times:
            lead = min([times["std"], *others]) / times["assay"]
            targets.append(at_least(f"{work}: the quickest peer / assay", lead, 3))
            continue
        targets.append(at_most(f"{work} / uniform floats", times["assay"] / uniform, 1))
        if others:
            targets.append(at_least(f"{work}: PyTorch / assay", min(others) / times["assay"], 2))
    print_targets(targets)
    names = [peer["name"] for peer in peers.values()]
    print_table(
        ["Work", *(f"assay, {build}" for build in builds), "2^24 + 1", "std::shuffle", *names],
        [
            [
                work,
                *(cells(times[work], ["assay"])[0] for times in builds.values()),
                *cells(avx2[work], ["uneven"], ["std"]),
                *(cells(peer, [work])[0] for peer in peers.values()),
            ]
            for work in sorted(avx2)
        ],
    )
