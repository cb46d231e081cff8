#pragma once

#include <cstdint>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/digest_mix.hpp>

namespace assay::detail {

template <class T>
std::uint64_t digest_of(scalar /*exec*/, const strided<T>& x, std::uint64_t position) {
    digest_sum sum;
    for_each_element(x, [&](const T& value) { sum.add(value, position++); });
    return sum.total();
}

}  // namespace assay::detail
