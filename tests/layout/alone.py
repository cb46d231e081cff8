"""alone.py BUILD_FOLDER: compiles each header by itself, with the commands that CMake made for that.

Most of that time would go to parsing the same libraries again. So a header is compiled on top of a
precompiled one that it includes anyway, which cannot hide a missing #include.
"""

import functools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"

# The headers that are precompiled, from the slowest to parse to the quickest.
BASES = [f"assay/{name}.hpp" for name in (
    "backend/device/tensor", "backend/device/tag", "monitor/trace", "adapt/xtensor", "backend/simd/vector/lanes",
    "core/error", "core/numbers")]


@functools.cache
def included_by(header):
    """The project's headers that this one includes, directly or not, outside any #if."""
    found, depth = set(), 0
    for directive, name in re.findall(r"^#\s*(if|endif|include)\w*\s*(?:<(assay/.+?)>)?", (INCLUDE / header).read_text(), re.M):
        depth += {"if": 1, "endif": -1, "include": 0}[directive]
        if name and depth == 0:
            found |= {name} | included_by(name)
    return found


def jobs(folder):
    """Yields each header's compiler with its flags, its source file, and the base that suits it."""
    for entry in json.loads((folder / "compile_commands.json").read_text()):
        if match := re.search(r"_verify_interface_header_sets/(assay/.+)\.cxx$", entry["file"]):
            words = shlex.split(entry["command"])
            base = next((base for base in BASES if base in included_by(match[1])), None)
            yield tuple(words[:words.index("-o")]), entry["file"], base


def succeeds(command):
    result = subprocess.run(command, capture_output=True, text=True)
    print(result.stderr, end="", file=sys.stderr)
    return result.returncode == 0


def main():
    work = list(jobs(Path(sys.argv[1])))
    if not work:
        sys.exit("the build folder has no commands that compile a header")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        wanted = {(compiler, base) for compiler, _, base in work if base}
        made = {key: Path(scratch, f"{number}.pch") for number, key in enumerate(wanted)}
        for (_, base), path in made.items():
            path.with_suffix(".hpp").write_text(f"#include <{base}>\n")
        precompile = [[*compiler, "-x", "c++-header", "-fpch-instantiate-templates", path.with_suffix(".hpp"), "-o", path]
                      for (compiler, _), path in made.items()]
        check = [[*compiler, "-fsyntax-only", *(["-include-pch", made[compiler, base]] if base else []), source]
                 for compiler, source, base in work]
        if not all(list(pool.map(succeeds, precompile))) or not all(list(pool.map(succeeds, check))):
            sys.exit("a header does not compile by itself")
    print(f"{len(work)} headers compile by themselves")


if __name__ == "__main__":
    main()
