#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace assay {

inline constexpr std::size_t max_rank = 32;

namespace detail {

/// Up to `max_rank` values. Only those in use are written or copied: clearing all of them would
/// cost a small call more than its work does.
// NOLINTBEGIN(*-member-init, *-use-equals-default)
template <class T>
class per_axis {
public:
    per_axis() {}
    per_axis(const per_axis& other) { *this = other; }

    // NOLINTNEXTLINE(*-self-assignment): harmless here
    per_axis& operator=(const per_axis& other) {
        size_ = other.size_;
        for (std::size_t i = 0; i < size_; ++i) {
            values_[i] = other.values_[i];
        }
        return *this;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const T* begin() const { return values_.data(); }
    [[nodiscard]] const T* end() const { return values_.data() + size_; }
    const T& operator[](std::size_t axis) const { return values_[axis]; }
    T& operator[](std::size_t axis) { return values_[axis]; }

    /// There must be room.
    void push_back(const T& value) { values_[size_++] = value; }

    friend bool operator==(const per_axis& a, const per_axis& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    std::size_t size_ = 0;
    std::array<T, max_rank> values_;
};
// NOLINTEND(*-member-init, *-use-equals-default)

}  // namespace detail
}  // namespace assay
