from .markdown import at_most, cells, print_table, print_targets, quickest

PYTHON_PEERS = ()
READS = ("read", "read_prefetched")
MONITORS = ("nan_guard", "nan_guard_above", "recorder", "guard_and_recorder")


def targets(native):
    large = native["large"]
    yield at_most("graph / direct calls", large["graph"] / large["direct"], 1.02)
    yield at_most("`nan_guard` / plain read", large["nan_guard"] / quickest(large, READS), 1.25)
    yield at_most("`recorder` / plain read", large["recorder"] / quickest(large, READS), 3)
    both = large["guard_and_recorder"]
    yield at_most("`nan_guard` and `recorder` / plain read", both / quickest(large, READS), 1.6)
    yield at_most("the same / their arithmetic on data in the first-level cache", both / large["arithmetic"], 1.1)
    yield at_most("a guarded probe of 16 floats, in ns", native["16 floats"]["nan_guard"], 100)
    yield at_most("compiling a graph of 100 nodes, in s", native["compile"]["large_graph"], 15)
    yield at_most("compiling `<assay/assay.hpp>` and one histogram at `-O2`, in s", native["compile"]["one_histogram"], 5)


def report(builds, peers):
    print_targets(targets(builds["native"]))
    print_table(["Build", "Tensor", "plain read", "`nan_guard`", "with `above`", "`recorder`", "both"],
                [[build, title, *cells(times[work], READS, *([name] for name in MONITORS))]
                 for work, title in (("large", "2^25 floats"), ("16 floats", "16 floats, per call"))
                 for build, times in builds.items()])
