#pragma once

// The sampling kernel as a plain loop. backend/kernels.hpp has its contract.

#include <cstdint>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/cursor.hpp>
#include <assay/core/writable.hpp>

namespace assay::detail {

template <class T, class Plan>
void fill_samples(scalar /*exec*/, const strided_output<T>& out, std::uint64_t first,
                  const Plan& plan) {
    cursor at{out.layout, 0};
    for (std::uint64_t i = 0; i < out.layout.size(); ++i, at.advance(1)) {
        out.data[at.offset()] = plan.value_at(first + i);
    }
}

}  // namespace assay::detail
