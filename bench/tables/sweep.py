from .markdown import at_least, at_most, print_table, print_targets

PYTHON_PEERS = ()
SIZES = {100: "100", 10_000: "10^4", 2**20: "2^20", 2**28: "2^28"}
BINS = {8: "8", 64: "64", 2048: "2048", 2**20: "2^20"}
OTHERS = ("first_nonfinite", "summarize", "digest", "fill_float", "fill_double")
# A call on 2^28 elements takes seconds.
MOST_REPETITIONS = 3


def lead(times, form=""):
    """The quickest peer's time over assay's. Where no peer was timed making its histogram, its adding stands in."""
    peers = {who: time for who, time in times.items() if not who.startswith(("assay", "memset"))}
    if form == "_add" or "boost_new" in peers:
        peers = {who: time for who, time in peers.items() if who.endswith(form)}
    return min(peers.values()) / times["assay" + form]


def row(builds, title, workload, form=""):
    def shown(ratio):
        return f"{ratio:.1f}" if ratio >= 1 else f"**{ratio:.2f}**"

    return [title] + [", ".join(shown(lead(times[workload.format(size)], form)) for times in builds.values())
                      for size in SIZES]


def targets(native):
    for spacing, bound in (("linear", 8), ("logarithmic", 15)):
        for bins in (8, 64, 2048):
            times = native[f"{spacing} {2**28} {bins}"]
            yield at_least(f"2^28 floats, {bins} {spacing} bins: Boost.Histogram / assay",
                           times["boost_add"] / times["assay_add"], bound)
    for bins in (64, 2048):
        yield at_least(f"100 floats in a new histogram of {bins} logarithmic bins: Boost.Histogram / assay",
                       lead(native[f"logarithmic 100 {bins}"], "_new"), 1)
    fill = native[f"fill_float {2**28}"]
    yield at_most("2^28 floats: fill / `memset`", fill["assay"] / fill["memset"], 1.5)


def report(builds, peers):
    print_targets(targets(builds["native"]))
    for form, title in (("_add", "Adding to a histogram"), ("_new", "Making one and adding")):
        print_table([title, *SIZES.values()], [row(builds, f"{name} {spacing} bins", f"{spacing} {{}} {bins}", form)
                                               for spacing in ("linear", "logarithmic") for bins, name in BINS.items()])
    print_table(["Other work", *SIZES.values()], [row(builds, work, work + " {}") for work in OTHERS])
