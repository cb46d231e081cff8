#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

#include <assay/backend/scalar/tag.hpp>
#include <assay/rules/ranges.hpp>

namespace assay::detail {

template <class T, class Index, class Length>
void gather_flat(scalar /*exec*/, const flat_plan<T, Index, Length>& plan) {
    std::int64_t written = 0;
    for (std::uint64_t example = 0; example < plan.ranges.extent(0); ++example) {
        const std::int64_t before = written;
        for (std::uint64_t feature = 0; feature < plan.ranges.extent(1); ++feature) {
            const range from = range_at(plan.ranges, example, feature);
            for (std::int64_t i = 0; i < from.length; ++i) {
                copy_bits(plan.values(written++), plan.data(from.start + i));
            }
        }
        plan.lengths(example) = static_cast<Length>(written - before);
    }
}

template <class T, class Index>
void gather_padded_rows(scalar /*exec*/, const padded_plan<T, Index>& plan) {
    for (std::uint64_t example = 0; example < plan.ranges.extent(0); ++example) {
        for (std::uint64_t feature = 0; feature < plan.ranges.extent(1); ++feature) {
            const range given = range_at(plan.ranges, example, feature);
            const range from = plan.kept(given);
            for (std::int64_t i = 0; i < plan.values.shape[2]; ++i) {
                copy_bits(plan.values(example, feature, i),
                          i < from.length ? plan.data(from.start + i) : plan.fill);
            }
            plan.lengths(example, feature) = static_cast<Index>(given.length);
        }
    }
}

template <class T, class Index, class Keys>
void copy_row(const dense_plan<T, Index, Keys>& plan, range from, const grid<T, 1>& row) {
    if constexpr (std::same_as<Keys, no_keys>) {
        for (std::int64_t i = 0; i < from.length; ++i) {
            copy_bits(row(i), plan.data(from.start + i));
        }
    } else {
        std::vector<keyed_place>& order = *plan.scratch;
        order.clear();
        for (std::int64_t i = 0; i < from.length; ++i) {
            order.push_back({signed_key(plan.keys(from.start + i)), i});
        }
        std::sort(order.begin(), order.end(), [](const keyed_place& a, const keyed_place& b) {
            return a.key != b.key ? a.key < b.key : a.place < b.place;
        });
        for (std::size_t i = 0; i < order.size(); ++i) {
            copy_bits(row(i), plan.data(from.start + order[i].place));
        }
    }
}

template <class T, class Index, class Keys>
void gather_dense(scalar /*exec*/, const dense_plan<T, Index, Keys>& plan) {
    for (std::uint64_t example = 0; example < plan.ranges.extent(0); ++example) {
        for (std::size_t f = 0; f < plan.features.size(); ++f) {
            dense_feature& feature = plan.features[f];
            const range from = range_at(plan.ranges, example, f);
            if (from.length == feature.length) {
                copy_row(plan, from, feature.row<T>(example));
            } else {
                ++(from.length == 0 ? feature.empty : feature.mismatched);
                clear_row(feature.row<T>(example));
            }
        }
    }
}

}  // namespace assay::detail
