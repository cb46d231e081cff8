"""Times PyTorch on the work of the GPU benchmarks, in the way that they time assay.

Each line of the output has the name of a row of their table, PyTorch's function and its time in
microseconds, separated by tabs.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch

LARGE = 1 << 28


def row(work: str, function: str, call: Callable[[], object], calls: int = 21) -> None:
    """Prints the median time of a call and of the wait for it, after two that are not timed."""
    times = []
    for _ in range(calls + 2):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(work, function, statistics.median(times[2:]) * 1e6, sep="\t")


def time_sampling() -> None:
    types = {"floats": torch.float32, "bfloat16": torch.bfloat16, "doubles": torch.float64}
    for name, dtype in types.items():
        x = torch.empty(LARGE, dtype=dtype, device="cuda")
        row(f"Uniform {name}", "PyTorch", partial(x.uniform_, -5, 10))
        row(f"Normal {name}", "PyTorch", x.normal_)
    x = torch.empty(LARGE, device="cuda")
    truncated = partial(torch.nn.init.trunc_normal_, x, 0, 0.02, -0.04, 0.04)
    row("Truncated normal floats", "PyTorch", truncated, 5)
    row("Uniform int32", "PyTorch", partial(x.view(torch.int32).random_, 0, 50257))


def time_summaries(name: str, x: torch.Tensor) -> None:
    def summarize(part: torch.Tensor) -> object:
        return torch.aminmax(part), torch.var_mean(part)

    both = "`torch.aminmax` and `var_mean`"
    row(f"`first_nonfinite`, {name}", "`isfinite().all()`", lambda: x.isfinite().all().item())
    row(f"`summarize`, {name}", both, partial(summarize, x))
    row(
        f"`digest`, {name}",
        "`torch.hash_tensor`, blind to order,",
        lambda: torch.hash_tensor(x).item(),
    )
    row(f"`quantiles`, the median of {name}", "`torch.median`", lambda: x.median().item(), 5)
    for power in (10, 20, 24):
        row(f"`summarize`, 2^{power} {name}", both, partial(summarize, x[: 1 << power]), 101)


def time_histograms(x: torch.Tensor) -> None:
    histc = "`torch.histc`"
    for bins in (256, 2048, 8192, 16384, 65536, 1 << 18, 1 << 20):
        row(f"{bins} bins", histc, partial(torch.histc, x, bins, -4, 4), 5)
    row("256 bins, half zeros", histc, partial(torch.histc, x.relu(), 256, -4, 4), 5)
    row("Self-binning", histc, partial(torch.histc, x, 2048), 5)
    for power in (10, 20, 24):
        row(
            f"2048 bins, 2^{power} floats",
            histc,
            partial(torch.histc, x[: 1 << power], 2048, -4, 4),
            101,
        )
    weights = torch.randn_like(x)
    for bins in (64, 2048):
        cells = ((x + 4) * (bins / 8)).clamp_(0, bins - 1).int()
        call = partial(torch.bincount, cells, weights, bins)
        row(f"Float weights, {bins} bins", "`torch.bincount`, inexact and given the bins,", call, 5)


def main() -> None:
    time_sampling()
    x = torch.randn(LARGE, device="cuda")
    time_summaries("floats", x)
    time_summaries("bfloat16", x.bfloat16())
    time_histograms(x)
    ranges = partial(torch.aminmax, x.bfloat16().view(65536, 4096), dim=0)
    row("bfloat16, 4096 trailing channels: summaries", "`torch.aminmax` alone", ranges)


if __name__ == "__main__":
    main()
