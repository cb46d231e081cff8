#pragma once

// Comparing the tensors that two runs kept, where their bits differ.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/io/kept_tensors.hpp>
#include <assay/monitor/diff.hpp>

namespace assay {

/// A value passes if |got - expected| <= absolute + relative * |expected|, or if at most `ulps`
/// steps of its type lie between them. NaN matches only NaN, and an infinity only itself.
struct tolerance {
    double absolute = 0;
    double relative = 0;
    integer<std::uint64_t> ulps = 0;
};

namespace detail {

/// The place of a finite value among those of its type.
template <class T>
int128 rank_of(const T& x) {
    if constexpr (real_element<T>) {
        const word_t<T> magnitude = bits_of(x) & float_layout<T>::magnitude;
        return bits_of(x) < 0 ? -magnitude : magnitude;
    } else {
        return x;  // NOLINT(*-signed-char-misuse): a number, not text
    }
}

class error_meter {
public:
    explicit error_meter(const tolerance& allowed) : allowed_{allowed} {}

    tensor_errors errors;
    /// Where the first value beyond the tolerance is.
    std::string first_beyond;

    /// Both have one type and shape.
    void add(const kept_tensor& expected, const kept_tensor& got) {
        with_kept_type(got, [&]<class T>(T) {
            this->add_values(read_kept<T>(expected), read_kept<T>(got), got);
        });
    }

private:
    template <class T>
    void add_values(const std::vector<T>& expected, const std::vector<T>& got,
                    const kept_tensor& file) {
        errors.count += got.size();
        for (std::size_t i = 0; i < got.size(); ++i) {
            if (digest_bits(expected[i]) != digest_bits(got[i]) && !passes(expected[i], got[i]) &&
                errors.beyond_tolerance++ == 0) {
                first_beyond = joined(coordinates_text(i / parts_of(file), file.record.shape),
                                      " of ", printable(file.file));
            }
        }
    }

    template <class T>
    bool passes(const T& expected, const T& got) {
        if (!is_finite(expected) || !is_finite(got)) {
            errors.absolute = errors.relative = unbounded();
            errors.ulps = std::numeric_limits<std::uint64_t>::max();
            return false;
        }
        const int128 steps = rank_of(got) - rank_of(expected);
        const auto ulps = static_cast<std::uint64_t>(steps < 0 ? -steps : steps);
        const double size = std::abs(static_cast<double>(expected));
        const double distance =
            std::integral<T> ? static_cast<double>(ulps)
                             : std::abs(static_cast<double>(got) - static_cast<double>(expected));
        errors.absolute = std::max(errors.absolute, distance);
        if (ulps > 0) {
            errors.relative = std::max(errors.relative, size > 0 ? distance / size : unbounded());
        }
        errors.ulps = std::max(errors.ulps, ulps);
        if (!is_finite_value(distance)) {  // halves cannot overflow, as both sides could otherwise
            const double half =
                std::abs(static_cast<double>(got) / 2 - static_cast<double>(expected) / 2);
            return ulps <= allowed_.ulps ||
                   half <= allowed_.absolute / 2 + allowed_.relative * (size / 2);
        }
        return ulps <= allowed_.ulps || distance <= allowed_.absolute + allowed_.relative * size;
    }

    static double unbounded() {
        return std::bit_cast<double>(opaque(float_layout<double>::infinity));
    }

    tolerance allowed_;
};

/// Adds the errors to `difference`, and returns whether they are all within the tolerance.
inline bool measure(step_difference& difference, const recorded_step& expected,
                    const recorded_step& got, const tolerance& allowed) {
    const auto same_form = [](const kept_tensor& a, const kept_tensor& b) {
        return a.record.type == b.record.type && a.record.shape == b.record.shape;
    };
    if (expected.kept.empty() || got.kept.empty()) {
        difference.text += "\n  no tolerance applies, since the output was not kept in both runs";
        return false;
    }
    if (!std::ranges::equal(expected.kept, got.kept, same_form)) {
        difference.text +=
            "\n  no tolerance applies, since the kept tensors differ in type or shape";
        return false;
    }
    error_meter meter{allowed};
    for (std::size_t i = 0; i < got.kept.size(); ++i) {
        meter.add(expected.kept[i], got.kept[i]);
    }
    const tensor_errors& errors = difference.errors.emplace(meter.errors);
    const std::string sizes = joined(
        "greatest errors: absolute ", text_of(errors.absolute, 3), ", relative ",
        text_of(errors.relative, 3), ", ",
        errors.ulps == std::numeric_limits<std::uint64_t>::max() ? "inf" : text_of(errors.ulps),
        " ULP");
    if (errors.beyond_tolerance == 0) {
        difference.text =
            joined(step_text(got.index, difference.got_entry.value_or(0),
                             joined(" (", printable(got.name), "): within tolerance")),
                   "; ", sizes,
                   expected.inputs.size() == got.inputs.size()
                       ? ""
                       : joined("; also ", input_count_text(expected, got)));
        return true;
    }
    difference.text +=
        joined("\n  ", sizes, "\n  beyond tolerance: ", errors.beyond_tolerance, " of ",
               counted(errors.count, "value"), ", first at ", meter.first_beyond);
    return false;
}

}  // namespace detail

/// As `diff`, and then measures the error of each differing output that both runs kept. Steps that
/// are within the tolerance move to `tolerated`.
[[nodiscard]] inline trace_diff diff(const trace& expected, const trace& got,
                                     const tolerance& allowed) {
    static_cast<void>(allowed.ulps.within("diff", "ulps", 0));
    for (const auto& [name, bound] :
         {std::pair{"absolute", &allowed.absolute}, {"relative", &allowed.relative}}) {
        if (!detail::is_finite(*bound) || *bound < 0) {
            detail::fail("diff: the ", name, " tolerance is ", *bound,
                         ", but must be finite and at least 0");
        }
    }
    trace_diff result = diff(expected, got);
    for (step_difference& difference : std::exchange(result.steps, {})) {
        const bool has_pair = difference.kind >= mismatch::input;
        const std::size_t i = difference.expected_entry.value_or(0);
        const std::size_t j = difference.got_entry.value_or(0);
        if (!has_pair || got.steps[j].is_note() || !detail::in_standard_mode([&] {
                return detail::measure(difference, expected.steps[i], got.steps[j], allowed);
            })) {
            result.steps.push_back(std::move(difference));
            continue;
        }
        result.tolerated.push_back(std::move(difference));
        if (auto unread = detail::uncompared(expected.steps[i], i, got.steps[j], j)) {
            result.not_compared.push_back(std::move(*unread));
        }
    }
    return result;
}

}  // namespace assay
