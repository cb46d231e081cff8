#pragma once

#include <cstdint>

#include <assay/core/host_device.hpp>
#include <assay/rules/summary/bad_values.hpp>
#include <assay/rules/summary/statistics.hpp>

namespace assay::detail {

/// All that a monitor may want to know of part of a tensor. A kernel fills in only what it was
/// asked for. Parts are merged with `+=`.
template <element T>
struct inspection {
    statistics<T> values;
    std::uint64_t digest = 0;
    bad_value first_bad;

    ASSAY_HOST_DEVICE inspection& operator+=(const inspection& other) {
        values += other.values;
        digest += other.digest;
        first_bad += other.first_bad;
        return *this;
    }
};

}  // namespace assay::detail
