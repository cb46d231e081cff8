"""The manual's way to quantise a model in ONNX Runtime from assay's ranges."""

import json
import logging
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, quantize_static
from safetensors.numpy import save_file

logging.disable(logging.WARNING)
onnxruntime.set_default_logger_severity(4)


class Reader(CalibrationDataReader):
    def __init__(self, batches):
        self.rest = iter(batches)

    def get_next(self):
        return next(self.rest, None)


def save_activations(batches):
    """Runs model.onnx, and returns the files of its tensors."""
    for old in Path().glob("batch*.safetensors"):
        old.unlink()
    # [collect]
    model = onnx.load("model.onnx")
    names = [*batches[0], *(name for node in model.graph.node for name in node.output if name)]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for i, batch in enumerate(batches):
        tensors = map(np.ascontiguousarray, session.run(names, batch))
        save_file(dict(zip(names, tensors)), f"batch{i}.safetensors")
    # [end]
    return [f"batch{i}.safetensors" for i in range(len(batches))]


def calibrate(assay, files, *flags):
    """Writes ranges.json, and returns what the program says of each tensor."""
    command = [assay, "calibrate", "--model", "model.onnx", "-o", "ranges.json", "--json", *flags, *files]
    return json.loads(subprocess.check_output(command))["tensors"]


def quantize(batches, extra_options=None, **options):
    """Writes int8.onnx, from ranges.json."""
    # [load]
    def typed(entry):
        ends = ("rmin", "rmax") if "rmin" in entry else ()
        return entry | {end: np.array(entry[end], entry["dtype"]) for end in ends}

    with open("ranges.json") as file:
        extra = {"TensorQuantOverrides": json.load(file, object_hook=typed)}
    # [end]
    extra |= extra_options or {}
    # [quantize]
    quantize_static("model.onnx", "int8.onnx", Reader(batches), extra_options=extra, **options)
    # [end]


def check_stored(chosen):
    """Wherever int8.onnx has a scale and a zero point for a tensor, they must be those that assay printed."""
    graph = onnx.load("int8.onnx").graph
    stored = {w.name: onnx.numpy_helper.to_array(w) for w in graph.initializer}
    # The output of this operator always has the scale 1/256.
    fixed = {node.input[3] for node in graph.node if node.op_type == "QLinearSoftmax"}
    found = [q for q in chosen if q["name"] + "_scale" in stored.keys() - fixed]
    assert found
    for q in found:
        scale, zero_point = (stored[q["name"] + part].ravel()[q.get("channel", 0)] for part in ("_scale", "_zero_point"))
        assert zero_point == q["zero_point"] and np.isclose(scale, q["scale"], 4 * np.finfo(scale.dtype).eps, 0), (q, scale, zero_point)


def outputs_of(path, batches, fused=True):
    options = onnxruntime.SessionOptions()
    if not fused:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    return np.stack([session.run(None, x)[0] for x in batches]).astype(np.float64)


def snr_of(got, exact):
    return 20 * np.log10(np.linalg.norm(exact) / np.linalg.norm(got - exact))
