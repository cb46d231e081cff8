"""Joint counts against numpy.histogramdd, and weighted sums against Python's fractions."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
from safetensors.numpy import load_file, save_file

random = np.random.default_rng(1)
x, y, z = random.standard_normal((3, 200_000)).round(2)  # rounding puts many points on edges
x = x.astype(np.float32)
weights = random.standard_normal(x.size) * 2.0 ** random.integers(-200, 200, x.size)
save_file({"x": x, "y": y, "z": z, "weights": weights}, "points.safetensors")
subprocess.check_call([sys.argv[1], "points.safetensors", "results.safetensors"])
got = load_file("results.safetensors")

edges = np.linspace(-2, 2, 33)
assert np.array_equal(got["counts"], np.histogramdd([x, y, z], [edges, got["y_edges"], [-1, 0, 0.25, 3]])[0])
for i in range(32):
    own = [Fraction(w) for w in weights[(x >= edges[i]) & ((x < edges[i + 1]) if i < 31 else (x <= 2))]]
    assert got["sums"][i] == float(sum(own)) and got["squares"][i] == float(sum(w * w for w in own)), i
