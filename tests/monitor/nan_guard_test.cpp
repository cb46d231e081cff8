#include <sstream>

#include <assay/graph.hpp>
#include <assay/monitor.hpp>

#include "../support/common.hpp"
#include "../support/text.hpp"

namespace nan_guard_test {

using namespace support;
using assay::input, assay::node, assay::output;

namespace {

using floats = std::vector<float>;
constexpr float no_number = quiet_nan<float>;

/// The first line of the guard's message after "gave ", or "passes".
template <class Value>
std::string verdict(const Value& value, const assay::guard_options& options = {}) {
    try {
        assay::probe{assay::simd{}, assay::nan_guard{options}}("y", value);
        return "passes";
    } catch (const assay::numeric_error& error) {
        const std::string_view line = assay::detail::lines_of(error.what())[0];
        return std::string{line.substr(line.find("gave ") + 5)};
    }
}

}  // namespace

TEST_CASE_TEMPLATE("the guard names the step that overflowed, not the one that made a NaN", Backend,
                   BACKENDS) {
    const auto g = assay::graph(
        input<"x">(), node<"exp", "x">([](auto, const auto& x) { return xt::exp(x); }),
        node<"cancel", "exp", "exp">([](auto, const auto& a, const auto& b) { return a - b; }),
        output<"cancel">());
    const xt::xtensor<float, 2> x{{0, 0}, {100, 0}};
    const auto error = error_of<assay::numeric_error>(
        [&] { assay::monitored(g, assay::nan_guard{}).run(Backend{}, x); });
    CHECK(error.step().name == "exp");
    CHECK(static_cast<assay::step>(error.step()).index == 0);
    CHECK(error.position() == 2);
    CHECK(std::string{error.what()} ==
          "nan_guard: step 0 (exp) gave +inf at (1, 0)\n"
          "  output: float32 (2, 2), 4 values in [1, 1], mean 1, stddev 0; 0 zeros, 0 NaN, 1 +inf, "
          "0 -inf\n"
          "  graph input x: float32 (2, 2), 4 values in [0, 100], mean 25, stddev 43.3013; 3 "
          "zeros, 0 NaN, 0 +inf, 0 -inf");

    const xt::xtensor<float, 2> spoiled{{0, no_number}};
    CHECK_REFUSED("graph input x was already bad: NaN at (0, 1)",
                  assay::monitored(g, assay::nan_guard{}).run(Backend{}, spoiled));
}

TEST_CASE("options choose what is bad") {
    const floats x{1, -70000, -inf<float>, no_number, 65504};
    CHECK(verdict(x) == "-inf at (2)");
    CHECK(verdict(x, {.inf = false}) == "NaN at (3)");
    CHECK(verdict(x, {.above = 65504}) == "a magnitude above 65504 at (1)");
    CHECK(verdict(x, {.nan = false, .inf = false, .above = 70000}) == "passes");
    CHECK(verdict(floats{no_number, inf<float>}, {.nan = false}) == "+inf at (1)");
    CHECK(verdict(floats{greatest<float>}) == "passes");
    CHECK(verdict(floats{0.1F}, {.above = 0.1}) == "a magnitude above 0.1 at (0)");
    CHECK(verdict(std::vector{100000}, {.above = 1}) == "passes");
    CHECK_REFUSED("above is nan", assay::nan_guard{{.above = quiet_nan<double>}});
}

TEST_CASE("the guard looks into numbers, views and the library's results") {
    const assay::simd exec;
    const floats x{1, no_number, 3, 4};
    const xt::xtensor<int, 3> ranges{{{2, 2}, {0, 2}}};
    CHECK(verdict(quiet_nan<double>) == "NaN");
    CHECK(verdict(-inf<long double>) == "-inf");
    CHECK(verdict(assay::view(x.data(), {2, 2}, {1, 2})) == "NaN at (1, 0)");
    CHECK(verdict(assay::gather_ranges(exec, x, ranges)) == "NaN at (3) in .values");
    const auto rows = assay::view(x.data(), {4, 2}, {1, 0});
    CHECK(verdict(assay::gather_ranges(exec, rows, ranges)) == "NaN at (3, 0) in .values");
    CHECK(verdict(assay::gather_ranges_to_dense(exec, rows, ranges, {2, 2})) ==
          "NaN at (0, 1, 0) in [1]");
    CHECK(verdict(assay::gather_ranges_to_dense(exec, x, ranges, {2, 2})) ==
          "NaN at (0, 1) in [1]");
    CHECK(verdict(std::tuple{1, std::optional{x}}) == "NaN at (1) in [1]");
    CHECK(verdict(assay::selected_rows<float>{5, {2}, xt::ones<float>({1, 1}) * no_number}) ==
          "NaN at (0, 0) in .values");

    CHECK(verdict(assay::summarize(exec, floats{})) == "passes");
    CHECK(verdict(assay::histogram<float>{2, 0, 1e9}, {.above = 1}) == "passes");
    CHECK(verdict(std::make_unique<float>(no_number)) == "passes");
}

TEST_CASE("an error keeps its step's name, and shows it as text") {
    const auto error = error_of<assay::numeric_error>([] {
        assay::probe{assay::simd{}, assay::nan_guard{}}(std::string(40, 'a') + "\n", no_number);
    });
    CHECK(error.step().name == std::string(40, 'a') + "\n");
    CHECK_HOLDS(error.what(), "a\\x0a) gave NaN");
}

TEST_CASE_TEMPLATE("detect_nan reports the product of log(x) * x at 0, once, and goes on", Backend,
                   BACKENDS) {
    const auto g =
        assay::graph(input<"x">(), node<"log", "x">([](auto, double x) { return std::log(x); }),
                     node<"product", "log", "x">([](auto, double a, double b) { return a * b; }),
                     output<"product">());
    std::ostringstream out;
    assay::detect_nan log{out};
    CHECK(std::isnan(std::get<0>(assay::monitored(g, log).run(Backend{}, 0.0))));
    CHECK(assay::monitored(g, log).run(Backend{}, 1.0) == std::tuple{0.0});
    CHECK(log.reports() == 1);
    CHECK(out.str() ==
          "detect_nan: step 1 (product) gave NaN\n"
          "  output: float64 (), 1 value, none finite; 0 zeros, 1 NaN, 0 +inf, 0 -inf\n"
          "  input log: float64 (), 1 value, none finite; 0 zeros, 0 NaN, 0 +inf, 1 -inf\n"
          "  graph input x: float64 (), 0\n");
}

TEST_CASE("a deferred guard that is destroyed with steps unchecked says so") {
    const std::ostringstream said;
    std::streambuf* const usual = std::cerr.rdbuf(said.rdbuf());
    assay::probe{assay::scalar{}, assay::deferred_guard{}}("y", 1.0);
    std::cerr.rdbuf(usual);
    CHECK(
        said.str() ==
        "assay::deferred_guard was destroyed with 1 step unchecked; call check() after the run\n");
}

#ifdef ASSAY_HAS_FLOAT16
TEST_CASE("a guard reads _Float16") {
    const auto x = std::bit_cast<std::array<_Float16, 2>>(std::array<std::uint16_t, 2>{1, 0x7c00});
    CHECK_REFUSED("gave +inf at (1)", assay::probe{assay::simd{}, assay::nan_guard{}}("x", x));
}
#endif

}  // namespace nan_guard_test
