"""uhi validates what save_uhi writes, and boost-histogram loads what it counts itself."""

import json
import subprocess
import sys
from pathlib import Path

import boost_histogram as bh
import numpy as np
import uhi.io.json
import uhi.schema
from safetensors.numpy import load_file, save_file

random = np.random.default_rng(1)
x, y = random.standard_normal((2, 100_000)).round(2)  # rounding puts many points on edges
for along in (x, y):
    along[random.integers(0, x.size, 30)] = [np.nan, np.inf, -np.inf] * 10
weights = random.integers(-999, 999, x.size) / 256  # boost-histogram adds these without rounding
save_file({"x": x, "y": y, "weights": weights}, "points.safetensors")
old_file = Path(__file__).parents[1] / "release/0.3/files/joint.json"
subprocess.check_call([sys.argv[1], "points.safetensors", old_file])
edges = load_file("edges.safetensors")
edges |= {"regular": np.arange(-16, 17) / 8, "listed": [-1, 0, 0.25, 3]}
edges["dynamic"] = edges["streaming"]


def load(name):
    path = f"{name}.json"
    uhi.schema.validate(json.loads(Path(path).read_text()))
    # [load]
    with open(path) as file:
        h = bh.Histogram(json.load(file, object_hook=uhi.io.json.object_hook))
    # [end]
    return h


def check(name, axes, storage, *points, weight=None):
    got = load(name)
    expected = bh.Histogram(*(bh.axis.Variable(edges[axis]) for axis in axes), storage=storage)
    expected.fill(*points, weight=weight)
    assert got.storage_type is expected.storage_type, name
    for axis, own in zip(axes, got.axes, strict=True):
        assert np.array_equal(own.edges, edges[axis]), name
    assert np.array_equal(got.values(flow=True), expected.values(flow=True), equal_nan=True), name
    if expected.variances() is None:
        assert got.variances() is None, name
    else:
        assert np.array_equal(got.variances(flow=True), expected.variances(flow=True)), name
    return got


for kind in ("regular", "linear", "logarithmic", "listed", "streaming", "dynamic"):
    check(kind, [kind], bh.storage.Int64(), x)
joint = check("joint", ["regular", "up", "regular"], bh.storage.Int64(), x, y, weights)
assert joint.project(0) == load("regular")
assert joint.axes[0] == bh.axis.Regular(32, -2, 2)
check("sums", ["regular"], bh.storage.Double(), x, weight=weights)
check("weighted", ["regular", "up"], bh.storage.Weight(), x, y, weight=weights)

nonfinite = load("nonfinite").values(flow=True)
rounded = bh.Histogram(bh.axis.Regular(32, -2, 2)).fill(x, weight=y).values(flow=True)
assert np.isnan(nonfinite).any() and np.isinf(nonfinite).any()
assert np.allclose(nonfinite, rounded, equal_nan=True)

closed = load("closed")
assert closed.axes[0].include_high and closed.axes[0].abs
assert np.array_equal(closed.values(), np.histogram(np.abs(x[np.isfinite(x)]), 4, (0, 1))[0])
assert closed.sum(flow=True) == x.size
assert load("empty").sum(flow=True) == 0

old = load("old")
assert old.values(flow=True).tolist() == [[1, 0], [0, 1], [0, 1]] and old.outside == 2
