#pragma once

// Owns a table of exact sums (see rules/histogram/cell_table.hpp), keeps its limbs from
// overflowing, and rounds its sums.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <assay/rules/histogram/cell_table.hpp>
#include <assay/rules/histogram/wide_float.hpp>

namespace assay::detail {

/// The exact sum of each cell. If a member throws, the sums keep their values.
class exact_sums {
public:
    /// The most weights that can be added after one `make_room`.
    static constexpr std::uint64_t most_at_once = std::uint64_t{1} << 23;
    /// No sum of 2^64 doubles, or of their squares, reaches beyond these planes.
    static constexpr plane_range all_planes{-135, 134};

    explicit exact_sums(std::size_t cells = 0) : cells_{cells} {}

    [[nodiscard]] std::size_t cells() const { return cells_; }
    [[nodiscard]] plane_range planes() const { return planes_; }
    [[nodiscard]] bool has_nonfinite() const { return has_nonfinite_; }
    /// Returns all planes, end to end.
    [[nodiscard]] std::span<const std::uint64_t> limbs() const { return limbs_; }

    /// Returns the table, to which the caller may add `count` weights with these properties.
    cell_table make_room(std::uint64_t count, plane_range planes, bool has_nonfinite) {
        if (load_ + count > most_load) {
            carry();
        }
        *this = std::move(*this).widened(planes, has_nonfinite);
        load_ += count;
        return {limbs_.data(), cells_, planes_, has_nonfinite_};
    }

    /// Makes sure that `add(more)` will not fail. `more` must be `normalised`.
    void reserve_for(const exact_sums& more) { make_room(1, more.planes_, more.has_nonfinite_); }

    void add(const exact_sums& more) {
        for (std::size_t i = 0; i < more.planes_.size(); ++i) {
            add_plane(more.limbs_.data() + i * cells_, index_of(more.planes_.first) + i);
        }
        if (more.has_nonfinite_) {
            add_plane(more.limbs_.data() + more.planes_.size() * cells_, planes_.size());
        }
    }

    /// Returns the one form of these sums in which each limb is from -2^15 to 2^15 - 1, and the
    /// first and the last plane are not all zero. A cell that is not finite has no finite part.
    [[nodiscard]] exact_sums normalised() const {
        const plane_range before = used_planes();
        exact_sums all = with_planes({before.first, before.end + 4}, has_nonfinite_);
        all.move_carries();
        for (std::size_t i = 0; has_nonfinite_ && i < all.planes_.size() * cells_; ++i) {
            all.limbs_[i] = infinities(i % cells_) == 0 ? all.limbs_[i] : 0;
        }
        exact_sums trimmed =
            all.with_planes(all.used_planes(), has_nonfinite_ && !all.is_zero(all.planes_.size()));
        trimmed.load_ = 1;
        return trimmed;
    }

    /// Returns `cells` sums of groups of these. `for_each_move(move)` must call `move(from, to)` to
    /// add the cell `from` to the group `to`, at most 2^29 + 1 times for a group.
    template <class Moves>
    [[nodiscard]] exact_sums regrouped(std::size_t cells, const Moves& for_each_move) const {
        exact_sums sums{cells};
        if (limbs_.empty()) {
            return sums;
        }
        // Each limb goes to two planes in halves of 32 bits, so that many can be added up.
        const cell_table table =
            sums.make_room(most_at_once, {planes_.first, planes_.end + 2}, has_nonfinite_);
        for_each_move([&](std::size_t from, std::size_t to) {
            for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
                const std::uint64_t limb = limbs_[plane * cells_ + from];
                table.limbs[plane * cells + to] += limb & 0xffffffffU;
                table.limbs[(plane + 2) * cells + to] +=
                    static_cast<std::uint64_t>(static_cast<std::int64_t>(limb) >> 32);
            }
            if (has_nonfinite_) {
                table.limbs[table.planes.size() * cells + to] |= infinities(from);
            }
        });
        return sums.normalised();
    }

    /// Returns the sum of a cell, rounded to nearest. A sum of 0 is +0.
    [[nodiscard]] double rounded(std::size_t cell) const {
        if (const std::uint64_t seen = infinities(cell); seen != 0) {
            const double infinity =
                seen == cell_table::plus_infinity ? positive_infinity() : -positive_infinity();
            return seen == cell_table::plus_infinity + cell_table::minus_infinity ? not_a_number()
                                                                                  : infinity;
        }
        digit_list digits;  // NOLINT(*-member-init): written next
        const bool is_negative = !write_digits(cell, 1, digits) && write_digits(cell, -1, digits);
        std::size_t end = planes_.size() + 4;
        uint128 leading = 0;
        while (end > 0 && leading >> 64 == 0) {
            leading = leading << plane_bits | digits[--end];
        }
        const bool is_inexact = std::any_of(digits.data(), digits.data() + end,
                                            [](std::uint16_t digit) { return digit != 0; });
        // One more binary digit stands for all those that were left out, so that ties are true
        // ones.
        const double magnitude =
            nearest_double(static_cast<int128>(2 * leading + (is_inexact ? 1 : 0)),
                           (planes_.first + static_cast<int>(end)) * plane_bits - 1);
        return is_negative ? -magnitude : magnitude;
    }

    /// Whether all limbs of a cell are zero.
    [[nodiscard]] bool is_zero_at(std::size_t cell) const {
        for (std::size_t i = cell; i < limbs_.size(); i += cells_) {
            if (limbs_[i] != 0) {
                return false;
            }
        }
        return true;
    }

    /// Whether the sums are exactly equal. A NaN equals a NaN.
    [[nodiscard]] bool equals(const exact_sums& other) const {
        const exact_sums a = normalised();
        const exact_sums b = other.normalised();
        return a.planes_ == b.planes_ && a.limbs_ == b.limbs_;
    }

private:
    using digit_list = std::array<std::uint16_t, all_planes.size() + 12>;

    /// `load_` may rise to this, which leaves room for a carry in 63 bits.
    static constexpr std::uint64_t most_load = most_at_once + most_at_once / 2;

    [[nodiscard]] std::size_t index_of(int plane) const {
        return static_cast<std::size_t>(plane - planes_.first);
    }

    [[nodiscard]] bool is_zero(std::size_t index) const {
        return std::all_of(limbs_.data() + index * cells_, limbs_.data() + index * cells_ + cells_,
                           [](std::uint64_t limb) { return limb == 0; });
    }

    [[nodiscard]] plane_range used_planes() const {
        plane_range used = planes_;
        while (used.size() > 0 && is_zero(index_of(used.end - 1))) {
            --used.end;
        }
        while (used.size() > 0 && is_zero(index_of(used.first))) {
            ++used.first;
        }
        return used.size() > 0 ? used : plane_range{};
    }

    /// Returns a cell's counts of both infinities, each limited to 1.
    [[nodiscard]] std::uint64_t infinities(std::size_t cell) const {
        const std::uint64_t counts = has_nonfinite_ ? limbs_[planes_.size() * cells_ + cell] : 0;
        return (counts << 32 != 0 ? cell_table::plus_infinity : 0) +
               (counts >> 32 != 0 ? cell_table::minus_infinity : 0);
    }

    void add_plane(const std::uint64_t* more, std::size_t index) {
        std::uint64_t* const own = limbs_.data() + index * cells_;
        for (std::size_t cell = 0; cell < cells_; ++cell) {
            own[cell] += more[cell];
        }
    }

    /// Returns a copy with these planes. Those that it leaves out must be zero.
    [[nodiscard, gnu::noinline]] exact_sums with_planes(plane_range planes,
                                                        bool has_nonfinite) const {
        exact_sums copy{cells_};
        copy.planes_ = planes;
        copy.has_nonfinite_ = has_nonfinite;
        copy.load_ = load_;
        copy.limbs_.resize(cell_table{nullptr, cells_, planes, has_nonfinite}.size());
        for (int plane = std::max(planes.first, planes_.first);
             plane < std::min(planes.end, planes_.end); ++plane) {
            copy.add_plane(limbs_.data() + index_of(plane) * cells_, copy.index_of(plane));
        }
        if (has_nonfinite && has_nonfinite_) {
            copy.add_plane(limbs_.data() + planes_.size() * cells_, planes.size());
        }
        return copy;
    }

    /// Returns the sums with at least these planes too.
    [[nodiscard]] exact_sums widened(plane_range more, bool has_nonfinite) && {
        const plane_range planes = covering(planes_, more);
        if (planes == planes_ && (has_nonfinite_ || !has_nonfinite)) {
            return std::move(*this);
        }
        return with_planes(planes, has_nonfinite_ || has_nonfinite);
    }

    /// Leaves 16 signed bits in each plane but the last, which takes the rest.
    [[gnu::noinline]] void move_carries() {
        for (std::size_t i = 0; i + cells_ < planes_.size() * cells_; ++i) {
            const std::int64_t over = (static_cast<std::int64_t>(limbs_[i]) + 0x8000) >> plane_bits;
            limbs_[i] -= static_cast<std::uint64_t>(over) << plane_bits;
            limbs_[i + cells_] += static_cast<std::uint64_t>(over);
        }
        for (std::size_t cell = 0; has_nonfinite_ && cell < cells_; ++cell) {
            limbs_[planes_.size() * cells_ + cell] = infinities(cell);
        }
    }

    /// Moves the carries, and returns the load of the last plane, which is then the greatest.
    std::uint64_t load_after_carries() {
        move_carries();
        std::uint64_t load = 1;
        for (std::size_t cell = 0; planes_.size() > 0 && cell < cells_; ++cell) {
            const std::uint64_t limb = limbs_[index_of(planes_.end - 1) * cells_ + cell];
            load = std::max(load, (std::min(limb, 0 - limb) >> piece_bits) + 1);
        }
        return load;
    }

    /// Lowers the load enough for `most_at_once` weights. It adds a plane only if the last is
    /// nearly full.
    [[gnu::noinline]] void carry() {
        std::uint64_t load = load_after_carries();
        while (load + most_at_once > most_load) {
            *this = with_planes({planes_.first, planes_.end + 1}, has_nonfinite_);
            load = load_after_carries();
        }
        load_ = load;
    }

    /// Writes `sign` times a cell's sum in base 2^16, and returns false if that is negative.
    bool write_digits(std::size_t cell, std::int64_t sign, digit_list& digits) const {
        std::int64_t rest = 0;
        for (std::size_t i = 0; i < planes_.size() + 4; ++i, rest >>= plane_bits) {
            rest += i < planes_.size() ? sign * static_cast<std::int64_t>(limbs_[i * cells_ + cell])
                                       : 0;
            digits[i] = static_cast<std::uint16_t>(rest);
        }
        return rest == 0;
    }

    std::size_t cells_;
    plane_range planes_;
    bool has_nonfinite_ = false;
    /// No limb's magnitude exceeds this many times 2^`piece_bits`, and no count of infinities
    /// exceeds 64 times it.
    std::uint64_t load_ = 0;
    std::vector<std::uint64_t> limbs_;
};

}  // namespace assay::detail
