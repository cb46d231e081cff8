#pragma once

// Copies and fills rows of any layout in host memory. Every bit is kept, even of a signalling NaN
// or a struct's padding, and no byte outside the rows is touched.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/core/cursor.hpp>
#include <assay/rules/gather/rows.hpp>

namespace assay::detail {

/// Copies a number of bytes that is known at compile time.
template <std::size_t bytes>
struct fixed_copier {
    static constexpr std::size_t fixed_size = bytes;

    void operator()(std::byte* to, const std::byte* from) const { std::memcpy(to, from, bytes); }
};

/// Copies `size` bytes, from `half` to twice that, as two pieces that may overlap.
template <std::size_t half>
struct ends_copier {
    std::size_t size;

    void operator()(std::byte* to, const std::byte* from) const {
        std::memcpy(to, from, half);
        std::memcpy(to + (size - half), from + (size - half), half);
    }
};

struct long_copier {
    std::size_t size;

    void operator()(std::byte* to, const std::byte* from) const { std::memcpy(to, from, size); }
};

/// Calls `work(copy)`, where `copy(to, from)` copies `size` bytes, at least one. A loop in `work`
/// then makes no call for each small copy.
template <class Work>
void with_copier(std::size_t size, const Work& work) {
    switch (size) {
        case 1: return work(fixed_copier<1>{});
        case 2: return work(fixed_copier<2>{});
        case 3: return work(fixed_copier<3>{});
        case 4: return work(fixed_copier<4>{});
        case 8: return work(fixed_copier<8>{});
        default: break;
    }
    if (size < 8) {
        work(ends_copier<4>{size});
    } else if (size <= 16) {
        work(ends_copier<8>{size});
    } else if (size <= 32) {
        work(ends_copier<16>{size});
    } else if (size <= 64) {
        work(ends_copier<32>{size});
    } else {
        work(long_copier{size});
    }
}

/// Copies `size` bytes to each place of `to`, from places that are `from_stride` bytes apart. If
/// `from` is null, it writes zeros.
template <class Byte>
[[gnu::noinline]] void copy_strided(const array_view<Byte, 1> to, const Byte* from,
                                    std::int64_t from_stride, std::size_t size) {
    static constexpr std::array<Byte, 64> zeros{};
    if (from == nullptr && size > zeros.size()) {
        for (std::int64_t i = 0; i < to.shape[0]; ++i) {
            std::memset(&to(i), 0, size);
        }
        return;
    }
    const Byte* const first = from == nullptr ? zeros.data() : from;
    with_copier(size, [=](auto copy) {
        for (std::int64_t i = 0; i < to.shape[0]; ++i) {
            copy(&to(i), first + i * from_stride);
        }
    });
}

/// Copies one row, as lines of elements that are evenly spaced in both layouts.
template <class Byte>
void copy_lines(Byte* to, const row_layout& to_layout, const Byte* from,
                const row_layout& from_layout, std::size_t element_size) {
    const auto size = static_cast<std::int64_t>(element_size);
    const std::int64_t to_stride = to_layout[to_layout.rank() - 1].stride * size;
    const std::int64_t from_stride = from_layout[from_layout.rank() - 1].stride * size;
    cursor<Byte> target{to_layout, 0};
    cursor<Byte> source{from_layout, 0};
    for (std::uint64_t left = to_layout.size(); left > 0;) {
        const std::size_t count = std::min(target.left_in_row(), source.left_in_row());
        copy_strided<Byte>(
            {to + target.offset() * size, {static_cast<std::int64_t>(count)}, {to_stride}},
            from + source.offset() * size, from_stride, element_size);
        target.advance(count);
        source.advance(count);
        left -= count;
    }
}

/// Fills a segment with as many rows of the data, from row `start` on.
template <class Byte>
void copy_rows(const row_segment<Byte>& to, const data_rows<Byte>& data, std::int64_t start) {
    if (to.shape[0] == 0 || data.row_size == 0) {
        return;
    }
    if (to.layout == nullptr && data.layout == nullptr) {
        copy_strided<Byte>(to, &data(start), data.strides[0], data.row_size);
        return;
    }
    const row_layout contiguous{nullptr, data.row_size / data.element_size};
    for (std::int64_t i = 0; i < to.shape[0]; ++i) {
        copy_lines(&to(i), to.layout == nullptr ? contiguous : *to.layout, &data(start + i),
                   data.layout == nullptr ? contiguous : *data.layout, data.element_size);
    }
}

/// Copies row `source_of(i)` of the data to each row `i` of a segment. The rows have bytes.
template <class Byte, class SourceOf>
void copy_rows_in_order(const row_segment<Byte>& to, const data_rows<Byte>& data,
                        const SourceOf& source_of) {
    if (to.layout != nullptr || data.layout != nullptr) {
        for (std::int64_t i = 0; i < to.shape[0]; ++i) {
            copy_rows(rows_from(to, i, 1), data, source_of(i));
        }
        return;
    }
    with_copier(data.row_size, [&](auto copy) {
        // Copies of these stay in registers, whatever `copy` writes.
        const row_segment<Byte> target = to;
        const data_rows<Byte> source = data;
        const SourceOf index_of = source_of;
        for (std::int64_t i = 0; i < target.shape[0]; ++i) {
            copy(&target(i), &source(index_of(i)));
        }
    });
}

/// Sets every element of a segment to the one at `fill`, or to zero bytes if that is null.
template <class Byte>
void fill_rows(const row_segment<Byte>& to, const data_rows<Byte>& data,
               const std::byte* fill = nullptr) {
    if (to.shape[0] == 0 || data.row_size == 0) {
        return;
    }
    if (fill == nullptr && to.is_packed(data.row_size)) {
        std::memset(to.data, 0, to.extent(0) * data.row_size);
    } else if (to.layout == nullptr && (fill == nullptr || data.row_size == data.element_size)) {
        copy_strided<Byte>(to, fill, 0, data.row_size);
    } else {
        const std::array<std::uint64_t, 1> elements{data.row_size / data.element_size};
        const row_layout contiguous{nullptr, elements[0]};
        const row_layout repeated{nullptr, elements, std::array<int, 1>{0}};
        for (std::int64_t i = 0; i < to.shape[0]; ++i) {
            copy_lines(&to(i), to.layout == nullptr ? contiguous : *to.layout, fill, repeated,
                       data.element_size);
        }
    }
}

}  // namespace assay::detail
