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
    printed = subprocess.check_output([sys.argv[1], "print"], input="".join(f"{name} 0 {a} {b} {bits}\n" for a, b, bits in cases), text=True)
    worst = 0
    for (low, high, bits), text in zip(cases, printed.split(), strict=True):
        z = float.fromhex(text)
        p = mp.ncdf(low) + ((bits >> (width - used)) + mp.mpf(0.5)) / 2**used * (mp.ncdf(high) - mp.ncdf(low))
        # One step of Newton's method gives the distance to the true quantile, to far more digits than are needed.
        error = abs((mp.ncdf(z) - p) / mp.npdf(z)) / max(1, abs(z))
        assert low <= z <= high and error <= limit, (name, low, high, bits, error)
        worst = max(worst, error)
    print(f"{name}: the greatest error of {len(cases)} samples is {float(worst):.1e}")

    # These intervals start at 0, and lie `a` deviations above the mean. The error is a share of the sample itself.
    narrow = 2.0**-7 if name == "float" else 2.0**-20
    near = [(a, w / a) for a in (10.0001, 10.5, 12, 15, 40, 1e3, 1e6) for w in (math.inf, 60, 38, 25, 5, 0.4, 1e-3, 1e-12)]
    near += [(a, narrow * share) for a in (-narrow / 4, 0, 0.5, 1, 1.999, 2, 5, 9.999) for share in (0.999, 0.6)] + [(3, 1e-22)]
    cases = [(a, w, bits) for a, w in near for bits in words[::2]]
    printed = subprocess.check_output([sys.argv[1], "print"], input="".join(f"{name} {-a} 0 {w} {bits}\n" for a, w, bits in cases), text=True)
    worst = 0
    for (a, w, bits), text in zip(cases, printed.split(), strict=True):
        t, start = float.fromhex(text), mp.mpf(a)
        p = mp.ncdf(-start) - ((bits >> (width - used)) + mp.mpf(0.5)) / 2**used * (mp.ncdf(-start) - mp.ncdf(-start - w))
        error = abs((mp.ncdf(-start - t) - p) / mp.npdf(start + t)) / t
        assert 0 < t <= w and error <= limit, (name, a, w, bits, error)
        worst = max(worst, error)
    print(f"{name}: the greatest error of {len(cases)} samples near a bound is {float(worst):.1e}")
