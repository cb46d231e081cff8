#pragma once

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/exact_value.hpp>
#include <assay/rules/value_range.hpp>

namespace assay::detail {

template <class T>
value_range<T> find_range(scalar /*exec*/, const strided<T>& x, range_filter filter) {
    value_range<T> range;
    for_each_element(x, [&](const T& value) { range.add(value, filter); });
    return range;
}

}  // namespace assay::detail
