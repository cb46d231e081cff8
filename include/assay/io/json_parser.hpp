#pragma once

// Reads JSON within the limits of limits.hpp. nlohmann/json does the parsing, but its own tree is
// not used: that allocates in its destructor, which ends the program when memory has run out.

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <new>
#include <streambuf>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include <assay/core/error.hpp>
#include <assay/io/limits.hpp>

namespace assay::detail {

/// The kinds of JSON value. A `count` is a whole number that is not negative, and a `real` is any
/// other number.
enum class json_kind : std::uint8_t { null, flag, count, real, text, list, object };

/// One value in a `json_document`.
struct json_value {
    json_kind kind = json_kind::null;
    /// The number of bytes in a text.
    std::uint32_t length = 0;
    /// The bits of a flag or a number. For a text, this is its offset in the document's `texts`,
    /// and for a list or an object its index in the document's `containers`.
    std::uint64_t data = 0;
};

/// The result of parsing JSON text.
struct json_document {
    json_value root{};
    /// The items of each list and object. An object's items are its keys and values in turn.
    std::vector<std::vector<json_value>> containers{};
    /// The bytes of all texts and keys, one after another.
    std::string texts{};
    /// Says what is wrong with the syntax. It is empty if the input was one JSON value.
    std::string problem{};
};

/// Builds a `json_document` from the events of nlohmann/json's parser. The public functions are the
/// SAX interface that the parser calls.
class json_builder {
public:
    json_document result;
    /// The number of keys and values that have been read.
    std::uint64_t tokens = 0;
    /// Whether the parser has asked for a byte past the end of a stream.
    bool has_input_ended = false;

    bool null() { return add({}); }
    bool boolean(bool flag) { return add({json_kind::flag, 0, flag ? 1U : 0U}); }
    bool number_unsigned(std::uint64_t number) { return add({json_kind::count, 0, number}); }
    bool number_integer(std::int64_t number) { return add_real(static_cast<double>(number)); }
    bool number_float(double number, const std::string& /*text*/) { return add_real(number); }
    static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }  // not in JSON text

    [[gnu::noinline]] bool string(std::string& text) {
        // The limit on the length of a line or a text keeps the size within 32 bits.
        add({json_kind::text, static_cast<std::uint32_t>(text.size()), result.texts.size()});
        result.texts += text;
        return true;
    }

    bool key(std::string& name) { return string(name); }
    bool start_object(std::size_t /*size*/) { return open(json_kind::object); }
    bool start_array(std::size_t /*size*/) { return open(json_kind::list); }
    bool end_object() { return end_array(); }

    bool end_array() {
        --depth_;
        return true;
    }

    [[gnu::cold]] bool parse_error(std::size_t byte, const std::string& /*token*/,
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
    bool add_real(double number) {
        return add({json_kind::real, 0, std::bit_cast<std::uint64_t>(number)});
    }

    [[gnu::noinline]] bool add(json_value value) {
        ++tokens;
        if (depth_ == 0) {
            result.root = value;
            return true;
        }
        const json_value& parent = open_[depth_ - 1];
        std::vector<json_value>& items = result.containers[parent.data];
        const std::size_t most = max_list_items * (parent.kind == json_kind::object ? 2 : 1);
        if (items.size() == most) {
            fail("a list or object has more than ", max_list_items, " items, which is the limit");
        }
        if (items.size() == items.capacity()) {
            items.reserve(std::min(2 * items.size() + 3, most));
        }
        items.push_back(value);
        return true;
    }

    [[gnu::noinline]] bool open(json_kind kind) {
        if (depth_ == max_file_nesting) {
            fail("lists and objects nest more than ", max_file_nesting,
                 " deep, which is the limit");
        }
        const json_value container{kind, 0, result.containers.size()};
        result.containers.emplace_back();
        add(container);
        open_[depth_++] = container;
        return true;
    }

    /// The first `depth_` items are the lists and objects that have not ended yet, outermost first.
    std::array<json_value, max_file_nesting> open_{};
    std::size_t depth_ = 0;
};

/// Passes a stream on to the parser, and throws if one token passes the limit on length. The parser
/// would otherwise gather a token of any length in memory.
class limited_input : public std::streambuf {
public:
    // NOLINTNEXTLINE(*-member-init): the buffer is written before it is read
    limited_input(std::istream& source, json_builder& builder)
        : source_{&source}, builder_{&builder} {}

protected:
    int_type underflow() override {
        // A buffer counts only if no token ended in it, so a text at the limit always passes.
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

/// Runs nlohmann/json's text parser over one of its input adapters. The public `json::sax_parse`
/// makes the same call, but also compiles the readers of five binary formats, which takes seconds.
template <class Adapter, class Builder>
auto run_json_parser(Adapter input, Builder& builder) {
    const c_locale_scope locale;
    nlohmann::detail::parser<nlohmann::json, Adapter>(std::move(input)).sax_parse(&builder);
    return std::move(builder.result);
}

/// Passes the events of a text to `builder`, and returns its `result`.
template <class Builder>
auto parse_json_text(std::string_view text, Builder& builder) {
    return run_json_parser(nlohmann::detail::input_adapter(text.data(), text.data() + text.size()),
                           builder);
}

/// Parses a text whose length the caller has limited. Bad syntax sets the result's `problem`, and
/// passing a limit throws.
inline json_document parse_json_line(std::string_view line) {
    json_builder builder;
    return parse_json_text(line, builder);
}

/// Parses a stream to its end. Bad syntax sets the result's `problem`, and passing a limit throws.
template <class = void>
json_document parse_json_stream(std::istream& source) {
    json_builder builder;
    limited_input limited{source, builder};
    std::istream input{&limited};
    return run_json_parser(nlohmann::detail::input_adapter(input), builder);
}

}  // namespace assay::detail
