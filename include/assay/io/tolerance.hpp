#pragma once

// Measures how far apart the tensors that two runs kept are, at the steps whose bits differ.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <assay/core/float_mode.hpp>
#include <assay/core/integer.hpp>
#include <assay/io/kept_values.hpp>
#include <assay/monitor/diff.hpp>

namespace assay {

/// The error that `diff` allows in each value of a kept tensor. A value passes if
/// `|got - expected| <= absolute + relative * |expected|`, or if the two are at most `ulps` apart.
/// NaN matches only NaN, and an infinity only itself.
struct tolerance {
    /// The error that is allowed whatever the value's size. It must be finite and at least 0.
    double absolute = 0;
    /// The further error that is allowed, as a share of the expected magnitude. It must be finite
    /// and at least 0.
    double relative = 0;
    /// The error that is allowed in units in the last place, which are steps from one value of the
    /// element type to the next. It must be at least 0.
    integer<std::uint64_t> ulps = 0;
};

namespace detail {

/// Accumulates the errors between pairs of kept tensors.
class error_meter {
public:
    explicit error_meter(const tolerance& allowed) : allowed_{allowed} {}

    tensor_errors errors;
    /// The coordinates and the file of the first value that is beyond the tolerance.
    std::string first_beyond;

    /// Reads and compares two tensors, which must have the same type and shape.
    [[gnu::cold]] void add(const kept_tensor& expected, const kept_tensor& got) {
        const kept_values got_values{got};
        const std::size_t first = compare(kept_values{expected}, got_values);
        if (first < got_values.size() && first_beyond.empty()) {
            first_beyond = joined(coordinates_text(first / parts_of(got), got.record.shape), " of ",
                                  printable(got.file));
        }
    }

private:
    /// Returns the index of the first value beyond the tolerance, or the size if there is none.
    [[gnu::noinline]] std::size_t compare(const kept_values& expected, const kept_values& got) {
        std::size_t first = got.size();
        errors.count += got.size();
        for (std::size_t i = 0; i < got.size(); ++i) {
            if (expected.bits(i) != got.bits(i) &&
                !passes(got.type(), expected.bits(i), got.bits(i))) {
                ++errors.beyond_tolerance;
                first = std::min(first, i);
            }
        }
        return first;
    }

    /// Records the errors between two different numbers, and returns whether they are tolerated.
    bool passes(const number_type& type, std::uint64_t expected_bits, std::uint64_t got_bits) {
        if (!type.is_finite(expected_bits) || !type.is_finite(got_bits)) {
            errors.absolute = errors.relative = unbounded();
            errors.ulps = std::numeric_limits<std::uint64_t>::max();
            return false;
        }
        const int128 steps = type.rank(got_bits) - type.rank(expected_bits);
        const auto ulps = static_cast<std::uint64_t>(steps < 0 ? -steps : steps);
        const double expected = type.value(expected_bits);
        const double got = type.value(got_bits);
        const double size = std::abs(expected);
        const double distance =
            type.is_integer() ? static_cast<double>(ulps) : std::abs(got - expected);
        errors.absolute = std::max(errors.absolute, distance);
        if (ulps > 0) {
            errors.relative = std::max(errors.relative, size > 0 ? distance / size : unbounded());
        }
        errors.ulps = std::max(errors.ulps, ulps);
        if (!is_finite_value(distance)) {
            // The distance overflowed, and the bound may too, so both are compared at half size.
            return ulps <= allowed_.ulps ||
                   std::abs(got / 2 - expected / 2) <=
                       allowed_.absolute / 2 + allowed_.relative * (size / 2);
        }
        return ulps <= allowed_.ulps || distance <= allowed_.absolute + allowed_.relative * size;
    }

    /// Returns +infinity. It is not a constant, which -ffast-math would be free to discard.
    static double unbounded() {
        return std::bit_cast<double>(opaque(float_layout<double>::infinity));
    }

    tolerance allowed_;
};

/// Measures the errors of a step's kept tensors, and stores them in `difference`. If they are
/// within the tolerance, it rewrites the difference's text to say so, and returns an empty string.
/// Otherwise it returns lines that say why not, each of which starts with a line break.
template <class = void>
[[gnu::cold]] std::string apply_tolerance(step_difference& difference,
                                          const recorded_step& expected, const recorded_step& got,
                                          const tolerance& allowed) {
    if (expected.kept.empty() || got.kept.empty()) {
        return "\n  no tolerance applies, since the output was not kept in both runs";
    }
    const auto same_form = [](const kept_tensor& a, const kept_tensor& b) {
        return a.record.type == b.record.type && a.record.shape == b.record.shape;
    };
    if (!std::equal(expected.kept.begin(), expected.kept.end(), got.kept.begin(), got.kept.end(),
                    same_form)) {
        return "\n  no tolerance applies, since the kept tensors differ in type or shape";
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
    if (errors.beyond_tolerance > 0) {
        return joined("\n  ", sizes, "\n  beyond tolerance: ", errors.beyond_tolerance, " of ",
                      counted(errors.count, "value"), ", first at ", meter.first_beyond);
    }
    difference.text = joined(step_text(got.index, difference.got_entry.value_or(0),
                                       joined(" (", printable(got.name), "): within tolerance")),
                             "; ", sizes,
                             expected.inputs.size() == got.inputs.size()
                                 ? ""
                                 : joined("; also ", input_count_text(expected, got)));
    return "";
}

/// The result of comparing two traces with a tolerance.
struct tolerance_diff {
    trace_diff found{};
    /// For each of `found.steps`, the lines that say why the tolerance does not cover it. The
    /// step's text ends with them too, but a report shows them apart.
    std::vector<std::string> reasons{};
};

[[gnu::cold]] inline void check_tolerance(const char* name, const double& bound) {
    if (!is_finite(bound) || bound < 0) {
        fail("diff: the ", name, " tolerance is ", bound, ", but must be finite and at least 0");
    }
}

template <class = void>
[[gnu::cold]] tolerance_diff diff_with_tolerance(const trace& expected, const trace& got,
                                                 const tolerance& allowed) {
    static_cast<void>(allowed.ulps.within("diff", "ulps", 0));
    check_tolerance("absolute", allowed.absolute);
    check_tolerance("relative", allowed.relative);
    tolerance_diff result{diff(expected, got)};
    trace_diff& found = result.found;
    for (step_difference& difference : std::exchange(found.steps, {})) {
        const std::size_t i = difference.expected_entry.value_or(0);
        const std::size_t j = difference.got_entry.value_or(0);
        const bool is_measurable = difference.kind >= mismatch::input && !got.steps[j].is_note();
        std::string reason;
        if (is_measurable) {
            reason = in_standard_mode([&] {
                return apply_tolerance(difference, expected.steps[i], got.steps[j], allowed);
            });
        }
        if (!is_measurable || !reason.empty()) {
            difference.text += reason;
            found.steps.push_back(std::move(difference));
            result.reasons.push_back(std::move(reason));
            continue;
        }
        found.tolerated.push_back(std::move(difference));
        if (auto unread = uncompared(expected.steps[i], i, got.steps[j], j)) {
            found.not_compared.push_back(std::move(*unread));
        }
    }
    return result;
}

}  // namespace detail

/// Compares two traces as `diff(expected, got)` does, and then measures the error of each differing
/// output that both runs kept. Steps that are within the tolerance are listed in `tolerated`
/// instead of `steps`.
///
/// Throws `assay::error` if a bound of `allowed` is negative or not finite, or if the file of a
/// kept tensor that it needs is missing or damaged.
template <class = void>
[[nodiscard]] trace_diff diff(const trace& expected, const trace& got, const tolerance& allowed) {
    return detail::diff_with_tolerance(expected, got, allowed).found;
}

}  // namespace assay
