"""Times one Python peer on one suite, and prints nanoseconds per element by workload as JSON."""

import importlib.metadata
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


def numpy_normal():
    """Standard normals into existing memory, which spares numpy the scaling."""
    generator = numpy.random.default_rng(1)
    outputs = {name: numpy.zeros(2**24, name) for name in ("float32", "float64")}
    return {name: time_of(lambda: generator.standard_normal(dtype=out.dtype, out=out), out.size) for name, out in outputs.items()}


def numpy_quantiles():
    """The quickest of quantile, partition and sort, on values like those of quantiles.cpp. Each of them copies."""
    size = 2**24
    normal = normal_floats()[:size]
    kinds = {"normal": normal, "constant": numpy.full_like(normal, 1.5), "half zeros": numpy.maximum(normal, 0),
             "narrow": 1 + normal * 1e-6, "masked": numpy.where(numpy.arange(size) % 4096 > numpy.arange(size) // 4096, -numpy.inf, normal),
             "doubles": numpy.random.default_rng(1).standard_normal(size)}
    cases = {f"median, {kind}": (x, [0.5]) for kind, x in kinds.items()}
    cases["0.999, normal"] = normal, [0.999]
    cases["5 quantiles, normal"] = normal, [0.001, 0.01, 0.5, 0.99, 0.999]
    cases["1000 quantiles, normal"] = normal, (numpy.arange(1000) + 0.5) / 1000

    def quickest(x, q):
        ranks = numpy.ceil(numpy.multiply(q, size)).astype(int) - 1
        ways = [lambda: numpy.quantile(x, q, method="inverted_cdf"), lambda: numpy.partition(x, ranks), lambda: numpy.sort(x)]
        return time_of(min(ways, key=lambda way: timeit.timeit(way, number=1)), size)

    return {name: quickest(*case) for name, case in cases.items()}


def torch_normal():
    import torch

    torch.set_num_threads(1)
    outputs = {name: torch.zeros(2**24, dtype=getattr(torch, name)) for name in ("float32", "float64", "bfloat16")}
    times = {name: time_of(lambda: out.normal_(0, 0.02), 2**24) for name, out in outputs.items()}
    return {**times, "truncated": time_of(lambda: torch.nn.init.trunc_normal_(outputs["float32"], 0, 0.02, -0.04, 0.04), 2**24)}


def numpy_masks():
    """Shuffles in place, which spares numpy making the numbers."""
    generator = numpy.random.default_rng(1)
    orders = {name: numpy.arange(2**24, dtype=name) for name in ("int32", "int64")}
    return {f"permutation {name}": time_of(lambda: generator.shuffle(out), out.size) for name, out in orders.items()}


def torch_masks():
    import torch

    torch.set_num_threads(1)
    outputs = {name: torch.zeros(2**24, dtype=getattr(torch, name)) for name in ("float32", "bfloat16", "uint8", "int32", "int64")}
    return {**{f"bernoulli {name}": time_of(lambda: outputs[name].bernoulli_(0.9), 2**24) for name in ("float32", "bfloat16", "uint8")},
            **{f"permutation {name}": time_of(lambda: torch.randperm(2**24, out=outputs[name]), 2**24) for name in ("int32", "int64")}}


def torchao_formats():
    """Quantises and restores weights like those of formats.cpp. PyTorch 2.10 cannot compile E8M0 for a CPU.
    Its temporaries are costly, so it gets a matrix of the size that suits it best, which fits the cache."""
    import torch
    from torchao.prototype.mx_formats.mx_tensor import MXTensor
    from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, per_tensor_amax_to_scale

    torch.set_num_threads(1)
    x = (0.02 * torch.randn(LARGE // 4096, 4096)).bfloat16()
    trips = {"mxfp4": lambda x: MXTensor.to_mx(x, torch.float4_e2m1fn_x2, 32).dequantize(x.dtype),
             "nvfp4": lambda x: NVFP4Tensor.to_nvfp4(x, per_tensor_scale=per_tensor_amax_to_scale(x.abs().max())).dequantize(x.dtype)}
    trips["nvfp4, compiled"] = torch.compile(trips["nvfp4"])
    parts = [x[:rows] for rows in (4, 16, 64, 256)]
    return {name: min(time_of(lambda: trip(part), part.numel(), 3) for part in parts) for name, trip in trips.items()}


def fast_histogram_joint():
    """The points are doubles, which it would otherwise convert them to."""
    import fast_histogram

    generator = numpy.random.default_rng(1)
    x, y, weights = generator.standard_normal(2**24), generator.standard_normal(2**24), generator.random(2**24)
    return {"two axes": time_of(lambda: fast_histogram.histogram2d(x, y, 128, [[-4, 4], [-4, 4]]), x.size),
            "double weights": time_of(lambda: fast_histogram.histogram1d(x, 2048, [-4, 4], weights), x.size)}


def ihist_images():
    """Images like those of images.cpp, on one thread, into counts that exist."""
    import ihist

    shape, times = (2048, 2048), {}
    for bits in (12, 16):
        counts = numpy.zeros(2**bits, numpy.uint32)
        images = {"random": numpy.random.default_rng(1).integers(2**bits, size=shape, dtype=numpy.uint16),
                  "constant": numpy.full(shape, 1000, numpy.uint16)}
        for kind, image in images.items():
            times[f"{bits} bits, {kind}"] = time_of(lambda: ihist.histogram(image, bits=bits, out=counts, parallel=False),
                                                    image.size, 5)
    return times


def fbgemm_gpu_cpu_gathering():
    """The batches of gathering_rows.cpp, padded by FBGEMM and by PyTorch's pad_sequence, which gets them ready split.
    Both allocate their results, so malloc is told to keep freed memory, which spares them the page faults."""
    import ctypes

    import fbgemm_gpu
    import torch

    torch.set_num_threads(1)
    ctypes.CDLL(None).mallopt(-1, 2**30)  # M_TRIM_THRESHOLD
    ctypes.CDLL(None).mallopt(-3, 2**25)  # M_MMAP_THRESHOLD
    lengths = 1 + torch.arange(256) * 37 % 64
    offsets = [torch.ops.fbgemm.asynchronous_complete_cumsum(lengths)]
    times = {}
    for row in (16, 64, 256):
        data = torch.ones(int(lengths.sum()), row)
        split = data.split(lengths.tolist())
        works = {"FBGEMM": lambda: torch.ops.fbgemm.jagged_to_padded_dense_forward(data, offsets, [64], 0.0),
                 "pad_sequence": lambda: torch.nn.utils.rnn.pad_sequence(split, batch_first=True)}
        times[f"padded, rows of {row}"] = {name: time_of(work, 256 * 64 * row, 10) for name, work in works.items()}
    return times


def caffe2_histograms():
    from caffe2.python import core, workspace

    workspace.FeedBlob("x", normal_floats())  # copied once, outside the timing
    operator = core.CreateOperator("SelfBinningHistogram", ["x"], ["edges", "counts"], num_bins=BINS)
    return {"normal": time_of(lambda: workspace.RunOperatorOnce(operator))}


def caffe2_gathering():
    """A batch drawn like that of gathering_workloads.hpp. Each net is built once and reuses its outputs."""
    from caffe2.python import core, workspace

    random = numpy.random.default_rng(1)
    widths = 1 + numpy.arange(32) * 7 % 16
    lengths = (widths * (random.random((512, 32)) >= 0.1)).ravel()
    order = random.permutation(lengths.size)
    starts = numpy.empty_like(lengths)
    starts[order] = numpy.cumsum(lengths[order]) - lengths[order]
    size = int(lengths.sum())
    workspace.FeedBlob("data", numpy.ones(size, numpy.float32))
    workspace.FeedBlob("keys", random.integers(2**20, size=size))
    workspace.FeedBlob("ranges", numpy.stack([starts, lengths], 1).reshape(512, 32, 2).astype(numpy.int32))

    rows = [f"rows{feature}" for feature in range(32)]
    nets = {form: core.Net(form) for form in ("flat", "dense", "sorted")}
    nets["flat"].GatherRanges(["data", "ranges"], ["values", "lengths"])
    nets["dense"].GatherRangesToDense(["data", "ranges"], rows, lengths=widths.tolist())
    nets["sorted"].GatherRangesToDense(["data", "ranges", "keys"], rows, lengths=widths.tolist())
    for net in nets.values():
        workspace.CreateNet(net)
    return {f"{form}, 512 examples": time_of(lambda: workspace.RunNet(net, 100), 100 * size) for form, net in nets.items()}


peer, suite = sys.argv[1:]
name = "Caffe2" if peer == "caffe2" else f"{peer} {importlib.metadata.version(peer)}"
print(json.dumps({"name": name, **globals()[f"{peer}_{suite}".replace("-", "_")]()}))
