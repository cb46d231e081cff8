#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include <assay/adapt/xtensor.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/error.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/core/input.hpp>
#include <assay/core/untyped.hpp>
#include <assay/summary/quantiles/guess.hpp>
#include <assay/summary/quantiles/selection.hpp>

namespace assay {

/// The options of `quantiles`.
struct quantile_options {
    /// Whether the magnitude of each value is taken in place of the value. The least value of a
    /// signed integer type then ranks last, and is returned as it is, since its magnitude does not
    /// fit the type.
    bool abs = false;
};

namespace detail {

/// With more, the bins of a pass might not have 32-bit numbers.
inline constexpr std::size_t most_quantiles = std::size_t{1} << 20;

inline void check_quantiles(std::span<const double> q) {
    if (q.size() > most_quantiles) {
        fail("quantiles: q has ", q.size(), " entries, but may have at most ", most_quantiles);
    }
    for (std::size_t i = 0; i < q.size(); ++i) {
        if (!is_share(q[i])) {
            fail("quantiles: q[", i, "] is ", q[i], ", but must lie in [0, 1]");
        }
    }
}

/// Finds the quantiles `q`, of which there is at least one, in all shards together. `sampled` is
/// the shard, or null if it cannot be sampled.
template <class Ordinal>
std::vector<wanted_rank<Ordinal>> find_quantiles(const ordinal_input<Ordinal>& input,
                                                 const strided<Ordinal>* sampled,
                                                 std::span<const double> q, const shard_sum& sum) {
    std::array<std::uint64_t, 2> sums{input.size, sampled == nullptr ? 1U : 0U};
    sum(sums);
    const auto [total, shards_without_sample] = sums;
    if (total == 0) {
        fail("quantiles: x holds no values");
    }
    const std::uint64_t spacing = sample_spacing(total, q.size());
    std::vector<Ordinal> sample;
    std::uint64_t sample_size = 0;
    if (sampled != nullptr && shards_without_sample == 0 && total >= least_sampled) {
        sample = sample_of(*sampled, input.rule, spacing);
        sample_size = sample.size();
        sum({&sample_size, 1});
    }
    selection<Ordinal> among_all{input, total, sum};
    if (sample_size > 0) {
        guess_brackets<Ordinal>(among_all, input, sample, sample_size, spacing, q, sum);
    } else {
        among_all.look_everywhere(q.size(), {});
    }
    return among_all.run([q](std::size_t i, std::uint64_t n) { return quantile_rank(q[i], n); });
}

/// Does the same for a tensor of unsigned integers, which stand for all elements of their size.
template <class Backend, class Stored, class Ordinal>
std::vector<wanted_rank<Ordinal>> find_quantiles_of_bits(const Backend& exec,
                                                         const strided<Stored>& given,
                                                         const ordinal_rule<Ordinal>& rule,
                                                         std::span<const double> q,
                                                         const shard_sum& sum) {
    const aliasing_barrier barrier;
    const strided<Stored> x = given.in_memory_order();
    ordinal_input<Ordinal> input{
        rule, x.size(), most_quantile_passes(sizeof(Stored)),
        [&](const ordinal_pass<Ordinal>& pass) { count_ordinals(exec, x, pass); }};
    const strided<Ordinal>* sampled = nullptr;
    if constexpr (std::same_as<Stored, Ordinal>) {  // 32 or 64 bits, on the host
        sampled = &x;
        input.count_list = [&](std::span<const Ordinal> list, const ordinal_pass<Ordinal>& pass) {
            count_ordinals(exec, strided<Ordinal>{list.data(), list.size()}, pass);
        };
    }
    return in_standard_mode([&] { return find_quantiles(input, sampled, q, sum); });
}

/// Returns the quantiles of all shards together. `q` has been checked.
template <class Backend, class Stored>
std::vector<plain_t<Stored>> quantiles_of(const Backend& exec, const strided<Stored>& x,
                                          std::span<const double> q, bool abs,
                                          const shard_sum& sum) {
    using T = plain_t<Stored>;
    using bits = stored_on_t<Backend, unsigned_of_size<sizeof(T)>>;
    std::vector<T> values(q.size());
    if (!q.empty()) {
        const auto rule = ordinal_rule<ordinal_t<T>>::template of<T>(abs);
        for (const auto& found :
             find_quantiles_of_bits(exec, x.template as<bits>(), rule, q, sum)) {
            values[found.index] = rule.template value_of<T>(found.low);
        }
    }
    return values;
}

}  // namespace detail

/// Returns, for each of `q` in the order given, exactly the value of rank `max(1, ceil(q * n))`
/// among the `n` values of `x` that are not NaN. Infinities count, and -0 ranks below +0.
///
/// All quantiles share the passes over `x`: one for elements of up to 16 bits, at most three for 32
/// bits, and at most eight for 64. The memory needed does not grow with `x`, unless that is a lazy
/// expression, which is evaluated once. Throws `error` if a `q` is outside [0, 1], if there are
/// more than 2^20, or if there is any and `n` is 0.
template <backend Backend, numeric_tensor X>
[[nodiscard]] std::vector<element_t<X>> quantiles(const Backend& exec, const X& x,
                                                  std::span<const double> q,
                                                  const quantile_options& options = {}) {
    detail::check_side<Backend, X>();
    detail::in_standard_mode([&] { detail::check_quantiles(q); });
    const detail::stored_input<detail::stored_t<X>> input{x};
    return detail::quantiles_of(exec, input.memory, q, options.abs,
                                [](std::span<std::uint64_t> /*counts*/) {});
}

/// Does the same for a list in braces, such as `{0.5, 0.999}`.
template <backend Backend, numeric_tensor X>
[[nodiscard]] std::vector<element_t<X>> quantiles(const Backend& exec, const X& x,
                                                  std::initializer_list<double> q,
                                                  const quantile_options& options = {}) {
    return assay::quantiles(exec, x, std::span<const double>{q.begin(), q.size()}, options);
}

}  // namespace assay
