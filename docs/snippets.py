"""Checks that each marked block of the docs is the part of an example that it names; --fix copies them in.

A page has `<!-- FILE: NAME -->` before the block, and FILE has `// [NAME]` and `// [end]` around the part.
"""

import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(<!-- (\S+): (\S+) -->\n```\w+\n).*?(?=^```$)", re.S | re.M)


def part_of(file, name):
    found = re.search(rf"^ *(?://|#) \[{name}\]\n(.*?)^ *(?://|#) \[end\]$", (ROOT / file).read_text(), re.S | re.M)
    if not found:
        sys.exit(f"{file} has no part named {name}")
    return textwrap.dedent(found[1])


def main():
    stale = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        fresh = BLOCK.sub(lambda block: block[1] + part_of(block[2], block[3]), text)
        if fresh != text and sys.argv[1:] == ["--fix"]:
            page.write_text(fresh)
        elif fresh != text:
            stale.append(f"{page.name} differs from its examples; run ./dev lint --fix")
        if len(re.findall(r"^```cpp$", text, re.M)) > len(re.findall(r"-->\n```cpp$", text, re.M)):
            stale.append(f"{page.name} has C++ that comes from no example")
    sys.exit("\n".join(stale) or None)


if __name__ == "__main__":
    main()
