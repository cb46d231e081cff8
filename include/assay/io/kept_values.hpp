#pragma once

// Reads back the tensors that a `file_recorder` kept. Their element type is known only at run time,
// so an element is handled as its bits, and nothing here is compiled once for each type.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <assay/core/numbers.hpp>
#include <assay/io/files.hpp>
#include <assay/monitor/trace.hpp>
#include <assay/rules/summary/digest.hpp>

namespace assay::detail {

static_assert(std::endian::native == std::endian::little);

enum class number_kind : std::uint8_t {
    unsigned_integer,
    signed_integer,
    float16,
    bfloat16,
    float32,
    float64
};

/// Describes an element type at run time. Its functions take an element's bits, zero-extended.
struct number_type {
    number_kind kind = number_kind::unsigned_integer;
    /// The size in bytes.
    std::size_t size = 1;
    /// The bits of +infinity. For an integer type, this is above the bits of any magnitude.
    std::uint64_t infinity = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t quiet_nan = 0;

    template <real_element T>
    static constexpr number_type of_real(number_kind kind) {
        return {kind, sizeof(T), float_layout<T>::infinity, float_layout<T>::quiet_nan};
    }

    [[nodiscard]] bool is_integer() const { return kind <= number_kind::signed_integer; }
    [[nodiscard]] std::uint64_t sign_bit() const { return std::uint64_t{1} << (8 * size - 1); }
    [[nodiscard]] std::uint64_t magnitude(std::uint64_t bits) const { return bits & ~sign_bit(); }
    [[nodiscard]] bool is_finite(std::uint64_t bits) const { return magnitude(bits) < infinity; }

    /// The element's place in the order of its type's values, which for an integer is its value.
    [[nodiscard]] int128 rank(std::uint64_t bits) const {
        if (kind == number_kind::unsigned_integer || (bits & sign_bit()) == 0) {
            return bits;
        }
        return is_integer() ? int128{magnitude(bits)} - sign_bit() : -int128{magnitude(bits)};
    }

    /// The element's value, rounded to nearest if it is a 64-bit integer.
    [[nodiscard]] double value(std::uint64_t bits) const {
        switch (kind) {
            case number_kind::float32:
                return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
            case number_kind::float64: return std::bit_cast<double>(bits);
            case number_kind::float16: return float16::from_bits(static_cast<std::uint16_t>(bits));
            case number_kind::bfloat16:
                return bfloat16::from_bits(static_cast<std::uint16_t>(bits));
            case number_kind::signed_integer:
                return static_cast<double>(static_cast<std::int64_t>(rank(bits)));
            default: return static_cast<double>(bits);
        }
    }
};

/// The type of the numbers in a kept tensor's file. A bool is read as its byte, and a complex
/// number as two reals. Throws if the trace names an unknown type.
[[gnu::cold]] inline number_type number_type_of(const kept_tensor& kept) {
    struct named_type {
        std::string_view name;
        number_type type;
    };
    static constexpr std::array<named_type, 15> types{{
        {"float32", number_type::of_real<float>(number_kind::float32)},
        {"float64", number_type::of_real<double>(number_kind::float64)},
        {"float16", number_type::of_real<float16>(number_kind::float16)},
        {"bfloat16", number_type::of_real<bfloat16>(number_kind::bfloat16)},
        {"complex64", number_type::of_real<float>(number_kind::float32)},
        {"complex128", number_type::of_real<double>(number_kind::float64)},
        {"int8", {number_kind::signed_integer, 1}},
        {"int16", {number_kind::signed_integer, 2}},
        {"int32", {number_kind::signed_integer, 4}},
        {"int64", {number_kind::signed_integer, 8}},
        {"bool", {number_kind::unsigned_integer, 1}},
        {"uint8", {number_kind::unsigned_integer, 1}},
        {"uint16", {number_kind::unsigned_integer, 2}},
        {"uint32", {number_kind::unsigned_integer, 4}},
        {"uint64", {number_kind::unsigned_integer, 8}},
    }};
    for (const named_type& known : types) {
        if (known.name == kept.record.type) {
            return known.type;
        }
    }
    fail(printable(kept.file), " has the unknown type ", printable(kept.record.type));
}

/// The numbers in each element of a kept tensor: 2 if it is complex, and otherwise 1.
inline std::uint64_t parts_of(const kept_tensor& kept) {
    return kept.record.type.starts_with("complex") ? 2 : 1;
}

/// The numbers of a kept tensor, in row-major order.
class kept_values {
public:
    /// Reads the tensor's file, and throws unless the numbers have the digest that the trace gives.
    /// The trace also gives the type and shape, so the file's header is not needed: the numbers are
    /// its last bytes.
    [[gnu::noinline]] explicit kept_values(const kept_tensor& kept) : type_{number_type_of(kept)} {
        const std::uint64_t elements = size_of_shape(kept.record.shape);
        if (elements > std::numeric_limits<std::ptrdiff_t>::max() / (2 * type_.size)) {
            fail("the shape has ", elements, " elements of ", 2 * type_.size,
                 " bytes, which overflows the address space");
        }
        size_ = elements * parts_of(kept);
        const auto length = static_cast<std::streamsize>(size_ * type_.size);
        std::ifstream file = open_to_read(kept.file);
        if (file.seekg(0, std::ios::end).tellg() > length) {
            bytes_.resize(size_ * type_.size + sizeof(std::uint64_t));
            if (file.seekg(-length, std::ios::end).read(bytes_.data(), length) &&
                digest() == kept.record.digest) {
                return;
            }
        }
        fail(printable(kept.file),
             " does not hold the tensor that the trace recorded: it is damaged, or from another "
             "run");
    }

    [[nodiscard]] const number_type& type() const { return type_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The bits of one number, zero-extended. Every NaN gives those of the positive quiet NaN.
    [[nodiscard]] std::uint64_t bits(std::size_t index) const {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes_.data() + index * type_.size, sizeof word);
        word &= 2 * type_.sign_bit() - 1;
        return type_.magnitude(word) > type_.infinity ? type_.quiet_nan : word;
    }

    [[nodiscard, gnu::noinline]] std::vector<double> to_doubles() const {
        std::vector<double> values(size_);
        for (std::size_t i = 0; i < size_; ++i) {
            values[i] = type_.value(bits(i));
        }
        return values;
    }

private:
    [[nodiscard]] std::uint64_t digest() const {
        return type_.size == 8 ? digest_as<std::uint64_t>() : digest_as<std::uint32_t>();
    }

    template <class Word>
    [[nodiscard, gnu::noinline]] std::uint64_t digest_as() const {
        digest_sum sum;
        for (std::size_t i = 0; i < size_; ++i) {
            sum.add(static_cast<Word>(bits(i)), i);
        }
        return sum.total();
    }

    number_type type_;
    std::size_t size_ = 0;
    /// The numbers, and then 8 bytes of padding, since `bits` loads 8 bytes whatever the type.
    std::string bytes_;
};

/// Whether the tensor's file can be read, and has the digest that the trace gives.
[[gnu::cold]] inline bool is_intact(const kept_tensor& kept) try {
    static_cast<void>(kept_values{kept});
    return true;
} catch (const error&) {
    return false;
}

/// The folder in which a `file_recorder` of this trace file keeps tensors.
inline std::filesystem::path tensor_folder(const std::filesystem::path& trace_file) {
    return trace_file.string() + ".tensors";
}

/// Corrects `kept.file` if the trace and its folder of tensors were renamed after the run. It looks
/// for the file in the folder that belongs to the trace's present name. A later run may have made
/// the old folder anew, so if both folders have the file, the digest decides.
[[gnu::cold]] inline void follow_renaming(kept_tensor& kept,
                                          const std::filesystem::path& trace_file) {
    const std::filesystem::path listed{kept.file};
    const std::filesystem::path renamed = tensor_folder(trace_file) / listed.filename();
    std::error_code ignored;
    if (renamed != listed && std::filesystem::is_regular_file(renamed, ignored) &&
        (!std::filesystem::exists(listed, ignored) || is_intact({renamed.string(), kept.record}))) {
        kept.file = renamed.string();
    }
}

}  // namespace assay::detail
