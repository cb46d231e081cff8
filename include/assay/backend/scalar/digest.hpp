#pragma once

#include <cstdint>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/digest_mix.hpp>

namespace assay::detail {

template <class T>
std::uint64_t digest_of(scalar /*exec*/, const strided<T>& x, std::uint64_t position) {
    std::uint64_t sum = 0;
    for_each_element(x, [&](const T& value) { sum += digest_term(value, position++); });
    return sum;
}

}  // namespace assay::detail
