"""Times a Python peer's self-binning histogram, and prints [name, nanoseconds per element]."""

import json
import sys
import timeit

import numpy

BINS = 2048
VALUES = numpy.random.default_rng(1).standard_normal(2**25, dtype=numpy.float32)


def numpy_peer():
    return f"numpy {numpy.__version__}", lambda: numpy.histogram(VALUES, BINS)


def caffe2_peer():
    from caffe2.python import core, workspace

    workspace.FeedBlob("x", VALUES)  # copied once, outside the timing
    operator = core.CreateOperator("SelfBinningHistogram", ["x"], ["edges", "counts"], num_bins=BINS)
    return "Caffe2", lambda: workspace.RunOperatorOnce(operator)


name, work = {"numpy": numpy_peer, "caffe2": caffe2_peer}[sys.argv[1]]()
print(json.dumps([name, min(timeit.repeat(work, number=1, repeat=7)) * 1e9 / VALUES.size]))
