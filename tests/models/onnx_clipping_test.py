"""ONNX Runtime drops Relu and Clip from a quantised model. With the defaults of both tools, assay's
ranges must give a model that is no further from the original than ONNX Runtime's own do."""

import sys
import warnings

import numpy as np
import onnx
import skimage
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantFormat, quantize_static
from safetensors.numpy import save_file
from transformers import AutoModelForImageClassification

from hub import require
from onnx_recipe import Reader, calibrate, check_stored, outputs_of, quantize, save_activations, snr_of

ASSAY = sys.argv[1]
random = np.random.default_rng(0)
worse = []


def compare(title, batches, unseen, flags=(), formats=tuple(QuantFormat), **options):
    exact = outputs_of("model.onnx", unseen)
    chosen = calibrate(ASSAY, save_activations(batches), *flags)
    for form in formats:
        quantize_static("model.onnx", "theirs.onnx", Reader(batches), quant_format=form, **options)
        quantize(batches[:1], quant_format=form, **options)
        check_stored(chosen)
        # A fused QDQ model multiplies uint8 by int8, which saturates on x86 without VNNI. That error belongs to
        # the processor, so the ranges are judged by the model as ONNX defines it.
        ours, theirs, *fused = (snr_of(outputs_of(path, unseen, fuses), exact)
                                for fuses in (False, True) for path in ("int8.onnx", "theirs.onnx"))
        print(f"{title}, {form.name}: {ours:.1f} dB, and {theirs:.1f} by ONNX Runtime alone;",
              "fused, {:.1f} and {:.1f}".format(*fused), flush=True)
        if not ours >= theirs:
            worse.append((title, form))


def save_layers(middle, dtype):
    """Saves two matrix products with these operators between them, and returns inputs for them."""
    weights = {"w1": random.normal(size=(64, 64)) / 4, "w2": random.normal(size=(64, 64)) / 8, "low": -1, "high": 6}
    weights = {name: np.array(w, dtype) for name, w in weights.items()}
    save_file({"w1": weights["w1"]}, "weights.safetensors")
    nodes = [helper.make_node("MatMul", ["x", "w1"], ["t0"])]
    for i, kind in enumerate(middle):
        nodes.append(helper.make_node(kind, [f"t{i}", "low", "high"] if kind == "Clip" else [f"t{i}"], [f"t{i + 1}"]))
    nodes.append(helper.make_node("MatMul", [f"t{len(middle)}", "w2"], ["y"]))
    x, y = (helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), [256, 64]) for name in "xy")
    graph = helper.make_graph(nodes, "layers", [x], [y], [numpy_helper.from_array(w, name) for name, w in weights.items()])
    opset = 17 if dtype == np.float32 else 21
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)]), "model.onnx")
    inputs = [{"x": random.normal(size=(256, 64)).astype(dtype)} for _ in range(16)]
    return inputs[:8], inputs[8:]


for dtype in (np.float32, np.float16):
    for middle in (["Relu"], ["Clip"], ["Clip", "Relu"]):
        compare(f"{' and '.join(middle)} in {dtype.__name__}", *save_layers(middle, dtype))

batches, unseen = save_layers(["Relu"], np.float32)
compare("symmetric", batches, unseen, ["--symmetric"], extra_options={"ActivationSymmetric": True})
chosen = calibrate(ASSAY, ["weights.safetensors"], "--axis", "1")
quantize(batches[:1], per_channel=True)
check_stored(chosen)

# The pictures are random squares of scikit-image's photographs.
photos = [getattr(skimage.data, name)() for name in ("astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry")]


def picture():
    photo = photos[random.integers(len(photos))]
    side = random.integers(128, 300)
    top, left = (random.integers(extent - side) for extent in photo.shape[:2])
    square = skimage.transform.resize(photo[top:top + side, left:left + side], (128, 128))
    return ((square - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1).astype(np.float32)


pictures = np.stack([picture() for _ in range(96)]).reshape(-1, 8, 3, 128, 128)
require("microsoft/resnet-18")
warnings.simplefilter("ignore")
for activation, dtype in [("relu", np.float32), ("relu6", np.float32), ("relu", np.float16)]:
    resnet = AutoModelForImageClassification.from_pretrained("microsoft/resnet-18", hidden_act=activation).eval()
    inputs = [{"x": x.astype(dtype)} for x in pictures]
    example = torch.from_numpy(inputs[0]["x"])
    torch.onnx.export(resnet.to(example.dtype), (example,), "model.onnx", input_names=["x"], dynamo=False,
                      opset_version=17 if dtype == np.float32 else 19)
    # ONNX has no QLinearConv with float16 scales, whoever chooses them.
    compare(f"ResNet-18 with {activation} in {dtype.__name__}", inputs[:4], inputs[4:],
            formats=tuple(QuantFormat) if dtype == np.float32 else [QuantFormat.QDQ])
assert not worse, worse
