"""shared_symbols.py OBJECT...: fails if a function that other files may share has a wide instruction.

The linker may keep that copy for the whole program, which would then crash on an older processor.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter

# Every instruction with a VEX or EVEX prefix, and those of BMI, POPCNT, SSE3, SSSE3 and SSE4 that compilers use.
WIDE = re.compile(r"(v[a-z]\w+|k(mov|or|and|xor|not|xnor|unpck|shift|test|add)\w*|andn|bextr|blsi|blsmsk|blsr|bzhi|mulx|pdep|pext"
                  r"|rorx|sarx|shlx|shrx|popcnt|movddup|movs[hl]dup|fisttp\w*|pshufb|palignr|pabs[bwd]|p?blend\w+|round[sp][sd]"
                  r"|pinsr[bdq]|pextr[bdq]|insertps|ptest|pmulld|pmov[sz]x\w+|pm(in|ax)(sb|sd|uw|ud)|pcmp(eq|gt)q)$")
OWN = re.compile(r"(dispatch|assay_xsimd)_(avx2|avx512)")


def disassembly(path):
    """Links the object by itself first, since objdump takes minutes over thousands of separate sections."""
    with tempfile.NamedTemporaryFile() as linked:
        subprocess.run(["ld", "--unresolved-symbols=ignore-all", "--noinhibit-exec", "-e", "0", "-o", linked.name, path],
                       check=True, capture_output=True)
        return subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", linked.name], text=True)


def main():
    own, shared = Counter(), set()
    for line in "".join(map(disassembly, sys.argv[1:])).splitlines():
        if line.endswith(">:"):
            symbol = line.split("<", 1)[1][:-2]
        elif "\t" in line and WIDE.match(line.split("\t")[1].split(" ")[0]):
            if match := OWN.search(symbol):
                own[match[2]] += 1
            else:
                shared.add(symbol)
    print(f"wide instructions in their own namespaces: {dict(own)}", *sorted(shared), sep="\n")
    if len(own) != 2:
        sys.exit("the listing lacks the wide kernels")
    if shared:
        sys.exit(f"the {len(shared)} shared functions above have wide instructions")


if __name__ == "__main__":
    main()
