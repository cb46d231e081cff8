#pragma once

// Reads the fields of JSON objects, and is strict about types: -1 and 2.5 are not counts.

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>
#include <assay/io/json_parser.hpp>

namespace assay::detail {

/// A value in a `json_document`, with the name that errors give it. Each function that reads the
/// value throws if it is of another kind. The larger functions are kept from being inlined, to save
/// compile time.
class field {
public:
    /// Refers to the document's root.
    field(const json_document& document, const char* name) : field{document, document.root, name} {}

    [[nodiscard]] bool has(const char* name) const { return find(name) != nullptr; }

    /// Whether any field of this object is itself an object with a field called `name`.
    [[nodiscard]] bool has_nested(const char* name) const {
        for (std::size_t i = 1; is(json_kind::object) && i < items().size(); i += 2) {
            if (field{*document_, items()[i], name_}.has(name)) {
                return true;
            }
        }
        return false;
    }

    [[gnu::noinline]] field operator[](const char* name) const {
        const json_value* const found = find(name);
        if (found == nullptr) {
            fail(name_, " has no field \"", name, "\"");
        }
        return {*document_, *found, name};
    }

    /// Calls `visit(key, value)` for each field of an object, in order. Errors call a value `name`.
    template <class Visit>
    void for_each_field(const char* name, const Visit& visit) const {
        expect(is(json_kind::object), "an object");
        for (std::size_t i = 0; i < items().size(); i += 2) {
            visit(bytes_of(items()[i]), field{*document_, items()[i + 1], name});
        }
    }

    /// The number of items in a list.
    [[nodiscard]] std::size_t length() const {
        expect(is(json_kind::list), "a list");
        return items().size();
    }

    /// An item of a list. `index` must be below `length()`.
    [[nodiscard]] field item(std::size_t index) const {
        return {*document_, items()[index], name_};
    }

    [[nodiscard]] std::uint64_t count(
        std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const {
        if (!is(json_kind::count) || value_->data > most) {
            fail("\"", name_, "\" is not a whole number from 0 to ", most);
        }
        return value_->data;
    }

    [[nodiscard]] bool is_count() const { return is(json_kind::count); }

    [[nodiscard]] bool flag() const {
        expect(is(json_kind::flag), "true or false");
        return value_->data != 0;
    }

    /// Reads any number as a double, and null as NaN.
    [[nodiscard, gnu::noinline]] double real() const {
        if (is(json_kind::count)) {
            return static_cast<double>(value_->data);
        }
        if (is(json_kind::real)) {
            return std::bit_cast<double>(value_->data);
        }
        expect(is(json_kind::null), "a number or null");
        return not_a_number();
    }

    /// Reads a string, or a list of bytes, which is how text that is not UTF-8 is written.
    [[nodiscard, gnu::noinline]] std::string text() const {
        if (is(json_kind::text)) {
            return std::string{bytes_of(*value_)};
        }
        expect(is(json_kind::list) || is(json_kind::object), "text");
        std::string bytes(length(), '\0');
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            bytes[i] = static_cast<char>(item(i).count(255));
        }
        return bytes;
    }

    /// Reads 64 bits that were written as hexadecimal text.
    [[nodiscard, gnu::noinline]] std::uint64_t bits() const {
        const std::string_view digits = is(json_kind::text) ? bytes_of(*value_) : "";
        const char* const end = digits.data() + digits.size();
        std::uint64_t number = 0;
        expect(digits.size() == 16 && std::from_chars(end - 16, end, number, 16).ptr == end,
               "16 hexadecimal digits");
        return number;
    }

    [[nodiscard]] std::vector<std::uint64_t> counts() const {
        return each<std::uint64_t>([](const field& one) { return one.count(); });
    }

    [[nodiscard]] std::vector<double> reals() const {
        return each<double>([](const field& one) { return one.real(); });
    }

    [[nodiscard]] std::vector<std::string> texts() const {
        return each<std::string>([](const field& one) { return one.text(); });
    }

    [[nodiscard]] std::vector<std::uint64_t> bits_list() const {
        return each<std::uint64_t>([](const field& one) { return one.bits(); });
    }

    /// Returns `read(item)` for each item of a list.
    template <class T, class Read>
    [[nodiscard, gnu::noinline]] std::vector<T> each(const Read& read) const {
        std::vector<T> values(length());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = read(item(i));
        }
        return values;
    }

private:
    field(const json_document& document, const json_value& value, const char* name)
        : document_{&document}, value_{&value}, name_{name} {}

    [[nodiscard]] bool is(json_kind kind) const { return value_->kind == kind; }

    [[nodiscard]] const std::vector<json_value>& items() const {
        return document_->containers[value_->data];
    }

    [[nodiscard]] std::string_view bytes_of(const json_value& text) const {
        return {document_->texts.data() + text.data, text.length};
    }

    /// Returns null if there is no such field. If several fields have the name, the last counts.
    [[nodiscard, gnu::noinline]] const json_value* find(std::string_view name) const {
        for (std::size_t end = is(json_kind::object) ? items().size() : 0; end > 0; end -= 2) {
            if (bytes_of(items()[end - 2]) == name) {
                return &items()[end - 1];
            }
        }
        return nullptr;
    }

    void expect(bool holds, const char* what) const {
        if (!holds) {
            fail("\"", name_, "\" is not ", what);
        }
    }

    const json_document* document_;
    const json_value* value_;
    const char* name_;
};

/// Throws unless the header has this `format` and a version from 1 to `known`. `what` is how the
/// error names a file of the format, such as "an assay trace".
[[gnu::cold]] inline void check_format(const field& header, const char* format, const char* what,
                                       std::uint64_t known) {
    if (!header.has("format") || header["format"].text() != format) {
        fail("this is not ", what);
    }
    if (const std::uint64_t version = header["version"].count(); version < 1 || version > known) {
        fail("the file has version ", version,
             version > known ? ", which is newer than" : ", which is not", " the version ", known,
             " that this release reads");
    }
}

}  // namespace assay::detail
