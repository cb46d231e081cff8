"""Quantises all-MiniLM-L6-v2 in ONNX Runtime from assay's ranges, and from each of its own
calibrators. Ours must be no further from the float model, on text that neither has seen."""

import json
import logging
import resource
import subprocess
import sys
import time
from pydoc_data.topics import topics

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, CalibrationMethod, QuantType, create_calibrator, quantize_static
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from hub import require

logging.disable(logging.WARNING)
OPERATORS = ["MatMul"]
BATCHES = int(sys.argv[2]) if len(sys.argv) > 2 else 8
onnx.save(onnx.version_converter.convert_version(onnx.load(require("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), 13), "model.onnx")

# The text is that of Python's own help, in batches of 8 pieces of 64 tokens.
tokenizer = Tokenizer.from_file(require("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
tokenizer.no_truncation()
tokens = np.array(tokenizer.encode(" ".join(topics.values())).ids[1:1 + 62 * 1024]).reshape(-1, 62)
tokens = np.pad(np.random.default_rng(0).permutation(tokens), [(0, 0), (1, 1)], constant_values=[(0, 0), (101, 102)])
inputs = [{"input_ids": x, "attention_mask": np.ones_like(x), "token_type_ids": np.zeros_like(x)} for x in tokens.reshape(-1, 8, 64)]
batches, unseen = inputs[:BATCHES], inputs[-8:]


class Reader(CalibrationDataReader):
    def __init__(self, batches):
        self.rest = iter(batches)

    def get_next(self):
        return next(self.rest, None)


def outputs_of(path):
    session = onnxruntime.InferenceSession(path)
    return np.stack([session.run(None, x)[0] for x in unseen])


def error_of(path):
    return np.linalg.norm(outputs_of(path) - exact) / np.linalg.norm(exact)


exact = outputs_of("model.onnx")
start = time.perf_counter()
# [collect]
model = onnx.load("model.onnx")
weights = {w.name for w in model.graph.initializer}
names = sorted({x for node in model.graph.node if node.op_type in OPERATORS for x in [*node.input, *node.output]} - weights)
model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
session = onnxruntime.InferenceSession(model.SerializeToString())
for i, batch in enumerate(batches):
    save_file(dict(zip(names, map(np.ascontiguousarray, session.run(names, batch)))), f"batch{i}.safetensors")
# [end]
print(f"running the model and saving {len(names)} tensors of {BATCHES} batches: {time.perf_counter() - start:.2f} s")

start = time.perf_counter()
run = subprocess.run(["/usr/bin/time", "-f", "%M", sys.argv[1], "calibrate", "--asymmetric", "--unsigned", "-o", "ranges.json",
                      *(f"batch{i}.safetensors" for i in range(BATCHES))], capture_output=True, text=True, check=True)
seconds = time.perf_counter() - start
# [quantize]
with open("ranges.json") as file:
    overrides = json.load(file, parse_float=np.float32)
quantize_static("model.onnx", "int8.onnx", Reader(batches[:1]), op_types_to_quantize=OPERATORS, per_channel=True,
                activation_type=QuantType.QUInt8, extra_options={"TensorQuantOverrides": overrides})
# [end]
ours = error_of("int8.onnx")
print(f"assay: error {ours:.4f}, {seconds:.2f} s, {int(run.stderr) // 1024} MiB", *run.stdout.splitlines()[:4], sep="\n")

# The quantised model must hold the scales and zero points that assay chose.
stored = {w.name: onnx.numpy_helper.to_array(w) for w in onnx.load("int8.onnx").graph.initializer}
chosen = subprocess.check_output([sys.argv[1], "calibrate", "--asymmetric", "--unsigned", "--json",
                                  *(f"batch{i}.safetensors" for i in range(BATCHES))])
for q in json.loads(chosen)["tensors"]:
    assert stored[q["name"] + "_zero_point"] == q["zero_point"] and np.isclose(stored[q["name"] + "_scale"], q["scale"]), q

for method in (CalibrationMethod.MinMax, CalibrationMethod.Percentile, CalibrationMethod.Entropy):
    calibrator = create_calibrator("model.onnx", OPERATORS, "augmented.onnx", method)
    start = time.perf_counter()
    calibrator.collect_data(Reader(batches))
    calibrator.compute_data()
    seconds = time.perf_counter() - start
    quantize_static("model.onnx", "theirs.onnx", Reader(batches), op_types_to_quantize=OPERATORS, per_channel=True,
                    activation_type=QuantType.QUInt8, calibrate_method=method)
    theirs = error_of("theirs.onnx")
    print(f"{method.name}: error {theirs:.4f}, {seconds:.2f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB so far")
    assert ours <= theirs
