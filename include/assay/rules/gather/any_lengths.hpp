#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/core/array_view.hpp>

namespace assay::detail {

/// An output of lengths whose integer type is known only at run time. A gather that takes these is
/// compiled once for all types of length.
class any_lengths {
public:
    template <std::integral Length>
    explicit any_lengths(const array_view<Length, 1>& lengths)
        : data_{static_cast<std::byte*>(static_cast<void*>(lengths.data))},
          stride_{lengths.strides[0] * std::int64_t{sizeof(Length)}},
          size_{sizeof(Length)} {}

    /// Stores the length of an example. It must fit the type.
    void set(std::uint64_t example, std::uint64_t length) const {
        std::byte* const to = data_ + static_cast<std::int64_t>(example) * stride_;
        switch (size_) {
            case 1: store(to, static_cast<std::uint8_t>(length)); break;
            case 2: store(to, static_cast<std::uint16_t>(length)); break;
            case 4: store(to, static_cast<std::uint32_t>(length)); break;
            default: store(to, length); break;
        }
    }

private:
    static void store(std::byte* to, auto length) { std::memcpy(to, &length, sizeof length); }

    std::byte* data_;
    std::int64_t stride_;
    std::size_t size_;
};

}  // namespace assay::detail
