#pragma once

// Fits a `near_bound_draw` to an interval. The fit decides the samples' bits, so it uses only
// operations that are exactly rounded everywhere.
//
// Let the bound lie `a` deviations above the mean, and a sample `t` deviations above the bound. Of
// the probability beyond the bound, the share exp(-s) lies beyond the sample, where the *fall* s is
// the integral of the hazard from a to a + t. A sample's random bits give its fall, so the draw
// needs t as a function of s.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include <assay/rules/sample/normal_draws.hpp>
#include <assay/sample/normal_tail.hpp>

namespace assay::detail {

/// Returns points between 0 and 1 that crowd towards the ends, much as Chebyshev's do. A polynomial
/// that meets a smooth function there is close to it everywhere between.
template <std::size_t size>
std::array<double, size> interpolation_points() {
    std::array<double, size> points{};
    for (std::size_t i = 0; i < size; ++i) {
        const double x = (2 * static_cast<double>(i) + 1) / size - 1;
        const double square = rounded_product(x, x);
        const double rest = rounded_product(square, 0.3125 - square / 32);
        points[i] = 0.5 + rounded_product(x, 0.78125 - rest);  // about (1 + sin(pi x / 2)) / 2
    }
    return points;
}

/// Returns the polynomial through the points (x, y), from its constant term up, by Newton's method.
template <std::size_t size>
std::array<double, size> polynomial_through(const std::array<double, size>& x,
                                            std::array<double, size> y) {
    for (std::size_t order = 1; order < size; ++order) {
        for (std::size_t i = size - 1; i >= order; --i) {
            y[i] = (y[i] - y[i - 1]) / (x[i] - x[i - order]);
        }
    }
    for (std::size_t point = size - 1; point-- > 0;) {
        for (std::size_t i = point; i + 1 < size; ++i) {
            y[i] -= rounded_product(x[point], y[i + 1]);
        }
    }
    return y;
}

/// The hazard from `a` to `a + length` deviations, as a polynomial with this many terms.
template <std::size_t terms>
class hazard_fit {
public:
    hazard_fit(double a, double length) : a_{a}, length_{length} {
        const auto points = interpolation_points<terms>();
        for (std::size_t i = 0; i < terms; ++i) {
            excess_[i] = hazard_excess(a + rounded_product(points[i], length));
        }
        excess_ = polynomial_through(points, excess_);
    }

    /// The mean hazard over this first share of the length.
    [[nodiscard]] double mean_over(double share) const {
        double excess = 0;
        for (std::size_t i = terms; i-- > 0;) {
            excess = rounded_product(excess, share) + excess_[i] / static_cast<double>(i + 1);
        }
        return a_ + (rounded_product(length_ / 2, share) + excess);
    }

    /// The fall over the whole length.
    [[nodiscard]] double fall() const { return rounded_product(length_, mean_over(1)); }

private:
    double a_;
    double length_;
    std::array<double, terms> excess_{};
};

/// Returns `width`, or if that is less a length from `a` over which the fall is a little more than
/// `fall`. That length solves a t + t^2 / 2 = fall, which leaves out the hazard's excess.
inline double length_within(double a, double width, double fall) {
    return a < 1 ? width : std::min(width, 2 * fall / a / (1 + std::sqrt(1 + 2 * fall / a / a)));
}

/// Sets the probabilities and the polynomial of a draw, and returns its reach in deviations. The
/// interval starts at the finite `a`. Either that is over 10, or the width is below 1/100 and no
/// more than half of it is below 0.
template <class T>
double fit_near_bound(near_bound_draw<T>& draw, double a, double width) {
    constexpr std::size_t terms = near_bound_draw<T>::terms;
    constexpr int random_bits = 8 * sizeof(T) - near_bound_draw<T>::spare_bits;
    // No sample has a greater fall than this, and what lies beyond twice as much does not show.
    constexpr double last_fall = (random_bits + 1) * std::numbers::ln2;
    const double length = length_within(a, width, last_fall);
    const hazard_fit<terms> hazard{a, length};
    // Over a smaller fall the density is as flat as over this one, whose steps are not subnormal.
    const double fall = std::max(hazard.fall(), 0x1p-60);
    const double whole_fall =
        length < width ? hazard_fit<terms>{a, length_within(a, width, 2 * last_fall)}.fall() : fall;
    const double beyond = two_to_the(rounded_product(whole_fall, -std::numbers::log2e));
    const double inside =
        whole_fall < 0.5 ? rounded_product(whole_fall, exp_slope(-whole_fall)) : 1 - beyond;
    draw.beyond = static_cast<T>(beyond);
    draw.step = static_cast<T>(std::ldexp(inside, -random_bits));
    draw.scale = static_cast<T>(std::numbers::ln2 / fall);

    // The polynomial is fitted to the share of the length over that of the fall, which is near 1.
    std::array<double, terms> falls = interpolation_points<terms>();
    std::array<double, terms> ratios{};
    for (std::size_t i = 0; i < terms; ++i) {
        ratios[i] = hazard.mean_over(1) / hazard.mean_over(falls[i]);
        falls[i] /= ratios[i];
    }
    std::ranges::transform(polynomial_through(falls, ratios), draw.coefficients.begin(),
                           [](double x) { return static_cast<T>(x); });
    return length;
}

}  // namespace assay::detail
