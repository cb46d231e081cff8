#pragma once

// Samples as docs/formats.md defines them, from Random123's words and none of the library's code.

#include <cmath>
#include <cstdint>

#include <Random123/philox.h>

#include "common.hpp"

namespace support {

struct oracle {
    std::uint64_t seed = 0;
    std::uint64_t subsequence = 0;

    /// 32 or 64 bits for one position, from its block after `encryptions` passes.
    [[nodiscard]] std::uint64_t bits(std::uint64_t position, int width, int encryptions = 1) const {
        const std::uint64_t number = position / (width == 32 ? 4 : 2);
        r123::Philox4x32::ctr_type block{
            {half(number, 0), half(number, 1), half(subsequence, 0), half(subsequence, 1)}};
        for (int i = 0; i < encryptions; ++i) {
            block = r123::Philox4x32{}(block, {{half(seed, 0), half(seed, 1)}});
        }
        return width == 32
                   ? block[position % 4]
                   : block[position % 2 * 2] | std::uint64_t{block[position % 2 * 2 + 1]} << 32;
    }

    template <std::floating_point T>
    [[nodiscard]] T share(std::uint64_t position) const {
        constexpr int width = 8 * sizeof(T);
        constexpr int digits = std::numeric_limits<T>::digits;
        return std::ldexp(static_cast<T>(bits(position, width) >> (width - digits)), -digits);
    }

    template <std::integral T>
    [[nodiscard]] T integer(std::uint64_t position, T low, T high) const {
        __extension__ using wide = __int128;
        __extension__ using unsigned_wide = unsigned __int128;
        const auto choices = static_cast<unsigned_wide>(wide{high} - low + 1);
        const int width = choices <= unsigned_wide{1} << 32 ? 32 : 64;
        const unsigned_wide all = unsigned_wide{1} << width;
        for (int encryptions = 1;; ++encryptions) {
            const unsigned_wide product = bits(position, width, encryptions) * choices;
            if (product % all >= all % choices) {
                return static_cast<T>(low + static_cast<wide>(product / all));
            }
        }
    }

    /// The entry at `position` of the permutation of `n` numbers.
    [[nodiscard]] std::uint64_t entry(std::uint64_t n, std::uint64_t position) const {
        std::uint64_t columns = 2;
        while ((n + columns - 1) / columns > columns) {
            columns *= 2;
        }
        const std::uint64_t rows = std::max<std::uint64_t>((n + columns - 1) / columns, 2);
        const int rounds = std::max(static_cast<int>(std::ceil(48.0 / std::ilogb(rows))), 4);
        const r123::Philox4x32::key_type key{{half(seed, 0), half(seed, 1)}};
        const auto rotation = [](std::uint64_t line, std::uint32_t addend, std::uint32_t factor,
                                 std::uint64_t length) {
            const std::uint32_t x = half((line + addend) * 0x9e3779b1, 0);
            return length * half(std::uint64_t{x ^ (x >> 16)} * (factor | 1), 0) >> 32;
        };
        const auto first = r123::Philox4x32{}(
            {{half(n, 0), half(n, 1), half(subsequence, 0), half(subsequence, 1)}}, key);
        do {
            std::uint64_t row = position / columns;
            std::uint64_t column = position % columns;
            auto counter = first;
            for (int i = 0; i < rounds; ++i, ++counter[0]) {
                const auto words = r123::Philox4x32{}(counter, key);
                column = (column + rotation(row, words[0], words[1], columns)) % columns;
                row = (row + rotation(column, words[2], words[3], rows)) % rows;
            }
            position = row * columns + column;
        } while (position >= n);
        return position;
    }

    static std::uint32_t half(std::uint64_t x, int i) {
        return static_cast<std::uint32_t>(x >> 32 * i);
    }
};

}  // namespace support
