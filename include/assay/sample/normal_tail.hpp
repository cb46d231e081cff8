#pragma once

// The tail probability of the standard normal distribution, to about 15 digits. It decides the bits
// of truncated samples, so it uses only operations that are exactly rounded everywhere.

#include <cmath>
#include <numbers>

#include <assay/rules/sample/normal_draws.hpp>

namespace assay::detail {

/// Returns exp(-x * x / 2) / sqrt(2 pi), for `x` from 0 to 30.
inline double normal_density(double x) {
    const double power =
        rounded_product(rounded_product(x, x), -0.72134752044448170);  // -log2(e) / 2
    const double whole = std::floor(power);
    const double rest = rounded_product(power - whole, std::numbers::ln2);
    double sum = 1;
    for (int n = 18; n > 0; --n) {
        sum = 1 + rounded_product(sum, rest) / n;
    }
    return rounded_product(std::ldexp(sum, static_cast<int>(whole)), 0.39894228040143268);
}

/// Returns the probability that a standard normal value exceeds `x`, which is not negative. Beyond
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
    double fraction = x;  // Laplace's continued fraction x + 1 / (x + 2 / (x + ...))
    for (int n = 120; n > 0; --n) {
        fraction = x + n / fraction;
    }
    return normal_density(x) / fraction;
}

}  // namespace assay::detail
