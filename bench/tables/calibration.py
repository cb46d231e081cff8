from .markdown import at_most, cells, print_table, print_targets

PYTHON_PEERS = ()
HALVES = ("float16", "bfloat16")
AXES = ("whole", "leading", "middle", "trailing")


def having(times, contender):
    return sorted(work for work in times if contender in times[work])


def targets(native):
    streams = having(native, "streaming")
    slowest = max(streams, key=lambda work: native[work]["streaming"] / native[work]["fixed"])
    for work in dict.fromkeys(("normal", "logarithmic", slowest)):
        yield at_most(f"{work}: streaming / fixed", native[work]["streaming"] / native[work]["fixed"], 1.5)
    for work in ("histogram", "summarize", "digest", "first_nonfinite", "fill_uniform"):
        for half in HALVES:
            yield at_most(f"{work}: {half} / float", native[work][half] / native[work]["float32"], 1)
    for work in having(native, "whole"):
        if not work.startswith("summaries"):
            for axis, bound in (("leading", 2), ("trailing", 2)):
                yield at_most(f"{work}: {axis} axis / whole", native[work][axis] / native[work]["whole"], bound)
    for work in having(native, "per_channel"):
        for other, title, bound in (("one_histogram", "one histogram", 3), ("increments", "bare increments", 1.1)):
            yield at_most(f"{work}: per channel ({native[work]['per_channel']:.2f} ns) / {title}",
                          native[work]["per_channel"] / native[work][other], bound)


def report(builds, peers):
    print_targets(targets(builds["native"]))
    for title, contenders in (("Data", ("fixed", "streaming")), ("Work", ("float32", *HALVES))):
        print_table([title] + [f"{build}: {who}" for build in builds for who in contenders], [
            [work] + [cell for times in builds.values() for cell in cells(times[work], *([who] for who in contenders))]
            for work in having(builds["native"], contenders[0])])
    print_table(["Per channel, native", *AXES], [[work, *cells(builds["native"][work], *([axis] for axis in AXES))]
                                                 for work in having(builds["native"], "whole")])
