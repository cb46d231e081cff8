#pragma once

// Reads JSON within the limits of limits.hpp. nlohmann/json does the parsing, but its own tree is
// not used: that allocates in its destructor, which ends the program when memory has run out.

#include <algorithm>
#include <array>
#include <clocale>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <memory>
#include <new>
#include <streambuf>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <nlohmann/json.hpp>

#include <assay/core/error.hpp>
#include <assay/io/limits.hpp>

namespace assay::detail {

struct json_container;

/// null, a flag, a whole number that is not negative, any other number, text, or a container.
using json_value = std::variant<std::monostate, bool, std::uint64_t, double,
                                std::unique_ptr<std::string>, std::unique_ptr<json_container>>;

/// A list, or an object whose i-th field is `keys[i]` and `items[i]`.
struct json_container {
    bool is_object = false;
    std::vector<std::string> keys{};
    std::vector<json_value> items{};
};

struct parsed_json {
    json_value value;
    /// Empty if the text was one JSON value.
    std::string problem;
};

/// Builds a tree from the events of nlohmann/json's parser, whose interface these functions are.
class json_builder {
public:
    parsed_json result;
    /// How many keys and values have been read.
    std::uint64_t tokens = 0;
    /// Whether the parser has asked for a byte past the end.
    bool has_input_ended = false;

    bool null() { return add({}); }
    bool boolean(bool flag) { return add(flag); }
    bool number_unsigned(std::uint64_t number) { return add(number); }
    bool number_integer(std::int64_t number) { return add(static_cast<double>(number)); }
    bool number_float(double number, const std::string& /*text*/) { return add(number); }
    bool string(std::string& text) { return add(std::make_unique<std::string>(text)); }
    static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }  // not in JSON text

    bool key(std::string& name) {
        ++tokens;
        open_.back()->keys.push_back(name);
        return true;
    }

    bool start_object(std::size_t /*size*/) { return open(true); }
    bool start_array(std::size_t /*size*/) { return open(false); }
    bool end_object() { return end_array(); }

    bool end_array() {
        open_.pop_back();
        return true;
    }

    bool parse_error(std::size_t byte, const std::string& /*token*/,
                     const nlohmann::json::exception& cause) {
        constexpr int number_overflow = 406;
        result.problem = cause.id == number_overflow
                             ? "it holds a number too large for a double"
                             : joined(has_input_ended ? "the file ends early"
                                                      : "it is not one JSON value in UTF-8",
                                      ", at byte ", byte);
        return false;
    }

private:
    bool add(json_value value) {
        ++tokens;
        if (open_.empty()) {
            result.value = std::move(value);
            return true;
        }
        std::vector<json_value>& items = open_.back()->items;
        if (items.size() == max_list_items) {
            fail("a list or object has more than ", max_list_items, " items, which is the limit");
        }
        if (items.size() == items.capacity()) {
            items.reserve(std::min(2 * items.size() + 1, max_list_items));
        }
        items.push_back(std::move(value));
        return true;
    }

    bool open(bool is_object) {
        if (open_.size() == max_file_nesting) {
            fail("lists and objects nest more than ", max_file_nesting,
                 " deep, which is the limit");
        }
        auto container = std::make_unique<json_container>(json_container{is_object});
        json_container* const address = container.get();
        add(std::move(container));
        open_.push_back(address);
        return true;
    }

    /// The containers that have begun and not ended, from the outermost.
    std::vector<json_container*> open_;
};

/// Passes a stream on to the parser, and stops it from gathering one endless token in memory.
class limited_input : public std::streambuf {
public:
    // NOLINTNEXTLINE(*-member-init): the buffer is written before it is read
    limited_input(std::istream& source, json_builder& builder)
        : source_{&source}, builder_{&builder} {}

protected:
    int_type underflow() override {
        // Only a buffer in which no token has ended counts, so a text at the limit always passes.
        const bool has_progressed = std::exchange(tokens_, builder_->tokens) != builder_->tokens;
        stalled_bytes_ =
            has_progressed ? 0 : stalled_bytes_ + static_cast<std::size_t>(egptr() - eback());
        if (stalled_bytes_ > max_line_bytes) {
            fail("a text or number is longer than ", max_line_bytes >> 20,
                 " MiB, which is the limit");
        }
        const std::streamsize size = source_->read(buffer_.data(), std::ssize(buffer_)).gcount();
        if (source_->bad()) {
            fail("reading failed");
        }
        builder_->has_input_ended = size == 0;
        setg(buffer_.data(), buffer_.data(), buffer_.data() + size);
        return size > 0 ? traits_type::to_int_type(buffer_[0]) : traits_type::eof();
    }

private:
    std::istream* source_;
    json_builder* builder_;
    std::uint64_t tokens_ = 0;
    std::size_t stalled_bytes_ = 0;
    std::array<char, 16384> buffer_;
};

/// Gives this thread the "C" locale for as long as it lives. nlohmann/json reads numbers through
/// the current locale, and aborts if its decimal point has several bytes, as in ps_AF.
class c_locale_scope {
public:
    c_locale_scope() : own_{newlocale(LC_ALL_MASK, "C", nullptr)} {
        if (own_ == nullptr) {
            throw std::bad_alloc{};
        }
        callers_ = uselocale(own_);
    }

    c_locale_scope(const c_locale_scope&) = delete;
    c_locale_scope& operator=(const c_locale_scope&) = delete;

    ~c_locale_scope() {
        uselocale(callers_);
        freelocale(own_);
    }

private:
    locale_t own_;
    locale_t callers_ = nullptr;
};

/// Reads `source` to its end. Bad syntax is a `problem` of the result, and passing a limit an
/// error.
inline parsed_json parse_json(std::istream& source) {
    const c_locale_scope locale;
    json_builder builder;
    limited_input limited{source, builder};
    std::istream input{&limited};
    nlohmann::json::sax_parse(input, &builder);
    return std::move(builder.result);
}

}  // namespace assay::detail
