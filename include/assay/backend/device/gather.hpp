#pragma once

// How the device backend launches gathers. backend/kernels.hpp has the contracts, and the folder
// gather/ has the code that runs on the device.

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/gather/dense.hpp>
#include <assay/backend/device/gather/flat.hpp>
#include <assay/backend/device/gather/ranges.hpp>
#include <assay/backend/device/gather/sorted.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class Index>
range_validation validate_ranges(const device& exec, const device_ranges<Index>& ranges,
                                 std::int64_t data_size) {
    check_gpu_of(exec, count_of(ranges) > 0 ? ranges.data : nullptr);
    return sum_of_shares(exec, count_of(ranges), validation_share<Index>{{}, ranges, data_size});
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
    check_gpu_of(exec, offsets.data);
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
    check_gpu_of(exec, lengths.data);
    const auto starts = sums_before(exec, count, [&](on_device<std::uint64_t>* terms) {
        for_each_item(exec, count, copy_length<Index>{lengths, terms});
    });
    return sum_of_items<bad_range>(exec, count, write_end_to_end<Index>{starts.data(), ranges});
}

template <class Index, class Length>
void gather_flat(const device& exec,
                 const flat_plan<on_device<Index>, array_view<on_device<Length>, 1>>& plan) {
    if (plan.ranges.extent(0) == 0) {
        return;
    }
    check_gpu_of(exec, plan.data.data, plan.values.data, plan.lengths.data);
    const std::uint64_t examples = plan.ranges.extent(0);
    const device_buffer<std::uint64_t> ends{exec, examples};
    if (count_of(plan.ranges) == 0) {
        clear_bytes(exec.stream, ends.data(), examples * sizeof(std::uint64_t));
    } else {
        const device_buffer<std::uint64_t> starts = starts_of_tiles(exec, plan.ranges);
        const row_copier_setup copier{exec, plan.data, survey_of(plan.values)};
        copy_segments(exec, copier.get(),
                      flat_segments<Index>{{plan.ranges}, plan.values, starts.data(), ends.data()},
                      plan.total);
    }
    for_each_item(exec, examples, write_totals<Length>{plan.lengths, ends.data()});
}

template <class Index>
void gather_padded_rows(const device& exec, const padded_plan<on_device<Index>>& plan) {
    if (count_of(plan.ranges) > 0) {
        check_gpu_of(exec, plan.data.data, plan.values.data, plan.lengths.data);
        const std::uint64_t width = plan.values.extent(2);
        const row_copier_setup copier{exec, plan.data, survey_of(plan.values),
                                      width == 0 ? nullptr : plan.fill};
        copy_segments(exec, copier.get(), padded_segments<Index>{{plan.ranges}, plan},
                      count_of(plan.ranges) * width);
    }
}

template <class Index, class Keys>
void gather_dense(const device& exec, const dense_plan<on_device<Index>, Keys>& plan) {
    if (count_of(plan.ranges) == 0) {
        return;
    }
    workspace memory{exec};
    check_gpu_of(exec, plan.data.data);
    if constexpr (!std::same_as<Keys, no_keys>) {
        check_gpu_of(exec, plan.keys.data);
    }
    const dense_layout layout{plan};
    const auto features = upload<placed_feature>(exec, layout.features);
    const row_copier_setup copier{exec, plan.data, layout.outputs};
    if (plan.data.row_size > 0) {
        if (layout.width > 0) {
            copy_segments(exec, copier.get(),
                          dense_segments<Index, Keys>{
                              {plan.ranges}, plan.keys, features.data(), layout.width},
                          plan.ranges.extent(0) * layout.width);
        }
        if constexpr (!std::same_as<Keys, no_keys>) {
            sort_segments(exec, copier.get(), plan, layout, features.data());
        }
    }
    const auto faults =
        queue_sums(exec, memory, {plan.ranges.extent(0), plan.features.size(), true},
                   fault_share<Index>{{}, plan.ranges, features.data()});
    memory.wait();
    for (std::size_t f = 0; f < faults.size(); ++f) {
        plan.features[f].empty += faults[f].empty;
        plan.features[f].mismatched += faults[f].mismatched;
    }
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
