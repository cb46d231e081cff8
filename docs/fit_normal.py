"""Fits the polynomials of the normal quantile, and prints include/assay/rules/sample/normal_coefficients.hpp.

Each is the polynomial that meets its function at the Chebyshev points of an interval, which is within a small
factor of the best one. It needs mpmath. The released coefficients fix the samples' bits, so they must not change.
"""

import struct

import mpmath as mp

mp.mp.dps = 80
TAIL_FROM = 9


def log2_ratio(f):
    """log2(1 + f) / f, for floats."""
    return mp.log(1 + f, 2) / f


def log2_series(square):
    """log2((1 + s) / (1 - s)) / s as a function of s * s, for doubles."""
    s = mp.sqrt(square)
    return mp.log((1 + s) / (1 - s), 2) / s


def quantile_ratio(w):
    """z / x, where z is the quantile of (1 + x) / 2 and w = -log2(1 - x * x)."""
    x = mp.sqrt(1 - mp.mpf(2) ** -w)
    return mp.sqrt(2) * mp.erfinv(x) / x


def fit(function, low, high, degree, shift=0):
    """The coefficients from the constant term up, for the variable less `shift`."""
    return mp.chebyfit(lambda t: function(t + shift), [low - shift, high - shift], degree + 1)[::-1]


def literal(value, name):
    if name == "float":
        value = struct.unpack("f", struct.pack("f", float(value)))[0]
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}" + ("F" if name == "float" else "")


print("""#pragma once

// The polynomials of the normal quantile, from the constant term up. docs/fit_normal.py made them,
// and docs/formats.md says how they are used. They fix the samples' bits, so they must not change.

#include <array>

namespace assay::detail {

// NOLINTBEGIN(modernize-use-std-numbers): a fitted value may lie near a known constant
template <class T>
struct normal_coefficients;""")
for name, logarithm, degrees, tail_end, tail_middle in (
        ("float", fit(log2_ratio, mp.sqrt(0.5) - 1, mp.sqrt(2) - 1, 7), (9, 13), 10.5, 6.5),
        ("double", fit(log2_series, 0, (3 - mp.sqrt(8)) ** 2, 6), (19, 33), 11.5, 7)):
    print(f"\ntemplate <>\nstruct normal_coefficients<{name}> {{")
    print(f"    static constexpr {name} tail_from = {TAIL_FROM};\n    static constexpr {name} centre_middle = {TAIL_FROM / 2};")
    print(f"    static constexpr {name} tail_middle = {tail_middle};")
    for title, values in (("logarithm", logarithm),
                          ("centre", fit(quantile_ratio, 0, TAIL_FROM, degrees[0], TAIL_FROM / 2)),
                          ("tail", fit(lambda root: quantile_ratio(root * root), 3, tail_end, degrees[1], tail_middle))):
        print(f"    static constexpr std::array {title}{{{', '.join(literal(value, name) for value in values)}}};")
    print("};")
print("// NOLINTEND(modernize-use-std-numbers)\n\n}  // namespace assay::detail")
