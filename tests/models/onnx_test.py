"""Quantises all-MiniLM-L6-v2 in ONNX Runtime from assay's ranges, and from each of its own
calibrators. Ours must be no further from the float model, on text that neither has seen."""

import resource
import subprocess
import sys
import time
from pydoc_data.topics import topics

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationMethod, QuantFormat, QuantType, create_calibrator, quantize_static
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from hub import require
from onnx_recipe import Reader, calibrate, check_stored, outputs_of, quantize, save_activations, snr_of

BATCHES = int(sys.argv[2]) if len(sys.argv) > 2 else 8
onnx.save(onnx.version_converter.convert_version(onnx.load(require("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), 13), "model.onnx")

# The text is that of Python's own help, in batches of 8 pieces of 64 tokens.
tokenizer = Tokenizer.from_file(require("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
tokenizer.no_truncation()
tokens = np.array(tokenizer.encode(" ".join(topics.values())).ids[1:1 + 62 * 1024]).reshape(-1, 62)
tokens = np.pad(np.random.default_rng(0).permutation(tokens), [(0, 0), (1, 1)], constant_values=[(0, 0), (101, 102)])
inputs = [{"input_ids": x, "attention_mask": np.ones_like(x), "token_type_ids": np.zeros_like(x)} for x in tokens.reshape(-1, 8, 64)]
batches, unseen = inputs[:BATCHES], inputs[-8:]
exact = outputs_of("model.onnx", unseen)
files = save_activations(batches)
products = {x for node in onnx.load("model.onnx").graph.node if node.op_type == "MatMul" for x in [*node.input, *node.output]}
for file in files:
    save_file({name: x for name, x in load_file(file).items() if name in products}, "some_" + file)
some = ["some_" + file for file in files]

start = time.perf_counter()
run = subprocess.run(["/usr/bin/time", "-f", "%M", sys.argv[1], "calibrate", "--model", "model.onnx", *some],
                     capture_output=True, text=True, check=True)
print(f"assay: {time.perf_counter() - start:.2f} s, {int(run.stderr) // 1024} MiB", *run.stdout.splitlines()[:4], sep="\n")
for method in (CalibrationMethod.MinMax, CalibrationMethod.Percentile, CalibrationMethod.Entropy):
    calibrator = create_calibrator("model.onnx", ["MatMul"], "augmented.onnx", method)
    start = time.perf_counter()
    calibrator.collect_data(Reader(batches))
    calibrator.compute_data()
    print(f"{method.name}: {time.perf_counter() - start:.2f} s,",
          f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB so far")


def compare(title, methods, chosen, **options):
    quantize(batches[:1], **options)
    check_stored(chosen)
    ours = snr_of(outputs_of("int8.onnx", unseen), exact)
    for method in methods:
        quantize_static("model.onnx", "theirs.onnx", Reader(batches), calibrate_method=method, **options)
        theirs = snr_of(outputs_of("theirs.onnx", unseen), exact)
        print(f"{title}: {ours:.2f} dB, and {theirs:.2f} with {method.name}", flush=True)
        assert ours >= theirs


compare("MatMul", [CalibrationMethod.MinMax, CalibrationMethod.Percentile, CalibrationMethod.Entropy],
        calibrate(sys.argv[1], some, "--unsigned"), op_types_to_quantize=["MatMul"], per_channel=True, activation_type=QuantType.QUInt8)
chosen = calibrate(sys.argv[1], files)
for form in QuantFormat:
    compare(f"all defaults, {form.name}", [CalibrationMethod.MinMax], chosen, quant_format=form)
