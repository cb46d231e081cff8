// Checks which method a `bin_plan` chooses. The choice affects only speed, but the kernel tests
// rely on their ranges reaching every method.

#include <cmath>

#include "../support/bin_oracle.hpp"

namespace bin_plan_test {

using namespace support;
namespace detail = assay::detail;

namespace {

template <class Method, class T, class Spacing = assay::linear>
bool takes(std::size_t bins, double low, double high, bool include_high = false) {
    const detail::bin_plan<T, Spacing> plan{
        {detail::make_edges(Spacing{}, bins, low, high), include_high}};
    return plan.method.template get_if<Method>() != nullptr;
}

}  // namespace

TEST_CASE("everyday ranges get the quickest method") {
    CHECK(takes<detail::exact_formula, float>(2048, -4, 4));
    CHECK(takes<detail::exact_formula, float>(2048, -3, 3, true));
    CHECK(takes<detail::exact_formula, float>(49, 0, 49));
    CHECK(takes<detail::exact_formula, std::uint32_t>(100, 0, 0x1p33));
    CHECK(takes<detail::exact_formula, std::int64_t>(1000, -50, 50, true));
    CHECK(takes<detail::linear_estimate, double>(2048, -4, 4));
    CHECK(takes<detail::log_estimate, float, assay::logarithmic>(2048, 1e-24, 9));
    CHECK(takes<detail::log_estimate, double, assay::logarithmic>(2048, 1e-300, 1e300));

    engine random{1};
    int exact = 0;
    for (int round = 0; round < 200; ++round) {
        const double low = between(random, -10, 1);
        exact += takes<detail::exact_formula, float>(2048, low, between(random, 2, 10)) ? 1 : 0;
    }
    CHECK(exact >= 195);
}

TEST_CASE("ranges that defeat the quickest method get a slower one") {
    CHECK(takes<detail::linear_estimate, float>(2, 1, 3 + 0x1p-50));  // an edge just above 2
    CHECK(takes<detail::linear_estimate, std::int64_t>(10, 0, 0x1p62));
    CHECK(takes<detail::search_table, double>(49, 1, 1 + 1e-15));
    CHECK(takes<detail::fine_log_estimate, float, assay::logarithmic>(49, 1e-41, 1));
    CHECK(takes<detail::fine_log_estimate, float, assay::logarithmic>(1 << 20, 1e-3, 1e3));
    CHECK(takes<detail::search_table, double, assay::logarithmic>(49, 1e-320, 1));

    engine random{2};
    check_around_edges(assay::histogram<float>{2, 1, 3 + 0x1p-50}, random);
}

TEST_CASE("even bins need no plan where their edges are floats, or far enough apart") {
    const auto fitted = [](std::size_t bins, double low, double high) {
        detail::even_bins even{bins, low, high};
        even.choose_method<float>();
        return even;
    };
    CHECK(fitted(2048, -4, 4).has_float_edges);
    CHECK(fitted(10, 0, 255).has_float_edges);
    CHECK(fitted(256, 0x1p24 - 256, 0x1p24).has_float_edges);
    CHECK_FALSE(fitted(256, 0x1p24 - 255, 0x1p24 + 1).has_float_edges);
    CHECK_FALSE(fitted(10, 0, 1).has_float_edges);
    CHECK(fitted(10, 0, 1).has_estimate);
    CHECK(fitted(1 << 20, -3.3, 4.1).has_estimate);
    CHECK_FALSE(fitted(49, 1, 1 + 1e-15).has_estimate);
}

TEST_CASE("logarithmic bins need no plan unless they are extreme") {
    const auto has_estimate = [](std::size_t bins, double low, double high) {
        detail::even_log_bins even{bins, low, high};
        even.choose_method<float>();
        return even.has_estimate;
    };
    CHECK(has_estimate(2048, 1e-3, 1e3));
    CHECK(has_estimate(1 << 20, 1e-300, 1e300));
    CHECK_FALSE(has_estimate((1 << 20) + 1, 1e-3, 1e3));
    CHECK_FALSE(has_estimate(49, 1e-320, 1));
    CHECK_FALSE(has_estimate(49, 1, 1 + 1e-15));
}

TEST_CASE("the polynomial for log2 keeps its stated error") {
    double worst = 0;
    for (int i = 0; i <= 1 << 16; ++i) {
        const double m = i * 0x1p-16 - 0.5;
        double sum = 0;
        for (std::size_t power = detail::log2_polynomial.size(); power-- > 0;) {
            sum = sum * m + detail::log2_polynomial[power];
        }
        worst = std::max(worst, std::abs(sum - std::log2(1.5 + m)));
    }
    CHECK(worst < detail::log2_polynomial_error);
}

}  // namespace bin_plan_test
