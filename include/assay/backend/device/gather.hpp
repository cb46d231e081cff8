#pragma once

// How the device backend launches gathers. backend/kernels.hpp has the contracts, and the folder
// gather/ has the code that runs on the device.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/backend/device/gather/dense.hpp>
#include <assay/backend/device/gather/flat.hpp>
#include <assay/backend/device/gather/ranges.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class Index>
range_validation validate_ranges(const device& exec, const device_ranges<Index>& ranges,
                                 std::int64_t data_size) {
    check_gpu_of(count_of(ranges) > 0 ? ranges.data : nullptr);
    return sum_of_items<range_validation>(exec, count_of(ranges),
                                          validation_term<Index>{ranges, data_size});
}

template <class Index>
long_example find_long_example(const device& exec, const device_ranges<Index>& ranges,
                               std::uint64_t limit) {
    return sum_of_items<long_example>(exec, ranges.extent(0),
                                      long_example_term<Index>{ranges, limit});
}

template <class Index>
bad_range find_mismatch(const device& exec, const device_ranges<Index>& ranges,
                        std::uint64_t feature, std::int64_t length) {
    return sum_of_items<bad_range>(exec, ranges.extent(0),
                                   mismatch_term<Index>{ranges, feature, length});
}

template <class Index>
bad_range ranges_between(const device& exec, const array_view<const on_device<Index>, 1>& offsets,
                         on_device<Index>* ranges) {
    check_gpu_of(offsets.data);
    return sum_of_items<bad_range>(exec, offsets.extent(0) - 1,
                                   write_between<Index>{offsets, ranges});
}

template <class Index>
bad_range ranges_end_to_end(const device& exec,
                            const array_view<const on_device<Index>, 2>& lengths,
                            on_device<Index>* ranges) {
    const std::uint64_t count = lengths.extent(0) * lengths.extent(1);
    if (count == 0) {
        return {};
    }
    check_gpu_of(lengths.data);
    const auto starts = sums_before(exec, count, length_in_matrix<Index>{lengths});
    return sum_of_items<bad_range>(exec, count, write_end_to_end<Index>{starts.data(), ranges});
}

template <class T, class Index, class Length>
void gather_flat(const device& exec,
                 const flat_plan<on_device<T>, on_device<Index>, on_device<Length>>& plan) {
    if (plan.ranges.extent(0) == 0) {
        return;
    }
    check_gpu_of(plan.data.data, plan.values.data, plan.lengths.data);
    const std::uint64_t count = count_of(plan.ranges);
    const auto starts = sums_before(exec, count, length_of_range<Index>{plan.ranges});
    for_each_item(exec, plan.ranges.extent(0),
                  write_totals<Length>{plan.lengths, starts.data(), plan.ranges.extent(1)});
    if (plan.total > 0) {
        const auto groups = lane_groups::for_length(plan.total / count + 1, 5);
        const std::uint64_t tiles = (plan.total - 1) / tuning::elements_per_group + 1;
        for_each_item(
            exec, (count + tiles) << groups.bits,
            copy_flat<T, Index>{plan.data, plan.ranges, plan.values, starts.data(), count, groups});
    }
}

template <class T, class Index>
void gather_padded_rows(const device& exec,
                        const padded_plan<on_device<T>, on_device<Index>>& plan) {
    if (count_of(plan.ranges) > 0) {
        check_gpu_of(plan.data.data, plan.values.data, plan.lengths.data);
    }
    const auto groups = lane_groups::for_length(plan.values.extent(2), 20);
    for_each_item(exec, count_of(plan.ranges) << groups.bits, copy_padded<T, Index>{plan, groups});
}

template <class T, class Index, class Keys>
void gather_dense(const device& exec,
                  const dense_plan<on_device<T>, on_device<Index>, Keys>& plan) {
    if (count_of(plan.ranges) == 0) {
        return;
    }
    check_gpu_of(plan.data.data);
    if constexpr (!std::same_as<Keys, no_keys>) {
        check_gpu_of(plan.keys.data);
    }
    const std::uint64_t examples = plan.ranges.extent(0);
    std::vector<std::uint64_t> sums{0};
    for (std::size_t f = 0; f < plan.features.size(); ++f) {
        sums.push_back(sums.back() + static_cast<std::uint64_t>(plan.features[f].length));
        if constexpr (!std::same_as<Keys, no_keys>) {
            if (needs_sorting<Keys>(plan.features[f].length)) {
                sort_long_rows(exec, plan, f);
            }
        }
    }
    const device_buffer<std::uint64_t> columns{exec, std::span<const std::uint64_t>{sums}};
    const device_buffer<dense_feature> features{exec,
                                                std::span<const dense_feature>{plan.features}};
    for_each_item(exec, examples * sums.back(),
                  copy_dense<T, Index, Keys>{plan.data, plan.ranges, plan.keys, features.data(),
                                             columns.data(), sums.back()});
    const std::uint64_t slices = examples / tuning::least_per_worker + 1;
    for_each_item(exec, slices * plan.features.size(),
                  count_empty_and_mismatched<Index>{plan.ranges, features.data(), slices});
    features.read(exec, plan.features);
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
