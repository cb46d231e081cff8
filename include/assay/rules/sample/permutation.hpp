#pragma once

// A random permutation whose entries are each a function of their position, by the arithmetic that
// docs/formats.md guarantees. It is a Feistel network on a grid with at least n cells. Each round
// rotates every row of the grid by a random amount, and then every column.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/core/host_device.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/sample/philox.hpp>

namespace assay::detail {

/// The key of the hash that gives each row, or each column, its rotation in one round.
struct rotation_key {
    static constexpr std::uint32_t spread = 0x9e3779b1;

    std::uint32_t addend = 0;
    /// It is odd.
    std::uint32_t factor = 1;

    /// Only the leading bits of the result are well mixed.
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t hash(std::uint32_t line) const {
        const std::uint32_t x = (line + addend) * spread;
        return (x ^ (x >> 16)) * factor;
    }
};

struct permutation_round {
    rotation_key rows;
    rotation_key columns;
};

/// A random order of the numbers below `size`, which is at most 2^63. A number's low `column_bits`
/// bits are its column in the grid, and the others its row.
struct permutation_rule {
    /// Two numbers in one row or column stay related through a round with a probability of about
    /// one over the number of rows. A small grid therefore gets as many rounds as it takes to
    /// bring that down to 2 to the minus this power.
    static constexpr std::uint32_t mixing_bits = 48;
    static constexpr std::uint32_t least_rounds = 4;

    std::uint64_t size;
    std::uint32_t column_bits;
    std::uint32_t rows;
    std::uint32_t round_count;
    std::array<permutation_round, mixing_bits> rounds{};

    permutation_rule(const philox& stream, std::uint64_t n)
        : size{n},
          column_bits{static_cast<std::uint32_t>(bits_in(last_of(n)) + 1) / 2},
          rows{low_half((last_of(n) >> column_bits) + 1)},
          round_count{
              std::max((mixing_bits - 1) / static_cast<std::uint32_t>(bits_in(rows) - 1) + 1,
                       +least_rounds)} {
        philox_block counter = stream.block(n);
        for (std::uint32_t i = 0; i < round_count; ++i, ++counter[0]) {
            const philox_block words = stream.encrypt(counter);
            rounds[i] = {{words[0], words[1] | 1}, {words[2], words[3] | 1}};
        }
    }

    [[nodiscard]] ASSAY_HOST_DEVICE std::uint32_t column_mask() const {
        return ~std::uint32_t{0} >> (32 - column_bits);
    }

    /// The cell of the grid to which all the rounds together move `cell`.
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t moved(std::uint64_t cell) const {
        std::uint32_t column = low_half(cell) & column_mask();
        std::uint32_t row = low_half(cell >> column_bits);
        for (std::uint32_t i = 0; i < round_count; ++i) {
            column = (column + (rounds[i].rows.hash(row) >> (32 - column_bits))) & column_mask();
            row += high_half(wide_product(rows, rounds[i].columns.hash(column)));
            row = std::min(row, row - rows);
        }
        return std::uint64_t{row} << column_bits | column;
    }

    /// The entry at a position below `size`. The grid has some spare cells, and a number that lands
    /// on one moves again. That ends, since the cycle leads back to the position.
    [[nodiscard]] ASSAY_HOST_DEVICE std::uint64_t operator()(std::uint64_t position) const {
        do {
            position = moved(position);
        } while (position >= size);
        return position;
    }

private:
    /// The last cell that the grid needs. The smallest grid has two rows and two columns.
    static std::uint64_t last_of(std::uint64_t n) { return std::max<std::uint64_t>(n, 4) - 1; }
};

/// Everything that a backend needs to fill an output with entries of a permutation.
template <class T>
struct permutation_plan {
    using value_type = T;

    permutation_rule rule;
    std::uint64_t offset = 0;

    /// The value of the element with this flat index. Every backend must agree with this.
    [[nodiscard]] ASSAY_HOST_DEVICE T value_at(std::uint64_t index) const {
        return static_cast<T>(rule(offset + index));
    }
};

}  // namespace assay::detail
