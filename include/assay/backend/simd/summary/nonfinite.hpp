#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/vector/lanes.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Whether the run holds a NaN or an infinity. Their exponent fields are all ones, and only such a
/// field carries into the sign bit when 1 is added to it.
template <real_element T>
[[gnu::flatten]] bool has_nonfinite(std::span<const T> run) {
    using bits = batch<word_t<T>>;
    constexpr std::size_t group = 128 / sizeof(T);
    constexpr word_t<T> in_each = half_element<T> ? 0x10001 : 1;  // two values share a lane
    const bits exponent(float_layout<T>::infinity * in_each);
    const bits one((float_layout<T>::fraction + 1) * in_each);
    bits carries(0);
    const auto take = [&](const T* values) {
        bits found(0);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < group; i += sizeof(bits) / sizeof(T)) {
            found |= wrapping_sum(load<word_t<T>>(values + i) & exponent, one);
        }
        carries |= found;
    };
    // Reading some values twice does no harm, and is quicker than padding the last group.
    if (run.size() >= group) {
        take(run.last(group).data());
        run = run.first((run.size() - 1) / group * group);
    }
    for_each_group<group>(run, T{}, take);
    if constexpr (half_element<T>) {
        carries |= carries << 16;
    }
    return xsimd::any(as<std::int32_t>(carries) < words(0));
}

/// Lowers `earliest`, which all threads share, to the position of the first NaN or infinity in
/// `part`. It stops early once any thread has found one before the run that it is about to read.
template <real_element T>
void find_nonfinite_in_part(const strided<T>& x, interval part,
                            std::atomic<std::uint64_t>& earliest) {
    run_reader<T> reader{x, part, tuning::nonfinite_block};
    for (auto run = reader.next(); !run.empty() && reader.position() < earliest;
         run = reader.next()) {
        if (has_nonfinite(run)) {
            const std::uint64_t position = reader.position() + count_leading_finite(run);
            std::uint64_t known = earliest;
            while (position < known && !earliest.compare_exchange_weak(known, position)) {
            }
        }
    }
}

}  // namespace assay::detail::inline ASSAY_TARGET
