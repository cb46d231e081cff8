"""Times one Python peer on one suite, and prints nanoseconds per element by workload as JSON."""

import json
import sys
import timeit

import numpy

LARGE = 2**25
BINS = 2048


def time_of(work, size=LARGE, number=1):
    return min(timeit.repeat(work, number=number, repeat=7)) * 1e9 / size / number


def normal_floats():
    return numpy.random.default_rng(1).standard_normal(LARGE, dtype=numpy.float32)


def numpy_histograms():
    values = normal_floats()
    return {"normal": time_of(lambda: numpy.histogram(values, BINS))}


def numpy_sampling():
    """Only [0, 1) can be drawn into existing memory, which spares numpy the scaling."""
    generator = numpy.random.default_rng(1)
    outputs = {"float": numpy.zeros(LARGE, numpy.float32), "double": numpy.zeros(LARGE)}
    return {name: time_of(lambda: generator.random(dtype=out.dtype, out=out)) for name, out in outputs.items()}


def caffe2_histograms():
    from caffe2.python import core, workspace

    workspace.FeedBlob("x", normal_floats())  # copied once, outside the timing
    operator = core.CreateOperator("SelfBinningHistogram", ["x"], ["edges", "counts"], num_bins=BINS)
    return {"normal": time_of(lambda: workspace.RunOperatorOnce(operator))}


peer, suite = sys.argv[1:]
name = {"numpy": f"numpy {numpy.__version__}", "caffe2": "Caffe2"}[peer]
print(json.dumps({"name": name, **globals()[f"{peer}_{suite}"]()}))
