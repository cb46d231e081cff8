#pragma once

// The vector form of rules/sample/permutation.hpp. Rows and columns each take 32-bit lanes, so one
// loop serves every size and index type.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/simd/sample/draws.hpp>
#include <assay/backend/simd/sample/stretches.hpp>
#include <assay/rules/sample/permutation.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Computes the entries of a permutation a group at a time. A group is `size` consecutive
/// positions, from a multiple of that.
class permutation_lanes {
public:
    static constexpr std::size_t vectors = tuning::permuted_vectors;
    static constexpr std::size_t size = vectors * lane_count;

    explicit permutation_lanes(const permutation_rule& rule) : rule_{&rule} {}

    /// Writes the cells to which the rounds move a group, as values of 32 or 64 bits. Returns
    /// whether some may be spare cells.
    template <class Cell>
    [[gnu::flatten, gnu::noinline]] bool write_cells(std::uint64_t first, Cell* to) const {
        const permutation_rule& rule = *rule_;
        const auto bits = static_cast<std::int32_t>(rule.column_bits);
        const unsigned_words mask(rule.column_mask());
        const unsigned_words row_count(rule.rows);
        std::array<unsigned_words, vectors> rows;     // NOLINT(*-member-init): filled next
        std::array<unsigned_words, vectors> columns;  // NOLINT(*-member-init): filled next
#pragma GCC unroll 8
        for (std::uint32_t i = 0; i < vectors; ++i) {
            // Since `first` is a multiple of `size`, its bits and these never meet.
            const unsigned_words within = progression(i * std::uint32_t{lane_count}, 1);
            rows[i] = (within >> std::min(bits, 31)) | unsigned_words(low_half(first >> bits));
            columns[i] = (within | unsigned_words(low_half(first))) & mask;
        }
        for (std::uint32_t round = 0; round < rule.round_count; ++round) {
            const permutation_round keys = rule.rounds[round];
#pragma GCC unroll 8
            for (std::size_t i = 0; i < vectors; ++i) {
                columns[i] = (columns[i] + (hash(keys.rows, rows[i]) >> (32 - bits))) & mask;
            }
#pragma GCC unroll 8
            for (std::size_t i = 0; i < vectors; ++i) {
                const unsigned_words row =
                    rows[i] + multiply_fully(hash(keys.columns, columns[i]), rule.rows).high;
                rows[i] = xsimd::min(row, row - row_count);
            }
        }
        unsigned_words last_row(0U);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < vectors; ++i) {
            last_row = xsimd::max(last_row, rows[i]);
            // A shift by all 32 bits is not defined, so this takes two.
            const unsigned_words low = (rows[i] + rows[i]) << (bits - 1) | columns[i];
            if constexpr (sizeof(Cell) == 4) {
                store_anywhere(to + i * lane_count, low);
            } else {
                store_joined(to + i * lane_count, as<std::int32_t>(low),
                             as<std::int32_t>(rows[i] >> (32 - bits)));
            }
        }
        return std::uint64_t{rule.rows} << bits > rule.size &&
               xsimd::any(last_row == unsigned_words(rule.rows - 1));
    }

    /// Writes the entries of a stretch, whose positions are those in the permutation.
    template <class T>
    void write(stretch<T> rest) {
        while (rest.size > 0) {
            const std::uint64_t skipped = rest.position % size;
            const std::uint64_t first = rest.position - skipped;
            const stretch<T> to = rest.take(std::min(rest.size, size - skipped));
            if constexpr (sizeof(T) >= 4) {
                if (to.size == size && to.stride == 1) {
                    if (write_cells(first, to.first)) {
                        leave_spare_cells(to.first, size);
                    }
                    continue;
                }
            }
            if (first != held_from_) {
                held_from_ = first;
                holds_spare_cells_ = write_cells(first, held_.data());
            }
            if (holds_spare_cells_) {
                leave_spare_cells(&held_[skipped], to.size);
            }
            for (std::size_t i = 0; i < to.size; ++i) {
                to[i] = static_cast<T>(held_[skipped + i]);
            }
        }
    }

private:
    static unsigned_words hash(const rotation_key& key, const unsigned_words& lines) {
        const unsigned_words x = (lines + unsigned_words(key.addend)) *
                                 in_register(unsigned_words(rotation_key::spread));
        return (x ^ (x >> 16)) * unsigned_words(key.factor);
    }

    /// Moves on the numbers that have landed on spare cells, which are at most those of one row.
    template <class Cell>
    void leave_spare_cells(Cell* cells, std::size_t count) const {
        for (std::size_t i = 0; i < count; ++i) {
            const auto cell = same_bits<unsigned_of_size<sizeof(Cell)>>(cells[i]);
            if (cell >= rule_->size) [[unlikely]] {
                cells[i] = static_cast<Cell>((*rule_)(cell));
            }
        }
    }

    const permutation_rule* rule_;
    /// The last group that went through `held_`, which the next short stretch may also need. No
    /// group starts at the position 1.
    std::uint64_t held_from_ = 1;
    bool holds_spare_cells_ = false;
    std::array<std::uint64_t, size> held_{};
};

}  // namespace assay::detail::inline ASSAY_TARGET
