"""minilm_test.py PROGRAM FOLDER: a released port of MiniLM passes its own check, and fails it with each bug."""

import subprocess
import sys
from pathlib import Path

from hub import require

weights = require("sentence-transformers/all-MiniLM-L6-v2")
saver = Path(sys.argv[2]) / "save_reference.py"
subprocess.run([sys.executable, saver, "reference.safetensors"], check=True, capture_output=True)

for bug in ["none", "transposed", "bias", "gelu", "epsilon", "scale"]:
    run = subprocess.run([sys.argv[1], weights, "reference.safetensors", "float32", bug], capture_output=True, text=True)
    print(bug, *run.stdout.splitlines()[:1], run.stderr, sep="\n  ")
    assert run.returncode == (bug != "none")
