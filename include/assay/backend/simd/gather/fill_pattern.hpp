#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/backend/simd/gather/moves.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The fill value, repeated so that it can be written with whole registers.
class fill_pattern {
public:
    static constexpr std::size_t size = 256;

    // NOLINTNEXTLINE(*-member-init): all bytes are written here
    fill_pattern(const std::byte* fill, std::size_t element_size)
        : is_one_byte_{std::equal(fill + 1, fill + element_size, fill)},
          fits_lines_{is_one_byte_ || 64 % element_size == 0} {
        if (8 % element_size == 0) {
            std::uint64_t word = 0;
            for (std::size_t i = 0; i < 8; ++i) {
                word |= std::to_integer<std::uint64_t>(fill[i & (element_size - 1)]) << (8 * i);
            }
            for (std::size_t i = 0; i < size; i += sizeof(wide_words)) {
                store_anywhere(&bytes_[i], wide_words(word));
            }
            return;
        }
        for (std::size_t i = 0; i < size; i += element_size) {
            std::memcpy(&bytes_[i], fill, std::min(element_size, size - i));
        }
    }

    [[nodiscard]] const std::byte* data() const { return bytes_.data(); }

    /// Whether `write` can fill this many bytes. It cannot fill many with an element of an odd
    /// size.
    [[nodiscard]] bool can_write(std::size_t bytes) const { return fits_lines_ || bytes <= size; }

    /// Fills exactly `bytes` bytes, which are a whole number of elements.
    void write(std::byte* to, std::size_t bytes) const {
        if (is_one_byte_) {  // memset can write whole cache lines without reading them first
            std::memset(to, std::to_integer<int>(bytes_[0]), bytes);
            return;
        }
        if (bytes <= size) {
            std::memcpy(to, bytes_.data(), bytes);
            return;
        }
        // The first and last moves cover the unaligned ends, so the loop writes whole cache lines.
        move_bytes<64>(to, bytes_.data());
        const std::size_t skipped = 64 - std::bit_cast<std::uintptr_t>(to) % 64;
        for (std::size_t i = skipped; i + 64 < bytes; i += 64) {
            move_bytes<64>(to + i, &bytes_[skipped]);
        }
        move_bytes<64>(to + (bytes - 64), bytes_.data());
    }

private:
    alignas(64) std::array<std::byte, size> bytes_;
    /// Whether all bytes of the fill are equal, as those of zero are.
    bool is_one_byte_;
    /// Whether the pattern repeats every 64 bytes.
    bool fits_lines_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
