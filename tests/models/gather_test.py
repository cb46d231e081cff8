"""Gathers of rows against FBGEMM's jagged operators and PyTorch's pad_sequence, bit for bit."""

import ctypes
import sys
from ctypes import c_bool, c_float, c_int64, c_size_t, c_uint64, c_void_p

import torch
from torch.nn.utils.rnn import pad_sequence

try:
    import fbgemm_gpu  # noqa: F401  (importing it registers the operators)
except ModuleNotFoundError:
    print("skipped: FBGEMM is not installed")
    sys.exit(77)


library = ctypes.CDLL(sys.argv[1])
library.pad.argtypes = [*[c_void_p] * 4, c_size_t, c_size_t, c_float, c_bool]
library.concatenate.argtypes = [c_void_p, c_size_t, *[c_void_p] * 4, c_size_t]
library.concatenate.restype = c_uint64


def rows_of(x):
    return x.data_ptr(), (c_int64 * 3)(*x.shape, x.stride(0))


def padded(x, offsets, width, fill, left=False):
    out = torch.full((len(offsets) - 1, width, x.shape[1]), torch.nan)
    library.pad(out.data_ptr(), *rows_of(x), offsets.data_ptr(), len(out), width, fill, left)
    return out


def concatenated(x, ranges):
    out = torch.full((int(ranges[:, 1].sum()) + 1, x.shape[1]), torch.nan)
    lengths = torch.empty(len(ranges), dtype=torch.int64)
    count = library.concatenate(
        out.data_ptr(), len(out), lengths.data_ptr(), *rows_of(x), ranges.data_ptr(), len(ranges)
    )
    return out[:count], lengths


def check(got, expected, *what):
    assert torch.equal(got.view(torch.int32), expected.view(torch.int32)), what


torch.manual_seed(1)
checks = 0
for columns in (1, 3, 16, 64, 100, 256):
    for longest in (2, 9, 200):
        # Most sequences are short and many are empty, as users' histories are.
        lengths = (torch.rand(300) ** 3 * (longest + 1)).long()
        offsets = torch.ops.fbgemm.asynchronous_complete_cumsum(lengths)
        wide = torch.randn(int(offsets[-1]), columns + 5)
        for x in (wide[:, :columns].contiguous(), wide[:, 2 : 2 + columns]):
            case = (columns, longest, x.stride())
            for width, fill in ((1, 0.0), (longest // 2, -1.5), (longest + 3, -torch.inf)):
                expected = torch.ops.fbgemm.jagged_to_padded_dense(x, [offsets], [width], fill)
                check(padded(x, offsets, width, fill), expected, "FBGEMM", width, case)
            for side in ("left", "right"):
                expected = pad_sequence(x.split(lengths.tolist()), True, 7.0, side)
                check(
                    padded(x, offsets, int(lengths.max()), 7.0, side == "left"),
                    expected,
                    side,
                    case,
                )

            chosen = torch.randint(len(lengths), (500,))
            values, sizes = torch.ops.fbgemm.jagged_index_select(x, lengths, chosen)
            got, got_sizes = concatenated(x, torch.stack([offsets[:-1], lengths], 1)[chosen])
            check(got, values, "jagged_index_select", case)
            assert torch.equal(got_sizes, sizes), case
            checks += 6
print(f"{checks} results have the same bits")
