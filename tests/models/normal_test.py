"""The error of normal samples against mpmath: in the far tails, and for narrow and one-sided bounds."""

import math
import random
import subprocess
import sys

import mpmath as mp

mp.mp.dps = 60
random.seed(1)
BOUNDS = [(-math.inf, math.inf), (-2, 2), (0, math.inf), (-math.inf, -3), (10, math.inf), (-10.5, -10), (-1, 1000), (-6, 0.001),
          (5, 5.0001), (-1e-4, 3e-4), (1.9999, 2.0001), (0.5, 0.5)]
BOUNDS += [tuple(sorted(random.uniform(-10, 10) for _ in range(2))) for _ in range(30)]

for name, width, used, limit in (("float", 32, 32, 1e-6), ("double", 64, 53, 1e-13)):
    near_end = [0, 2 ** (width - 1)] + [random.getrandbits(random.randint(1, width)) for _ in range(150)]
    words = near_end + [2**width - 1 - bits for bits in near_end] + [random.getrandbits(width) for _ in range(150)]
    cases = [(low, high, bits) for low, high in BOUNDS for bits in words]
    printed = subprocess.check_output([sys.argv[1], "print"], input="".join(f"{name} {a} {b} {bits}\n" for a, b, bits in cases), text=True)
    worst = 0
    for (low, high, bits), text in zip(cases, printed.split(), strict=True):
        z = float.fromhex(text)
        p = mp.ncdf(low) + ((bits >> (width - used)) + mp.mpf(0.5)) / 2**used * (mp.ncdf(high) - mp.ncdf(low))
        # One step of Newton's method gives the distance to the true quantile, to far more digits than are needed.
        error = abs((mp.ncdf(z) - p) / mp.npdf(z)) / max(1, abs(z))
        assert low <= z <= high and error <= limit, (name, low, high, bits, error)
        worst = max(worst, error)
    print(f"{name}: the greatest error of {len(cases)} samples is {float(worst):.1e}")
