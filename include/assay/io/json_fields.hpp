#pragma once

// Fields of JSON objects, read strictly: nlohmann/json by itself turns -1 or 2.5 into a count.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <assay/core/error.hpp>
#include <assay/core/numbers.hpp>

namespace assay::detail {

/// Keeps fields in the order written, for people who read the file.
using json = nlohmann::ordered_json;

/// JSON strings are UTF-8, so any other text becomes a list of its bytes.
inline json text_to_json(const std::string& text) {
    try {
        json string = text;
        static_cast<void>(string.dump());
        return string;
    } catch (const json::type_error&) {
        return std::vector<std::uint8_t>(text.begin(), text.end());
    }
}

/// A JSON value, and the name of its field for errors.
class field {
public:
    explicit field(const json& value, const char* name = "the line") : value_{value}, name_{name} {}

    [[nodiscard]] bool has(const char* name) const { return value_.contains(name); }

    field operator[](const char* name) const {
        if (!has(name)) {
            fail(name_, " has no field \"", name, "\"");
        }
        return field{value_[name], name};
    }

    [[nodiscard]] std::vector<field> items() const {
        expect(value_.is_array(), "a list");
        std::vector<field> result;
        for (const json& item : value_) {
            result.emplace_back(item, name_);
        }
        return result;
    }

    [[nodiscard]] std::uint64_t count(
        std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const {
        if (!value_.is_number_unsigned() || value_.get<std::uint64_t>() > most) {
            expect(false, joined("a whole number from 0 to ", most));
        }
        return value_.get<std::uint64_t>();
    }

    [[nodiscard]] bool flag() const {
        expect(value_.is_boolean(), "true or false");
        return value_.get<bool>();
    }

    /// null is NaN.
    [[nodiscard]] double real() const {
        expect(value_.is_number() || value_.is_null(), "a number or null");
        return value_.is_null() ? not_a_number() : value_.get<double>();
    }

    [[nodiscard]] std::vector<double> reals() const {
        return each([](const field& item) { return item.real(); });
    }

    [[nodiscard]] std::vector<std::uint64_t> counts() const {
        return each([](const field& item) { return item.count(); });
    }

    [[nodiscard]] std::string text() const {
        if (value_.is_string()) {
            return value_.get<std::string>();
        }
        expect(value_.is_array(), "text");
        std::string bytes;
        for (const field& byte : items()) {
            bytes += static_cast<char>(byte.count(255));
        }
        return bytes;
    }

    /// Many readers hold JSON numbers as doubles, so 64 bits are written as hexadecimal text.
    [[nodiscard]] std::uint64_t bits() const {
        const std::string digits = value_.is_string() ? value_.get<std::string>() : "";
        const char* const end = digits.data() + digits.size();
        std::uint64_t number = 0;
        expect(digits.size() == 16 && std::from_chars(digits.data(), end, number, 16).ptr == end,
               "16 hexadecimal digits");
        return number;
    }

private:
    template <class Read>
    [[nodiscard]] std::vector<std::invoke_result_t<Read, field>> each(const Read& read) const {
        const std::vector<field> all = items();
        std::vector<std::invoke_result_t<Read, field>> values(all.size());
        std::ranges::transform(all, values.begin(), read);
        return values;
    }

    void expect(bool holds, std::string_view what) const {
        if (!holds) {
            fail("\"", name_, "\" is not ", what);
        }
    }

    const json& value_;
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

inline json real_to_json(const double& x) { return is_finite(x) ? json(x) : json(nullptr); }

}  // namespace assay::detail
