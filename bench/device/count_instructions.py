"""Compiles the main kernels for sm_90, and counts their instructions for each element, their registers
and their spills. It fails on a spill, on a copy of arguments to the stack, or on a count over its limit.

A loop's count is that of the longest path through it that calls no function, since only rare cases
are handled by calls. These are counts, and not timings.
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
           for i, (name, kind, elements) in enumerate((("float", FLOAT, 4), ("bfloat16", HALF, 8)))
           for title, kernel, more, limits in (
               ("histogram", "histogram_kernel", ["plan_locator"], (28, 22)),
               ("streaming histogram", "histogram_kernel", ["cell_locator"], (28, 22)),
               ("`first_nonfinite`", "bad_value_share", [], (12, 22)),
               ("`summarize`", "inspection_share", ["false>"], (45, 22)),
               ("`digest`", "digest_share", [], (45, 22)),
               ("a recorder's summary and digest", "inspection_share", ["true>"], (45, None)))]
KERNELS += [("`compare`, for a pair", ("differences_share",), 4, 44), ("uniform floats", ("whole_blocks_kernel",), 4, 40)]
LINE_LOADS = 8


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
    """Yields the longest path without a call through each loop that has no loop inside it."""
    places = {line: i for i, line in enumerate(code) if line.startswith(".L_x_")}
    targets = {i: places[found[1]] for i, line in enumerate(code) if (found := re.search(r"BRA.*`\((\.L_x_\d+)\)", line))}
    for end, start in targets.items():
        if start > end or any(start < at < end and start < to < at for at, to in targets.items()):
            continue

        @functools.cache
        def path_from(i):
            line = code[i]
            if i == end or "CALL" in line:
                return (line,) if i == end else None
            nexts = [targets[i]] if i < targets.get(i, -1) <= end else []
            nexts += [] if re.match(r"BRA|EXIT|RET", line) and not re.search(r"BRA !?U?P\d", line) else [i + 1]
            paths = [path for path in map(path_from, nexts) if path]
            return (() if line in places else (line,)) + max(paths, key=len) if paths else None

        if path := path_from(start):
            yield path


def main():
    sys.setrecursionlimit(100_000)
    code, usage = disassemble(sys.argv[1])
    names = dict(zip(subprocess.check_output(["c++filt", *code], text=True).splitlines(), code))
    faults = [f"{name} spills {usage[symbol][1]} bytes, and has {usage[symbol][0]} on the stack"
              for name, symbol in names.items() if usage[symbol][1] > 0 or usage[symbol][0] > 128]
    print("| For each element | Contiguous | Limit | Not contiguous | Registers | Spills |\n" + "| --- " * 6 + "|")
    for title, parts, elements, limit in KERNELS:
        (symbol,) = {symbol for name, symbol in names.items() if all(part in name for part in parts)}
        loops = list(loops_of(code[symbol]))
        is_pair = "compare" in title
        wide = [len(path) / elements for path in loops
                if any(re.search(r"(LDG|STG)\.E(\.\w+)*\.128" + (r"|LDG\.E\.64" if is_pair else ""), line) for line in path)
                and (not is_pair or sum("F2F.F64" in line for line in path) == 2 * elements)]
        lines = [len(path) / LINE_LOADS for path in loops if sum(bool(re.search(r"LDG\.E(\.[US]16)? ", line)) for line in path) == LINE_LOADS]
        # A histogram has a loop for linear bins and a longer one for the other methods.
        count = max(wide) if is_pair else min(wide)
        strided = f"{min(lines):.1f}" if lines and not is_pair and "recorder" not in title else ""
        print(f"| {title} | {count:.1f} | {limit or ''} | {strided} | {usage[symbol][2]} | {usage[symbol][1]} |")
        if limit and count > limit:
            faults.append(f"{title} takes {count:.1f} instructions, but the limit is {limit}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
