#include <assay/monitor.hpp>

#include "../support/common.hpp"
#include "../support/text.hpp"

namespace components_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};
using floats = std::vector<float>;

template <class Value>
assay::trace trace_of(const Value& value) {
    assay::recorder recorder;
    assay::probe{exec, recorder}("x", value);
    return recorder.trace();
}

/// Checks that `value` is read in full, alone and in a tuple, and differs from each of `others`.
template <class Value>
void check_read(const std::string& kind, const Value& value, const std::vector<Value>& others) {
    static_assert(assay::detail::wholly_readable<Value>);
    CHECK(trace_of(value).steps.at(0).output.type.starts_with(kind + "("));
    const assay::trace in_tuple = trace_of(std::tuple{1, value});
    CHECK(in_tuple.steps.at(0).output.type == "tuple(int32, " + kind + ")");
    CHECK(assay::diff(trace_of(value), trace_of(value)).identical == 1);
    CHECK(assay::diff(in_tuple, in_tuple).identical == 1);
    for (const Value& other : others) {
        CHECK(assay::diff(trace_of(value), trace_of(other)).steps.size() == 1);
        CHECK(assay::diff(in_tuple, trace_of(std::tuple{1, other})).steps.size() == 1);
    }
    assay::deferred_recorder deferred;
    assay::probe{exec, deferred}("x", std::tuple{1, value});
    CHECK(assay::diff(in_tuple, deferred.trace()).identical == 1);
}

}  // namespace

TEST_CASE("monitors read the cells, the outside and the edges of a joint histogram") {
    const auto joint = [](double high, const floats& x) {
        return assay::joint_histogram{assay::axis<float>{1, 0, 9}, assay::axis<float>{2, 0, high}}
            .add(exec, x, x);
    };
    check_read("joint_histogram", joint(4, {1}), {joint(4, {3}), joint(4, {1, 20}), joint(5, {1})});
    check_read("joint_histogram", joint(4, {20}), {joint(4, {-20})});
    CHECK(trace_of(joint(4, {1})).steps.at(0).output.shape == std::vector<std::int64_t>{1, 2});
}

TEST_CASE("monitors read the sums and the squares of a weighted histogram") {
    const auto weighted = [](const floats& weights) {
        return assay::weighted_histogram{{.squares = true}, assay::axis<float>{2, 0, 2}}.add(
            exec, weights, floats{1, 1, 7});
    };
    check_read("weighted_histogram", weighted({1, 3, 1}),
               {weighted({-1, 3, 1}), weighted({2, 2, 1}), weighted({1, 3, 2})});
    assay::probe guard{exec, assay::nan_guard{}};
    CHECK_NOTHROW(guard("h", weighted({1, 2, 3})));
    CHECK_REFUSED(".sums", guard("h", weighted({1, quiet_nan<float>, 3})));
}

TEST_CASE("monitors read the figures of a comparison that do not depend on the backend") {
    using assay::comparison;
    check_read("comparison", comparison{},
               {{.max_absolute = 1},
                {.worst = 1},
                {.nonfinite_mismatches = 1},
                {.finite = 1},
                {.count = 1}});
    CHECK(
        assay::diff(trace_of(comparison{}), trace_of(comparison{.cosine = 1 - 1e-16})).identical ==
        1);
    // Equal tensors have an infinite signal-to-noise ratio, which is no fault.
    CHECK_NOTHROW(
        assay::probe{exec, assay::nan_guard{}}("c", assay::compare(exec, floats{1}, floats{1})));
}

TEST_CASE("monitors read the levels of a quantization") {
    using assay::quantization;
    check_read("quantization", quantization{},
               {{.low = -1}, {.high = 1}, {.scale = 2}, {.zero_point = 1}, {.nonfinite = 1}});
    assay::probe guard{exec, assay::nan_guard{}};
    CHECK_NOTHROW(guard("q", quantization{}));
    CHECK_REFUSED(".scale", guard("q", quantization{.scale = inf<double>}));
}

TEST_CASE("a dynamic histogram has the record of the one that it holds") {
    const auto h = assay::histogram<float>{3, 0, 3}.add(assay::scalar{}, std::vector{1.F, 9.F});
    const assay::value_record record = assay::record_of(assay::scalar{}, {}, h);
    CHECK(record.type == "histogram(uint64, float64)");
    CHECK(assay::record_of(assay::scalar{}, {}, assay::dynamic_histogram{h}) == record);
    const assay::dynamic_joint_histogram joint{assay::joint_histogram{assay::axis<float>{2, 0, 2}}};
    CHECK(assay::record_of(assay::scalar{}, {}, joint).type == "other");
}

}  // namespace components_test
