#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/core/per_axis.hpp>
#include <assay/core/strided.hpp>

namespace assay::detail {

/// Points at one element of a strided tensor, and moves through it in row-major order. A row is a
/// line of elements along the innermost axis. The `strided` must outlive the cursor.
template <class T>
class cursor {
public:
    // NOLINTNEXTLINE(*-member-init): only the coordinates within the rank are used
    cursor(const strided<T>& x, std::uint64_t index) : x_{x} {
        auto rest = static_cast<std::int64_t>(index);
        for (std::size_t i = x.rank(); i-- > 0;) {
            coordinates_[i] = 0;
            if (rest > 0) {
                coordinates_[i] = rest % x[i].extent;
                offset_ += coordinates_[i] * x[i].stride;
                rest /= x[i].extent;
            }
        }
    }

    /// Returns the current element's distance from the tensor's `data()`, in elements.
    [[nodiscard]] std::int64_t offset() const { return offset_; }

    [[nodiscard]] std::size_t left_in_row() const {
        const std::size_t inner = x_.rank() - 1;
        return static_cast<std::size_t>(x_[inner].extent - coordinates_[inner]);
    }

    /// Moves forward by `count` elements, which must be at most `left_in_row()`.
    void advance(std::size_t count) {
        auto carry = static_cast<std::int64_t>(count);
        for (std::size_t i = x_.rank(); i-- > 0; carry = 1) {
            if (coordinates_[i] + carry < x_[i].extent) {
                coordinates_[i] += carry;
                offset_ += carry * x_[i].stride;
                return;
            }
            offset_ -= coordinates_[i] * x_[i].stride;
            coordinates_[i] = 0;
        }
    }

private:
    const strided<T>& x_;
    std::int64_t offset_ = 0;
    std::array<std::int64_t, max_rank> coordinates_;
};

}  // namespace assay::detail
