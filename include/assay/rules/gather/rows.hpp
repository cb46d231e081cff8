#pragma once

// A gather copies rows. A row is all that `data` has at one index of its first axis, which for 1-D
// data is one element. Kernels see a row as bytes, so the same code serves every type and shape.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <assay/core/array_view.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>

namespace assay::detail {

/// The type of a byte that is on the same side, host or device, as the stored type T.
template <class T>
using byte_beside =
    std::conditional_t<std::same_as<T, plain_t<T>>, std::byte, on_device<std::byte>>;

/// Where the elements of a row lie, counted in elements from its first. It is in host memory, and
/// its `data()` is null.
using row_layout = strided<std::byte>;

/// An array of rows. Indexing gives the first byte of a row, and the strides count bytes.
template <class Byte, std::size_t rank>
struct row_array : array_view<Byte, rank> {
    /// This is null if the elements of each row are contiguous and in order, as they usually are.
    const row_layout* layout = nullptr;

    /// Whether the rows along the last axis, which have `row_size` bytes each, lie end to end.
    [[nodiscard]] bool is_packed(std::size_t row_size) const {
        return layout == nullptr && this->strides[rank - 1] == static_cast<std::int64_t>(row_size);
    }
};

/// Some consecutive rows of an output. A range's segment is the place for its rows and any fill.
template <class Byte>
using row_segment = row_array<Byte, 1>;

/// Returns `count` rows of a segment, from row `first` on.
template <class Byte>
row_segment<Byte> rows_from(const row_segment<Byte>& all, std::int64_t first, std::int64_t count) {
    return {{count == 0 ? nullptr : all.address_of(first), {count}, all.strides}, all.layout};
}

/// The data of a gather. The rows of every output have the same sizes as its own.
template <class Byte>
struct data_rows : row_array<const Byte, 1> {
    /// The bytes in a row. If that is 0, all strides of the data and of its outputs are 0 too.
    std::size_t row_size = 0;
    std::size_t element_size = 1;

    [[nodiscard]] bool is_packed() const { return row_array<const Byte, 1>::is_packed(row_size); }
};

}  // namespace assay::detail
