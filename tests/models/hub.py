import sys

from huggingface_hub import hf_hub_download


def require(model, file="model.safetensors"):
    """Returns the path of a model's file, or ends the test as a skip if it cannot be downloaded."""
    try:
        return hf_hub_download(model, file)
    except OSError as cause:
        print(f"skipped: cannot download {model}: {cause}")
        sys.exit(77)
