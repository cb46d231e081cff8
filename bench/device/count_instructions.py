"""Compiles the main kernels for sm_90, and counts their instructions for each element, the bytes that a
thread loads before it uses any, and their registers. It fails on a spill, on a copy of arguments to the
stack, on too few loads, or on a count over its limit.

A loop's count is that of its usual path, which is the shortest that converts and counts every element and
has no call or inner loop. These are counts, and not timings.
"""

import functools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLOAT, HALF = "<float", "<assay::basic_half<8>"
# The title, parts of the kernel's name, the elements in one pass of its loop, and the limit. At 3 TB/s
# an H100 has about 45 instructions for a float, and 22 for a 16-bit one.
KERNELS = [(f"{title}, {name}", (kernel + kind, *more), elements, limits[i])
           for i, (name, kind, elements) in enumerate((("float", FLOAT, 16), ("bfloat16", HALF, 32)))
           for title, kernel, more, limits in (
               ("histogram", "value_source", [], (21, 21)),
               ("streaming histogram", "bounded_source", [], (19, 20)),
               ("streaming histograms of channels", "kernel<channel_source", [], (16, 16)),
               ("`first_nonfinite`", "kernel<bad_value_share", [], (4, 4)),
               ("`summarize`", "reduction_kernel<metered_share<statistics_meter", [], (15, 15)),
               ("summaries of columns", "kernel<columns_share<statistics_meter", [], (15, 17)),
               ("`digest`", "reduction_kernel<digest_share", [], (20, 18)),
               ("a recorder's summary and digest", "reduction_kernel<record_share", [], (32, 32)),
               ("`deferred_guard`", "search_kernel", [], (4, 4)),
               ("`deferred_recorder`", "recording_kernel<live_share<record_share", [], (32, 32)),
               ("`deferred_histogram_monitor`: the range", "widening_kernel<live_share<metered_share<range_meter", [], (15, 15)),
               ("`deferred_histogram_monitor`: the counts", "live_source<channel_source", [], (16, 16)))]
KERNELS += [("`compare`, for a pair", ("contiguous_pairs_share",), 8, 30),
            ("errors of rows, for a pair", ("float_row_meter",), 8, 42),
            ("two axes, for a point", ("point_source", "exact_formula> >, "), 8, 50),
            ("uniform floats", ("whole_packs_kernel", "real_draw"), 4, 21),
            ("uniform bfloat16", ("whole_packs_kernel", "half_draw"), 8, 32),
            ("normal floats", ("whole_packs_kernel", "<assay::detail::normal_draw"), 4, 82),
            ("normal bfloat16", ("whole_packs_kernel", "half_normal_draw"), 8, 82)]
LINE_LOADS = 16
# A multiprocessor reaches the speed of memory only if each thread loads this much at once.
LEAST_BYTES_AT_ONCE = 64


def disassemble(nvdisasm):
    """Returns the instructions of each kernel, with labels among them, and what ptxas says of each."""
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "kernels.cubin"
        log = subprocess.run(["nvcc", "-std=c++20", "--expt-relaxed-constexpr", "-O2", "-arch=sm_90", "-cubin", "-Xptxas=-v",
                              f"-I{ROOT}/include", ROOT / "bench/device/kernels.cu", "-o", cubin], stderr=subprocess.PIPE, text=True)
        if log.returncode != 0:
            sys.exit(log.stderr)
        listing = subprocess.check_output([nvdisasm, "-c", cubin], text=True)
    usage = {name: tuple(map(int, numbers)) for name, *numbers in re.findall(
        r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores.*\n.*Used (\d+) registers", log.stderr)}
    code = {}
    for section in re.split(r"\.section\s+\.text\.", listing)[1:]:
        lines = re.findall(r"^(\.L_x_\d+):|/\*[0-9a-f]{4,}\*/\s+(.*?) ?;", section, re.M)
        code[section.split(",")[0]] = [label or instruction for label, instruction in lines]
    return code, usage


def loops_of(code):
    """Yields the usual path through each loop."""
    places = {line: i for i, line in enumerate(code) if line.startswith(".L_x_")}
    targets = {i: places[found[1]] for i, line in enumerate(code) if (found := re.search(r"BRA.*`\((\.L_x_\d+)\)", line))}
    for end, start in targets.items():
        if start > end:
            continue

        @functools.cache
        def path_from(i):
            """Returns minus the conversions and increments on the way to the end, its length, and the way."""
            line = code[i]
            if i == end or "CALL" in line or targets.get(i, i) < i:
                return (0, 1, (line,)) if i == end else None
            nexts = [targets[i]] if i < targets.get(i, -1) <= end else []
            nexts += [] if re.match(r"BRA|EXIT|RET", line) and not re.search(r"BRA !?U?P\d", line) else [i + 1]
            rest = min(filter(None, map(path_from, nexts)), default=None)
            if rest is None or line in places:
                return rest
            return rest[0] - bool(re.search(r"F2F\.F64|ATOMS\.POPC", line)), rest[1] + 1, (line, *rest[2])

        if path := path_from(start):
            yield path[2]


def bytes_at_once(path):
    """Returns the bytes of the wide loads that come before the first use of one."""
    loaded = set()
    for line in path:
        if found := re.search(r"LDG\.E\.(64|128) R(\d+)", line):
            loaded |= {int(found[2]) + i for i in range(int(found[1]) // 32)}
        elif loaded & set(map(int, re.findall(r"\bR(\d+)", line.partition(",")[2]))):
            break
    return 4 * len(loaded)


def main():
    sys.setrecursionlimit(100_000)
    code, usage = disassemble(sys.argv[1])
    names = dict(zip(subprocess.check_output(["c++filt", *code], text=True).replace("assay::detail::cuda_system::", "").splitlines(), code))
    faults = [f"{name} spills {usage[symbol][1]} bytes, and has {usage[symbol][0]} on the stack"
              for name, symbol in names.items() if usage[symbol][1] > 0 or usage[symbol][0] > 128]
    print("| For each element | Contiguous | Limit | Not contiguous | Bytes at once | Registers |\n" + "| --- " * 6 + "|")
    for title, parts, elements, limit in KERNELS:
        (symbol,) = {symbol for name, symbol in names.items() if all(part in name for part in parts)}
        loops = list(loops_of(code[symbol]))
        is_fill = "whole_packs_kernel" in parts
        # The main loop is the first with four wide loads, or with a wide store.
        wide, least = (r"STG\.E\.128", 1) if is_fill else (r"LDG\.E\.(64|128)", 4)
        main_loop = next(path for path in loops if sum(bool(re.search(wide, line)) for line in path) >= least)
        count, at_once = len(main_loop) / elements, bytes_at_once(main_loop)
        lines = [len(path) / LINE_LOADS for path in loops if sum(bool(re.search(r"LDG\.E(\.[US]16)? ", line)) for line in path) == LINE_LOADS]
        strided = f"{lines[0]:.1f}" if lines else ""
        print(f"| {title} | {count:.1f} | {limit} | {strided} | {at_once or ''} | {usage[symbol][2]} |")
        if count > limit:
            faults.append(f"{title} takes {count:.1f} instructions, but the limit is {limit}")
        if not is_fill and at_once < LEAST_BYTES_AT_ONCE:
            faults.append(f"{title} loads only {at_once} bytes at once")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
