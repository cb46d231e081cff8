#pragma once

// The tail probability of the standard normal distribution, to about 15 digits. It decides the bits
// of truncated samples, so it uses only operations that are exactly rounded everywhere.

#include <cmath>
#include <numbers>

#include <assay/rules/sample/normal_draws.hpp>

namespace assay::detail {

/// Returns (exp(x) - 1) / x, for `x` of at most log(2) in magnitude.
inline double exp_slope(double x) {
    double sum = 1;
    for (int n = 18; n > 1; --n) {
        sum = 1 + rounded_product(sum, x) / n;
    }
    return sum;
}

/// Returns 2 to a power of at least -1000.
inline double two_to_the(double power) {
    const double whole = std::floor(power);
    const double rest = rounded_product(power - whole, std::numbers::ln2);
    return std::ldexp(1 + rounded_product(exp_slope(rest), rest), static_cast<int>(whole));
}

/// Returns exp(-x * x / 2) / sqrt(2 pi), for `x` of at most 30 in magnitude.
inline double normal_density(double x) {
    const double power =
        rounded_product(rounded_product(x, x), -0.72134752044448170);  // -log2(e) / 2
    return rounded_product(two_to_the(power), 0.39894228040143268);
}

/// Returns this many terms of Laplace's continued fraction 1 / (x + 2 / (x + 3 / ...)). With `x`
/// added, it is the density at `x` over the probability beyond it.
inline double laplace_fraction(double x, int terms) {
    double rest = 0;
    for (int n = terms; n > 0; --n) {
        rest = n / (x + rest);
    }
    return rest;
}

/// Returns the probability that a standard normal value exceeds `x`, which is at least -1. Beyond
/// 30 it is taken as 0.
inline double normal_tail(double x) {
    if (x > 30) {
        return 0;
    }
    if (x < 2) {  // the series x + x^3 / 3 + x^5 / (3 * 5) + ...
        double sum = 1;
        for (int n = 61; n > 1; n -= 2) {
            sum = 1 + rounded_product(sum, rounded_product(x, x)) / n;
        }
        return 0.5 - rounded_product(normal_density(x), rounded_product(x, sum));
    }
    return normal_density(x) / (x + laplace_fraction(x, 120));
}

/// Returns how much the hazard at `x` exceeds `x`, which is at least -1. The hazard is the density
/// over the probability beyond, and so the rate at which the logarithm of that probability falls.
inline double hazard_excess(double x) {
    return x < 2 ? normal_density(x) / normal_tail(x) - x : laplace_fraction(x, x < 10 ? 120 : 20);
}

}  // namespace assay::detail
