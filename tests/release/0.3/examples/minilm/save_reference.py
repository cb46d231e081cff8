"""Saves the activations of all-MiniLM-L6-v2 on one sentence, and prints the path of its weights."""

import sys

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXT = "The output of my port is wrong, and I would like to know at which step it first goes wrong."

model = AutoModel.from_pretrained(MODEL).eval()
inputs = AutoTokenizer.from_pretrained(MODEL)(TEXT, return_tensors="pt")

# [save]
saved, calls = {}, {}

def keep(name, output):
    output = output[0] if isinstance(output, tuple) else output
    if torch.is_tensor(output):
        n = calls[name] = calls.get(name, -1) + 1
        saved[f"{name}#{n}" if n else name] = output.detach().cpu().contiguous().clone()

for name, module in model.named_modules():
    module.register_forward_hook(lambda _, __, output, name=name: keep(name, output))
model(**inputs)
keep("input_ids", inputs["input_ids"])
save_file(saved, sys.argv[1])
# [end]

print(hf_hub_download(MODEL, "model.safetensors"))
