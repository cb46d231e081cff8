#pragma once

// How the simd backend splits a fill among threads. backend/kernels.hpp has the contract, and the
// folder sample/ has the vector loops.

#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/sample/permutation.hpp>
#include <assay/backend/simd/sample/writer.hpp>
#include <assay/backend/simd/threads.hpp>

namespace assay::detail::inline ASSAY_TARGET {

template <class T, class Draw>
void fill_samples(simd exec, const strided_output<T>& out, std::uint64_t first,
                  const fill_plan<Draw>& plan) {
    const std::uint64_t size = out.layout.size();
    const std::size_t parts = count_parts(exec, size);
    if (size == 0) {
        return;
    }
    for_each_part(parts, size, [&](std::size_t, interval part) {
        sample_writer<Draw> writer{plan.stream, plan.draw};
        for_each_stretch(out, part, first, plan.positions,
                         [&](const stretch<T>& to) { writer.write(to); });
        writer.flush();
        if (plan.diagonal.count > 0) {
            for_each_stretch(out, part, first, plan.positions,
                             [&](const stretch<T>& to) { write_diagonal(to, plan.diagonal); });
        }
    });
}

template <class T>
void fill_samples(simd exec, const strided_output<T>& out, std::uint64_t first,
                  const permutation_plan<T>& plan) {
    const std::uint64_t size = out.layout.size();
    const std::size_t parts = count_parts(exec, size);
    if (size == 0) {
        return;
    }
    position_map positions;
    positions.offset = plan.offset;
    for_each_part(parts, size, [&](std::size_t, interval part) {
        permutation_lanes writer{plan.rule};
        for_each_stretch(out, part, first, positions,
                         [&](const stretch<T>& to) { writer.write(to); });
    });
}

}  // namespace assay::detail::inline ASSAY_TARGET
