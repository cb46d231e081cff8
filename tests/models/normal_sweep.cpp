// Checks normal floats for all 2^32 values of their random bits, and 10^8 samples of each width for
// their moments and their fit. With arguments, it prints samples for normal_test.py to judge.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <numbers>
#include <string>
#include <vector>

#include <assay/assay.hpp>

namespace {

double tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

template <class T>
double sample_of(const assay::normal_options& options, std::uint64_t bits) {
    double sample = 0;
    assay::detail::with_normal_draw<T>("", options, [&]<class Draw>(const Draw& draw) {
        sample = draw.from(static_cast<typename Draw::bits_type>(bits));
    });
    return sample;
}

/// Reads lines of a type, a mean, two bounds and some random bits, and prints the sample for each.
void print_samples() {
    std::string type;
    double mean = 0;
    std::string low;
    std::string high;
    std::uint64_t bits = 0;
    while (std::cin >> type >> mean >> low >> high >> bits) {
        const assay::normal_options options{
            .mean = mean, .low = std::stod(low), .high = std::stod(high)};
        std::printf("%a\n", type == "float" ? sample_of<float>(options, bits)
                                            : sample_of<double>(options, bits));
    }
}

/// Returns the greatest error of z over max(1, |z|). The true quantile is found by Newton's method
/// at the start of each short stretch of bits, and by its Taylor series within the stretch.
double sweep_floats() {
    assay::detail::normal_draw<float> standard;
    const double open = assay::detail::positive_infinity();
    assay::detail::set_interval(standard, -open, open);
    const assay::detail::draw_lanes<assay::detail::normal_draw<float>> lanes{standard};
    constexpr std::int64_t batch = 256;
    double worst = 0;
#pragma omp parallel for reduction(max : worst) schedule(static, 4096)
    for (std::int64_t first = 0; first < std::int64_t{1} << 31; first += batch) {
        std::array<float, 2 * batch> z{};
        for (std::size_t i = 0; i < batch; ++i) {
            const auto bits = static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(i);
            z[i] = std::bit_cast<float>(bits);
            z[batch + i] = std::bit_cast<float>(~bits);
        }
        lanes.finish(z.data(), z.size());
        const std::size_t stretch = first < 1 << 20 ? 1 : batch;
        for (std::size_t start = 0; start < batch; start += stretch) {
            double exact = z[batch + start];
            double density = 0;
            for (int round = 0; round < 2; ++round) {
                density = std::exp(-exact * exact / 2) / std::sqrt(2 * std::numbers::pi);
                exact +=
                    (tail(exact) -
                     (static_cast<double>(first) + static_cast<double>(start) + 0.5) * 0x1p-32) /
                    density;
            }
            for (std::size_t i = 0; i < stretch; ++i) {
                const double t = static_cast<double>(i) * 0x1p-32 / density;
                const double own = exact - t + exact * t * t / 2;
                const double error =
                    std::max(std::abs(z[batch + start + i] - own), std::abs(z[start + i] + own));
                worst = std::max(worst, error / std::max(1.0, own));
            }
        }
    }
    return worst;
}

/// Returns the greatest distance, in standard errors, of the first four moments and of a
/// chi-squared statistic over 1000 equally likely bins from what they should be.
template <class T>
double misfit() {
    constexpr double count = 1e8;
    constexpr std::size_t batch = 1'000'000;
    std::array<double, 4> sums{};
    std::vector<double> bins(1000);
    std::vector<T> x(batch);
    for (std::size_t done = 0; done < 100; ++done) {
        assay::fill_normal(assay::simd{}, x, {.offset = done * batch});
        for (const double z : x) {
            sums = {sums[0] + z, sums[1] + z * z, sums[2] + z * z * z, sums[3] + z * z * z * z};
            ++bins[static_cast<std::size_t>(tail(z) * 1000)];
        }
    }
    double chi_squared = 0;
    for (const double seen : bins) {
        chi_squared += (seen - count / 1000) * (seen - count / 1000) / (count / 1000);
    }
    const std::array<double, 4> means{0, 1, 0, 3};
    const std::array<double, 4> variances{1, 2, 15, 96};
    double worst = std::abs(chi_squared - 999) / std::sqrt(2 * 999);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        worst =
            std::max(worst, std::abs(sums[i] / count - means[i]) / std::sqrt(variances[i] / count));
    }
    std::printf("chi-squared %.0f with 999 degrees of freedom; at most %.2f standard errors\n",
                chi_squared, worst);
    return worst;
}

}  // namespace

int main(int argc, char** /*argv*/) try {
    if (argc > 1) {
        print_samples();
        return 0;
    }
    const double worst = sweep_floats();
    std::printf("the greatest error of all floats is %.2e\n", worst);
    return worst <= 1e-6 && misfit<float>() < 4 && misfit<double>() < 4 ? 0 : 1;
} catch (const std::exception& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
}
