"""What the suites' tables share."""


def quickest(times, names):
    return min(times[name] for name in names if name in times)


def for_avx2(builds):
    """The times of the avx2 build, or on another architecture those of the native one."""
    return builds.get("avx2", builds["native"])


def cells(times, *groups):
    """The quickest of each group of contenders, or a blank where none ran."""
    return [f"{quickest(times, group):.2f}" if set(group) & set(times) else "" for group in groups]


def print_table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def at_least(what, ratio, bound):
    return [what, f"{ratio:.2f}", f"at least {bound}", "met" if ratio >= bound else "**short**"]


def at_most(what, ratio, bound):
    return [what, f"{ratio:.2f}", f"at most {bound}", "met" if ratio <= bound else "**short**"]


def print_targets(rows):
    print_table(["Ratio of times", "Measured", "Target", ""], rows)
