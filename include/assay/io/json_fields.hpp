#pragma once

// Fields of JSON objects, read strictly: -1 and 2.5 are not counts.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/io/json_parser.hpp>

namespace assay::detail {

/// A JSON value, and the name of its field for errors.
class field {
public:
    explicit field(const json_value& value, const char* name = "the line")
        : value_{&value}, name_{name} {}

    [[nodiscard]] bool has(const char* name) const { return find(name) != nullptr; }

    field operator[](const char* name) const {
        const json_value* const found = find(name);
        if (found == nullptr) {
            fail(name_, " has no field \"", name, "\"");
        }
        return field{*found, name};
    }

    /// `read(item)` for each item of a list.
    template <class Read>
    [[nodiscard]] std::vector<std::invoke_result_t<Read, field>> each(const Read& read) const {
        const auto* const list = boxed<json_container>();
        expect(list != nullptr && !list->is_object, "a list");
        std::vector<std::invoke_result_t<Read, field>> values;
        values.reserve(list->items.size());
        for (const json_value& item : list->items) {
            values.push_back(std::invoke(read, field{item, name_}));
        }
        return values;
    }

    [[nodiscard]] std::vector<field> items() const {
        return each([](const field& item) { return item; });
    }

    [[nodiscard]] std::uint64_t count(
        std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const {
        const auto* const number = std::get_if<std::uint64_t>(value_);
        if (number == nullptr || *number > most) {
            refuse(joined("a whole number from 0 to ", most));
        }
        return *number;
    }

    [[nodiscard]] bool flag() const {
        expect(std::holds_alternative<bool>(*value_), "true or false");
        return std::get<bool>(*value_);
    }

    /// null is NaN.
    [[nodiscard]] double real() const {
        if (const auto* const whole = std::get_if<std::uint64_t>(value_)) {
            return static_cast<double>(*whole);
        }
        if (const auto* const number = std::get_if<double>(value_)) {
            return *number;
        }
        expect(std::holds_alternative<std::monostate>(*value_), "a number or null");
        return not_a_number();
    }

    [[nodiscard]] std::vector<double> reals() const { return each(&field::real); }

    [[nodiscard]] std::vector<std::uint64_t> counts() const {
        return each([](const field& item) { return item.count(); });
    }

    /// A string, or a list of bytes.
    [[nodiscard]] std::string text() const {
        if (const auto* const string = boxed<std::string>()) {
            return *string;
        }
        expect(boxed<json_container>() != nullptr, "text");
        const std::vector<char> bytes =
            each([](const field& byte) { return static_cast<char>(byte.count(255)); });
        return {bytes.begin(), bytes.end()};
    }

    [[nodiscard]] std::vector<std::string> texts() const { return each(&field::text); }

    /// 64 bits, as hexadecimal text.
    [[nodiscard]] std::uint64_t bits() const {
        const auto* const string = boxed<std::string>();
        const std::string digits = string != nullptr ? *string : "";
        const char* const end = digits.data() + digits.size();
        std::uint64_t number = 0;
        expect(digits.size() == 16 && std::from_chars(digits.data(), end, number, 16).ptr == end,
               "16 hexadecimal digits");
        return number;
    }

private:
    template <class T>
    [[nodiscard]] const T* boxed() const {
        const auto* const box = std::get_if<std::unique_ptr<T>>(value_);
        return box != nullptr ? box->get() : nullptr;
    }

    /// Of several fields with one name, the last counts.
    [[nodiscard]] const json_value* find(std::string_view name) const {
        const auto* const object = boxed<json_container>();
        for (std::size_t i = object != nullptr ? object->keys.size() : 0; i-- > 0;) {
            if (object->keys[i] == name) {
                return &object->items[i];
            }
        }
        return nullptr;
    }

    [[noreturn]] void refuse(std::string_view what) const { fail("\"", name_, "\" is not ", what); }

    void expect(bool holds, std::string_view what) const {
        if (!holds) {
            refuse(what);
        }
    }

    const json_value* value_;
    const char* name_;
};

/// `what` is how a message names a file of this format.
inline void check_format(const field& header, const char* format, const char* what,
                         std::uint64_t known) {
    if (!header.has("format") || header["format"].text() != format) {
        fail("this is not ", what);
    }
    if (const std::uint64_t version = header["version"].count(); version != known) {
        fail("the file has version ", version,
             version > known ? ", which is newer than" : ", which is not", " the version ", known,
             " that this release reads");
    }
}

}  // namespace assay::detail
