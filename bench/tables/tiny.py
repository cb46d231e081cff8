from .markdown import at_most, cells, print_table, print_targets

PYTHON_PEERS = ()


def report(builds, peers):
    native = builds["native"]
    if "dispatch" in builds:
        print_targets(at_most(f"{work}: dispatch - native, in ns", builds["dispatch"][work]["assay"] - native[work]["assay"], 20)
                      for work in sorted(native))
    print_table(["A call on 16 values, in ns", *builds],
                [[work, *(cells(times[work], ["assay"])[0] for times in builds.values())] for work in sorted(native)])
