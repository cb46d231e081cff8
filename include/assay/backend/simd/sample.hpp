#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/sample_writer.hpp>
#include <assay/backend/simd/threads.hpp>
#include <assay/core/cursor.hpp>
#include <assay/core/output.hpp>
#include <assay/rules/fill_plan.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Cuts a part of `out` wherever a row of its memory or a stretch of its positions ends.
template <class T, class Visit>
void for_each_stretch(const output<T>& out, interval part, std::uint64_t first,
                      const position_map& positions, Visit visit) {
    const std::int64_t stride = out.layout[out.layout.rank() - 1].stride;
    const std::uint64_t length = positions.stretch_length;
    std::uint64_t number = (first + part.begin) / length;
    std::uint64_t within = (first + part.begin) % length;
    cursor at{out.layout, part.begin};
    for (std::uint64_t left = part.size(); left > 0;) {
        const auto size = std::min<std::uint64_t>({left, at.left_in_row(), length - within});
        visit(
            stretch<T>{out.data + at.offset(), stride, positions.start_of(number) + within, size});
        at.advance(size);
        left -= size;
        within += size;
        if (within == length) {
            within = 0;
            ++number;
        }
    }
}

template <class T>
void write_diagonal(const stretch<T>& to, const diagonal_rule<T>& diagonal) {
    const std::uint64_t past = to.position % diagonal.period;
    std::uint64_t k = to.position / diagonal.period + (past > 0 ? 1 : 0);
    std::uint64_t i = past > 0 ? diagonal.period - past : 0;
    for (; i < to.size && k < diagonal.count; i += diagonal.period, ++k) {
        to[i] = diagonal.value;
    }
}

template <class T, class Draw>
void fill_samples(simd exec, const output<T>& out, std::uint64_t first,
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

}  // namespace assay::detail::inline ASSAY_TARGET
