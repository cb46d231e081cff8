#pragma once

// How a gather turns its data and its outputs into the arrays of rows that kernels take.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <assay/gather/array_arguments.hpp>
#include <assay/rules/gather/rows.hpp>

namespace assay::detail {

/// Returns the extents of `x` after its first `leading` axes, which it must have.
template <tensor X>
extents row_shape_of(const X& x, std::size_t leading) {
    const auto& shape = traits_t<X>::shape(x);
    extents rest;
    for (std::size_t axis = leading; axis < shape.size(); ++axis) {
        rest.push_back(shape[axis]);
    }
    return rest;
}

/// Returns the shape of an array of rows: the `leading` extents, and then those of a row.
inline extents followed_by(extents leading, const extents& row_shape) {
    for (const std::int64_t extent : row_shape) {
        leading.push_back(extent);
    }
    return leading;
}

/// Returns the layout of a row of `x`, or nothing if its elements are contiguous and in order. The
/// first `leading` axes of `x` count its rows.
template <tensor X>
std::optional<row_layout> scattered_layout_of(const X& x, std::size_t leading) {
    if constexpr (has_strides<X>) {
        if (traits_t<X>::shape(x).size() > leading && size_of(x) > 0) {
            const extents shape = shape_of(x);
            const extents strides = strides_of(x, shape);
            row_layout layout{nullptr, std::span{shape.begin() + leading, shape.end()},
                              std::span{strides.begin() + leading, strides.end()}};
            if (!layout.is_contiguous()) {
                return layout;
            }
        }
    }
    return std::nullopt;
}

/// Returns the first `rank` axes of `x` as an array of rows that have `row_size` bytes each. Its
/// first element is at `data`, which for a lazy tensor must be a row-major copy.
template <std::size_t rank, class Byte, tensor X>
row_array<Byte, rank> rows_at(Byte* data, const X& x, std::size_t row_size,
                              const row_layout* layout) {
    row_array<Byte, rank> rows{{.data = data}, layout};
    const auto& shape = traits_t<X>::shape(x);
    std::uint64_t packed = row_size;
    for (std::size_t axis = rank; axis-- > 0;) {
        rows.shape[axis] = static_cast<std::int64_t>(shape[axis]);
        std::uint64_t stride = packed;
        packed *= rows.extent(axis);
        if constexpr (has_strides<X>) {
            if (rows.shape[axis] > 1 && row_size > 0) {
                stride = static_cast<std::uint64_t>(traits_t<X>::strides(x)[axis]) *
                         sizeof(element_t<X>);
            }
        }
        rows.strides[axis] = static_cast<std::int64_t>(stride);
    }
    return rows;
}

template <class T>
byte_beside<T>* first_byte_of(T* element) {
    return static_cast<byte_beside<T>*>(static_cast<void*>(element));
}

/// The data of a gather. Its rows are in the caller's memory or, for a lazy tensor, in a copy that
/// this object holds.
template <class T>
class row_input {
public:
    /// Throws `error` if `x` has no axes, or if the size of a row overflows.
    template <tensor X>
    row_input(const X& x, std::string_view call)
        : source_{x}, row_shape_{row_shape_of(x, 1)}, layout_{scattered_layout_of(x, 1)} {
        if (traits_t<X>::shape(x).size() == 0) {
            fail(call, ": data has the shape (), but must have at least one axis");
        }
        const std::size_t row_size = size_of_result<T>(row_shape_) * sizeof(T);
        const auto* const first =
            static_cast<const byte_beside<T>*>(static_cast<const void*>(source_.memory.data()));
        rows_ = {rows_at<1>(first, x, row_size, layout_ ? &*layout_ : nullptr), row_size,
                 sizeof(T)};
    }

    row_input(const row_input&) = delete;
    row_input& operator=(const row_input&) = delete;
    ~row_input() = default;

    const data_rows<byte_beside<T>>& operator*() const { return rows_; }
    const data_rows<byte_beside<T>>* operator->() const { return &rows_; }
    [[nodiscard]] const extents& row_shape() const { return row_shape_; }
    [[nodiscard]] address_range memory() const { return source_.memory; }

    /// Returns what messages call a row.
    [[nodiscard]] std::string_view noun() const { return row_shape_.size() == 0 ? "value" : "row"; }

private:
    stored_input<T> source_;
    extents row_shape_;
    std::optional<row_layout> layout_;
    data_rows<byte_beside<T>> rows_;
};

/// An output of a gather, whose first `rank` axes count its rows. Its shape has been checked.
template <class T, std::size_t rank>
class row_output {
public:
    /// Throws `error` if the elements of `x` could overlap.
    template <writable_memory X>
    row_output(X& x, std::string_view name, std::size_t row_size)
        : elements_{x, name},
          layout_{scattered_layout_of(x, rank)},
          rows_{rows_at<rank>(first_byte_of(elements_.data), x, row_size,
                              layout_ ? &*layout_ : nullptr)} {}

    row_output(const row_output&) = delete;
    row_output& operator=(const row_output&) = delete;
    ~row_output() = default;

    const row_array<byte_beside<T>, rank>& operator*() const { return rows_; }
    const row_array<byte_beside<T>, rank>* operator->() const { return &rows_; }
    [[nodiscard]] address_range memory() const { return elements_.layout; }

private:
    strided_output<T> elements_;
    std::optional<row_layout> layout_;
    row_array<byte_beside<T>, rank> rows_;
};

}  // namespace assay::detail
