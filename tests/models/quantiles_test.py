"""Exact quantiles against numpy's, on large tensors and on the real ones in a folder, if any."""

import ctypes
import itertools
import sys
from pathlib import Path

import numpy as np

library = ctypes.CDLL(sys.argv[1])
# The positions of numpy's types in the library's `element_type`.
TYPES = {"int8": 1, "int16": 2, "int32": 3, "int64": 4, "uint8": 5, "uint16": 6, "uint32": 7}
TYPES |= {"uint64": 8, "float16": 17, "float32": 19, "float64": 20}
# Their products with any size are exact, so numpy's ranks are the library's.
SHARES = [[0.5], [1023 / 1024], [1, 0, 1 / 128, 0.25, 0.75], np.arange(1025) / 1024]


def own_quantiles(x, q, use_abs, threads):
    q = np.asarray(q, float)
    results = np.empty(q.size, x.dtype)
    library.find_quantiles(
        ctypes.c_void_p(x.ctypes.data),
        TYPES[x.dtype.name],
        ctypes.c_int64(x.size),
        ctypes.c_int64(x.strides[0] // x.itemsize),
        ctypes.c_void_p(q.ctypes.data),
        ctypes.c_size_t(q.size),
        use_abs,
        threads,
        ctypes.c_void_p(results.ctypes.data),
    )
    return results


def tensors():
    for path in sorted(Path(sys.argv[2]).rglob("*.npy")):
        x = np.load(path).ravel()
        if x.dtype.name in TYPES:
            yield path.name, x.astype(x.dtype.newbyteorder("="))
    random = np.random.default_rng(1)
    normal = random.standard_normal(2**22 + 5)
    yield "doubles", normal
    yield "floats", normal.astype("float32")
    yield "float16", normal.astype("float16")
    yield "reversed, with gaps", normal.astype("float32")[::-3]
    yield "heavy tails", (1 / normal).astype("float32")
    yield "masked", np.where(normal > 0, -np.inf, normal).astype("float32")
    yield "token numbers", random.zipf(1.2, 2**22) % 50257


checked = 0
for name, x in tensors():
    for use_abs in (False, True):
        # The magnitude of a signed type's least value is right if it is read as unsigned.
        kind = f"u{x.itemsize}" if use_abs and x.dtype.kind == "i" else x.dtype
        values = np.sort((np.abs(x) if use_abs else x).view(kind)[~np.isnan(x)])
        for q, threads in itertools.product(SHARES, (1, 2)):
            expected = np.quantile(values, q, method="inverted_cdf")
            got = own_quantiles(x, q, use_abs, threads).view(kind)
            assert np.array_equal(got, expected), (name, use_abs, q, got, expected)
    checked += 1
print(f"{checked} tensors have numpy's quantiles")
