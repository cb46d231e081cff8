#pragma once

// How the device backend launches summaries, each of which reads its tensor once.
// backend/kernels.hpp has the contracts, and the folder summary/ has the code that runs on the
// device.

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include <assay/backend/device/summary/channels.hpp>
#include <assay/backend/device/summary/differences.hpp>
#include <assay/backend/device/summary/shares.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

template <class T>
value_range<T> find_value_range(const device& exec, const strided<on_device<T>>& x,
                                range_filter filter) {
    return sum_over_tensor<value_range<T>, range_share<T>>(exec, x, filter);
}

template <class T>
statistics<T> compute_statistics(const device& exec, const strided<on_device<T>>& x) {
    return sum_over_tensor<inspection<T>, inspection_share<T, false>>(exec, x, no_bad_values)
        .values;
}

template <class T>
std::uint64_t compute_digest(const device& exec, const strided<on_device<T>>& x,
                             std::uint64_t position) {
    return sum_over_tensor<std::uint64_t, digest_share<T>>(exec, x, position);
}

template <class T>
statistics_and_digest<T> compute_statistics_and_digest(const device& exec,
                                                       const strided<on_device<T>>& x) {
    const auto found = sum_over_tensor<inspection<T>, inspection_share<T, true>>(exec, x);
    return {found.values, found.digest};
}

template <real_element T>
bad_value find_bad_value(const device& exec, const strided<on_device<T>>& x,
                         const bad_value_rule& rule) {
    return sum_over_tensor<bad_value, bad_value_share<T>>(exec, x, rule);
}

template <real_element T>
std::optional<std::uint64_t> find_nonfinite(const device& exec, const strided<on_device<T>>& x) {
    const bad_value first = find_bad_value(exec, x, {});
    return first.kind == bad_kind::none ? std::nullopt : std::optional{first.position};
}

template <std::same_as<on_device<std::byte>> Byte>
differences compute_differences(const device& exec, const untyped<Byte>& expected,
                                const untyped<Byte>& got) {
    const uploaded_axes expected_axes{exec, expected.layout};
    const uploaded_axes got_axes{exec, got.layout};
    return sum_of_shares<differences>(
        exec, got.size(),
        differences_share{{expected.type, expected.layout.data(), expected_axes.get()},
                          {got.type, got.layout.data(), got_axes.get()}});
}

template <class T>
std::vector<value_range<T>> find_value_range_per_channel(const device& exec,
                                                         const channels<on_device<T>>& x,
                                                         range_filter filter) {
    return sum_per_channel<value_range<T>, range_share<T>>(exec, x, filter);
}

template <class T>
std::vector<statistics<T>> compute_statistics_per_channel(const device& exec,
                                                          const channels<on_device<T>>& x) {
    return sum_per_channel<statistics<T>, statistics_share<T>>(exec, x);
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
