#pragma once

// What is kept of a value. docs/formats.md fixes the type's name and the digest.

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <assay/monitor/components.hpp>
#include <assay/monitor/recorded_type.hpp>
#include <assay/summary/digest.hpp>
#include <assay/summary/summarize.hpp>

namespace assay {

struct value_record {
    /// "float32", "histogram(uint64, float64)"; "other" for a type that assay cannot read, and
    /// "tuple(float32) and other" where it could read only a part.
    std::string type{};
    /// For several tensors in one value, that of the first.
    std::vector<std::int64_t> shape{};
    std::uint64_t digest = 0;
    assay::summary summary{};

    friend bool operator==(const value_record&, const value_record&) = default;

    /// The type, shape and summary, on one line.
    [[nodiscard]] std::string to_string() const {
        if (type == detail::unread_type) {
            return "a type that assay cannot read";
        }
        const std::string kind =
            detail::joined(detail::printable(type), " ", detail::shape_text(shape), ", ");
        const bool is_number = shape.empty() && summary.count == 1 && summary.finite() == 1;
        return kind + (is_number ? detail::text_of(summary.min) : summary.to_string());
    }
};

namespace detail {

/// Which of the passes over a value's elements are wanted.
struct passes {
    bool digest = true;
    bool summary = true;
};

template <class Backend, class X>
value_record record_tensor(const Backend& exec, const X& x, passes wanted) {
    const extents shape = shape_of(x);
    return {type_name<element_t<X>>(),
            {shape.begin(), shape.end()},
            wanted.digest ? digest(exec, x) : 0,
            wanted.summary ? summarize(exec, x) : summary{}};
}

inline value_record combined(std::string_view kind, const std::vector<value_record>& parts) {
    if (kind.empty()) {
        return parts.front();
    }
    value_record whole{.shape = parts.empty() ? std::vector<std::int64_t>{} : parts[0].shape};
    std::string types;
    std::vector<std::uint64_t> numbers;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (i == 0 || parts[i].type != parts[i - 1].type) {
            types += joined(i == 0 ? "" : ", ", parts[i].type);
        }
        numbers.push_back(parts[i].digest);
        numbers.push_back(parts[i].shape.size());
        numbers.insert(numbers.end(), parts[i].shape.begin(), parts[i].shape.end());
        whole.summary += parts[i].summary;
    }
    whole.type = joined(kind, "(", types, ")");
    whole.digest = digest(scalar{}, numbers);
    return whole;
}

/// A record, and for a value with a complex member the digest of its other members. That is the
/// digest which release 0.2 gave the value, so its traces can still be compared in those members.
struct read_value : value_record {
    std::uint64_t real_digest = 0;
};

inline read_value record_of_parts(std::string_view kind, std::vector<value_record> parts,
                                  bool is_whole) {
    read_value whole{combined(kind, parts)};
    if (!is_whole) {
        whole.type += unread_suffix;
    }
    if (has_complex_member(whole.type)) {
        std::erase_if(parts,
                      [](const value_record& part) { return part.type.starts_with("complex"); });
        whole.real_digest = combined(kind, parts).digest;
    }
    return whole;
}

template <class Backend, class Value>
read_value record_value([[maybe_unused]] const Backend& exec, [[maybe_unused]] const Value& value,
                        [[maybe_unused]] passes wanted = {}) {
    read_value whole{{.type = std::string{unread_type}}};
    if constexpr (has_components<Value>) {
        std::vector<value_record> parts;
        bool is_whole = wholly_readable<Value>;
        for_each_component(
            exec, value, [&](const auto& side, const auto& x, const component& part) {
                is_whole = is_whole && !part.is_rounded;
                parts.push_back(
                    record_tensor(side, x, {wanted.digest, wanted.summary && part.is_data}));
            });
        if (is_whole || !parts.empty()) {
            whole = record_of_parts(component_traits<Value>::kind, std::move(parts), is_whole);
        }
    }
    if constexpr (std::same_as<Value, summary>) {
        whole.summary = value;
    }
    return whole;
}

}  // namespace detail
}  // namespace assay
