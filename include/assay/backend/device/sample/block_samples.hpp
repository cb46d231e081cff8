#pragma once

// Draws all samples of one Philox block together. A branch for each sample would keep a GPU from
// overlapping their arithmetic, so the rare cases are tested for once.

#include <array>
#include <concepts>
#include <cstddef>

#include <assay/backend/device/target.hpp>
#include <assay/rules/sample/normal_draws.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class Draw>
using block_samples =
    std::array<typename Draw::value_type, samples_per_block<typename Draw::bits_type>>;

/// Returns `draw(stream, block, i)` for each sample `i` of the block.
template <class Draw>
ASSAY_DEVICE block_samples<Draw> samples_of(const Draw& draw, const philox& stream,
                                            const philox_block& block) {
    block_samples<Draw> samples;  // NOLINT(*-member-init): filled next
    ASSAY_UNROLL
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = draw(stream, block, i);
    }
    return samples;
}

template <std::floating_point T>
ASSAY_DEVICE block_samples<normal_draw<T>> samples_of(const normal_draw<T>& draw,
                                                      const philox& /*stream*/,
                                                      const philox_block& block) {
    using bits = typename normal_draw<T>::bits_type;
    constexpr T tail_from = normal_coefficients<T>::tail_from;
    block_samples<normal_draw<T>> q{};
    block_samples<normal_draw<T>> w{};
    block_samples<normal_draw<T>> found{};
    bool is_central = true;
    ASSAY_UNROLL
    for (std::size_t i = 0; i < q.size(); ++i) {
        q[i] = draw.probability_of(bits_at<bits>(block, i));
        w[i] = quantile_variable(q[i]);
        found[i] = centre_ratio(w[i]);
        is_central = is_central && w[i] < tail_from;
    }
    if (!is_central) [[unlikely]] {
        ASSAY_UNROLL
        for (std::size_t i = 0; i < q.size(); ++i) {
            found[i] = w[i] < tail_from ? found[i] : tail_ratio(w[i]);
        }
    }
    ASSAY_UNROLL
    for (std::size_t i = 0; i < q.size(); ++i) {
        found[i] = draw.sample_at(bits_at<bits>(block, i), quantile_of_ratio(found[i], q[i]));
    }
    return found;
}

template <half_element T, class Wide>
ASSAY_DEVICE block_samples<half_normal_draw<T, Wide>> samples_of(
    const half_normal_draw<T, Wide>& draw, const philox& stream, const philox_block& block) {
    const block_samples<Wide> wide = samples_of(draw.wide, stream, block);
    block_samples<half_normal_draw<T, Wide>> samples;  // NOLINT(*-member-init): filled next
    ASSAY_UNROLL
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = narrowed<T>(wide[i]);
    }
    return samples;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
