from .markdown import at_least, at_most, cells, print_table, print_targets

PYTHON_PEERS = ("caffe2", "fbgemm-gpu-cpu")
FORMS = ("flat", "dense", "sorted")
ROWS = [f"padded, rows of {row}" for row in (16, 64, 256)]


def targets(builds, peers):
    def loop_ratio(build, work, bound):
        times = builds[build][work]
        return at_least(f"{work}, {build} build: loop / assay", times["loop"] / times["assay"], bound)

    for form, loop_bound, caffe2_bound in zip(FORMS, (1.3, 1.3, 5), (3, 3, 10)):
        work = f"{form}, 512 examples"
        yield loop_ratio("native", work, loop_bound)
        if "caffe2" in peers:
            yield at_least(f"{work}: Caffe2 / assay", peers["caffe2"][work] / builds["native"][work]["assay"], caffe2_bound)
    for form in FORMS:
        yield loop_ratio("native", f"{form}, 32768 examples", 1)
        yield loop_ratio("native", f"{form}, long ranges", 1)
        if "avx2" in builds:
            yield loop_ratio("avx2", f"{form}, 512 examples", 1)
    for form in ("flat", "dense"):
        yield loop_ratio("native", f"{form}, 16384 long ranges", 1)
    if "plain" in builds:
        yield loop_ratio("plain", "padded, 512 examples", 1)
    for work in ROWS:
        times = builds["native"][work]
        row = at_most(f"{work}: assay / one memcpy", times["assay"] / times["one_memcpy"], 1.15)
        if "fbgemm-gpu-cpu" in peers:  # meeting either target is enough
            lead = min(peers["fbgemm-gpu-cpu"][work].values()) / times["assay_new"]
            row = [f"{row[0]}; quicker of FBGEMM and pad_sequence / assay, all allocating", f"{row[1]}; {lead:.2f}",
                   f"{row[2]}, or at least 1.5", "met" if lead >= 1.5 else row[3]]
        yield row
    if "avx2" in builds:
        yield loop_ratio("avx2", "sorted, 512 examples", 6)
        yield loop_ratio("avx2", "sorted, long ranges", 5)
    for form in FORMS:
        times = builds["native"][f"{form}, 32768 examples"]
        yield at_least(f"{form}, 32768 examples: 1 thread / 2 threads", times["assay"] / times["assay_2_threads"], 1.8)


def report(builds, peers):
    print_targets(targets(builds, peers))
    print_table(["Workload", *(f"{build}: {who}" for build in builds for who in ("assay", "loop")), "Caffe2"],
                [[work, *(cell for times in builds.values() for cell in cells(times[work], ["assay"], ["loop"])),
                  *cells(peers.get("caffe2", {}), [work])] for work in sorted(builds["native"])])
