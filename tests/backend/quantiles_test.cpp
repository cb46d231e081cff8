// Exact quantiles on data that is hard for a radix selection, and the passes that they take.

#include <functional>

#include "../support/guarded_page.hpp"
#include "../support/quantile_oracle.hpp"

namespace quantiles_test {

using namespace support;

namespace {

/// Counts the passes over a tensor of `size` elements. It runs each call of the kernel on the
/// vector backend, and requires that `scalar` gives the same.
struct watched {
    std::uint64_t size;
    int* passes;

    static std::string name() { return "watched"; }
};

}  // namespace
}  // namespace quantiles_test

template <>
inline constexpr bool assay::detail::is_backend<quantiles_test::watched> = true;

namespace quantiles_test {
namespace {

template <class Bits, class Ordinal>
void count_ordinals(const watched& exec, const assay::detail::strided<Bits>& x,
                    const assay::detail::ordinal_pass<Ordinal>& pass) {
    *exec.passes += x.size() == exec.size ? 1 : 0;
    const auto listed = [&] {
        std::vector<counts> lists;
        for (const auto& target : pass.targets.first(sizeof(Bits) < 4 ? 0 : pass.targets.size())) {
            const auto& list = *target.candidates;
            const auto kept = list.room.first(list.is_complete() ? list.size : 0);
            counts& all = lists.emplace_back(kept.begin(), kept.end());
            std::sort(all.begin(), all.end());
            all.insert(all.end(), {list.size, list.repeats[0], list.repeats[1]});
        }
        return lists;
    };
    counts expected = to_vector(pass.slots);
    assay::detail::count_ordinals(assay::scalar{}, x, {pass.rule, pass.targets, expected});
    const auto expected_lists = listed();
    for (const auto& target : pass.targets) {
        std::ranges::fill(target.candidates->room, 0);
    }
    assay::detail::count_ordinals(vectors(2), x, pass);
    REQUIRE(to_vector(pass.slots) == expected);
    REQUIRE(listed() == expected_lists);
}

/// Checks the quantiles, and returns the number of passes.
template <class T>
int passes_for(const std::vector<T>& x, const quantile_oracle<T>& oracle, const doubles& q,
               bool abs = false) {
    int passes = 0;
    REQUIRE(bits_of_each(assay::quantiles(watched{x.size(), &passes}, x, q, {.abs = abs})) ==
            oracle.at(q));
    return passes;
}

constexpr std::size_t size = 70'003;

}  // namespace

TEST_CASE_TEMPLATE("quantiles of hard data keep the limit on passes", T, float, double) {
    engine random{1};
    const auto any = [&] { return static_cast<T>(between(random, -1, 1)); };
    const auto one_of = [&](std::uint64_t n) { return static_cast<T>(random() % n); };
    const std::vector<std::pair<std::string, std::function<T()>>> kinds{
        {"smooth", any},
        {"constant", [] { return T{1.5}; }},
        {"half zeros", [&] { return std::max(any(), T{0}); }},
        {"zeros of both signs", [&] { return any() * one_of(2); }},
        {"two values", [&] { return one_of(2); }},
        {"five values", [&] { return one_of(5) - 2; }},
        {"narrow", [&] { return 1 + one_of(300) * std::numeric_limits<T>::epsilon(); }},
        {"subnormal", [&] { return (one_of(99) - 50) * std::numeric_limits<T>::denorm_min(); }},
        {"masked", [&] { return random() % 2 == 0 ? -inf<T> : any(); }},
        {"half NaN", [&] { return random() % 2 == 0 ? any() : quiet_nan<T>; }},
        {"nearly all NaN", [&] { return random() % 1000 == 0 ? any() : -quiet_nan<T>; }},
        {"ascending", [next = T{-9}]() mutable { return next += 1; }}};
    for (const auto& kind : kinds) {
        INFO(kind.first);
        std::vector<T> x(size);
        std::generate(x.begin(), x.end(), kind.second);
        const quantile_oracle oracle{x, false};
        // A sample of nothing but NaN gives no bracket.
        CHECK(passes_for(x, oracle, {0.5}) <= (kind.first == "nearly all NaN" ? 2 : 1));
        for (const std::size_t count : {5U, 1000U}) {
            CHECK(passes_for(x, oracle, spread_shares(count)) <= (sizeof(T) == 4 ? 3 : 8));
        }
    }
}

TEST_CASE_TEMPLATE("a sample that misleads changes no quantile", T, std::int32_t, std::int64_t) {
    engine random{2};
    const doubles q{0.25, 0.5, 1};
    const std::uint64_t spacing = assay::detail::sample_spacing(size, q.size());
    std::vector<T> x = any_values<T>(random, size);
    SUBCASE("the brackets miss") {
        for (std::uint64_t i = 0; i < size / spacing; ++i) {
            x[assay::detail::sample_position(i, spacing)] = static_cast<T>(i);
        }
    }
    SUBCASE("the candidates do not fit their list") {
        for (std::uint64_t i = 0; i < size / spacing * spacing; ++i) {
            const bool is_sampled = i == assay::detail::sample_position(i / spacing, spacing);
            x[i] = is_sampled ? x[i] : x[i] / 1024;
        }
    }
    for (const bool abs : {false, true}) {
        const int passes = passes_for(x, {x, abs}, q, abs);
        CHECK(passes > 1);
        CHECK(passes <= (sizeof(T) == 4 ? 3 : 8));
    }
}

TEST_CASE_TEMPLATE("quantiles of narrow elements take one pass", T, std::int8_t, assay::float16) {
    engine random{3};
    const std::vector<T> x = any_values<T>(random, 600'001);
    int passes = 0;
    const doubles q = spread_shares(1000);
    CHECK(bits_of_each(assay::quantiles(watched{x.size(), &passes}, x, q)) ==
          bits_of_each(assay::quantiles(assay::scalar{}, x, q)));
    CHECK(passes == 1);
}

TEST_CASE("quantiles read only the tensor, and a lazy one only once") {
    const guarded_page page;
    const std::span<float> all = page.values<float>();
    std::ranges::fill(all, 2.0F);
    for (std::size_t count = 1; count < 40; ++count) {
        CHECK(assay::quantiles(vectors(), all.first(count), {1}).front() == 2);
        CHECK(assay::quantiles(vectors(), all.last(count), {1}).front() == 2);
    }
    int calls = 0;
    const xt::xtensor<float, 1> x{3, 1, 2};
    const auto lazy = xt::make_lambda_xfunction([&](float value) { return ++calls, -value; }, x);
    CHECK(assay::quantiles(vectors(), lazy, {0.5}).front() == -2);
    CHECK(calls == 3);
}

}  // namespace quantiles_test
