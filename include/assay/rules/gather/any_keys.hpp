#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <assay/rules/gather/plans.hpp>

namespace assay::detail {

/// Sort keys whose integer type is known only at run time. A gather that takes these is compiled
/// once for all types of key.
class any_keys {
public:
    template <std::integral Key>
    explicit any_keys(const array_view<const Key, 1>& keys)
        : data_{static_cast<const std::byte*>(static_cast<const void*>(keys.data))},
          stride_{keys.strides[0] * std::int64_t{sizeof(Key)}},
          size_{sizeof(Key)},
          is_signed_{std::is_signed_v<Key>} {}

    /// Returns the address of a key.
    [[nodiscard]] const std::byte* at(std::int64_t index) const { return data_ + index * stride_; }

    [[nodiscard]] const std::byte* data() const { return data_; }
    /// Returns the distance between keys, in bytes.
    [[nodiscard]] std::int64_t stride() const { return stride_; }

    /// Calls `use(read)`, where `read(address)` returns the `signed_key` of the key there.
    template <class Use>
    void visit(const Use& use) const {
        switch (size_) {
            case 1: is_signed_ ? use(reader<std::int8_t>{}) : use(reader<std::uint8_t>{}); break;
            case 2: is_signed_ ? use(reader<std::int16_t>{}) : use(reader<std::uint16_t>{}); break;
            case 4: is_signed_ ? use(reader<std::int32_t>{}) : use(reader<std::uint32_t>{}); break;
            default: is_signed_ ? use(reader<std::int64_t>{}) : use(reader<std::uint64_t>{}); break;
        }
    }

private:
    template <class Key>
    struct reader {
        word_t<Key> operator()(const std::byte* address) const {
            Key key = 0;
            std::memcpy(&key, address, sizeof key);
            return signed_key(key);
        }
    };

    const std::byte* data_;
    std::int64_t stride_;
    std::size_t size_;
    bool is_signed_;
};

}  // namespace assay::detail
