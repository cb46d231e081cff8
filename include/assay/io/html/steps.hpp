#pragma once

// One step of a report.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <assay/io/html/charts.hpp>
#include <assay/io/html/markup.hpp>
#include <assay/io/kept_tensors.hpp>
#include <assay/monitor/diff.hpp>
#include <assay/monitor/sketch.hpp>

namespace assay::detail {

struct report_row {
    /// Of a pair of traces, the second one's step, unless that is missing.
    const recorded_step* step;
    std::size_t entry;
    const recorded_step* expected = nullptr;
    const step_difference* difference = nullptr;
    bool is_tolerated = false;
    /// Says what was not read, if anything.
    std::string_view unread{};

    [[nodiscard]] bool differs() const { return difference != nullptr && !is_tolerated; }

    /// A step that returns a summary only tells of bad values.
    [[nodiscard]] summary own_values() const {
        return step->output.type.starts_with("summary(") ? summary{} : step->output.summary;
    }

    [[nodiscard]] bool has_nan() const { return own_values().nan > 0; }
    [[nodiscard]] bool has_nonfinite() const { return own_values().finite() < own_values().count; }
    [[nodiscard]] bool is_bad() const { return differs() || has_nonfinite(); }

    [[nodiscard]] std::optional<double> seconds() const {
        return step->details ? step->details->seconds : std::nullopt;
    }
};

inline std::string duration_text(double seconds) {
    if (seconds >= 1e-3) {
        return seconds >= 1 ? joined(text_of(seconds, 4), " s")
                            : joined(text_of(1e3 * seconds, 4), " ms");
    }
    return joined(text_of(1e6 * seconds, 4), " &micro;s");
}

/// The recorded histogram, or that of a lone kept tensor.
inline std::string histogram_markup(const recorded_step& step) {
    if (step.details || step.kept.size() != 1) {
        return step.details ? sketch_markup(step.details->histogram) : "";
    }
    try {
        std::vector<double> values;
        with_kept_type(step.kept.front(), [&]<class T>(T) {
            const std::vector<T> kept = read_kept<T>(step.kept.front());
            values.assign(kept.begin(), kept.end());
        });
        return sketch_markup(sketch_of(scalar{}, values, summarize(scalar{}, values)));
    } catch (const error& cause) {
        return tag("p", "dim", escaped(cause.what()));
    }
}

inline std::string values_markup(const recorded_step& step) {
    if (step.is_note()) {
        return tag("pre", "", escaped(step.text, true));
    }
    const summary& s = step.output.summary;
    if (step.output.type == unread_type) {
        return tag("p", "dim", step.output.to_string());
    }
    std::string text = joined(escaped(step.output.type), " ", shape_text(step.output.shape));
    const int digits = s.finite() > 0 ? digits_to_tell_apart(s.min, s.max, 4) : 0;
    if (s.count == 1 && s.finite() == 1) {
        text += joined(" &middot; ", s.min);
    } else if (s.finite() > 0) {
        text += joined(" &middot; ", text_of(s.min, digits), " to ", text_of(s.max, digits),
                       " &middot; mean&nbsp;", text_of(s.mean, digits), " &middot; stddev&nbsp;",
                       text_of(s.stddev, 4));
    }
    text += s.zeros > 0 && s.count > 1 ? joined(" &middot; ", counted(s.zeros, "zero")) : "";
    for (const auto& [count, name] :
         {std::pair{s.nan, "NaN"}, {s.pos_inf, "+inf"}, {s.neg_inf, "-inf"}}) {
        text += count > 0 ? joined(" &middot; ", tag("b", "", joined(count, "&nbsp;", name))) : "";
    }
    return tag("p", "", text);
}

/// The summaries in a difference's text are left out, since the row shows them more legibly.
inline std::string difference_markup(const report_row& row) {
    const bool shows_both = row.expected != nullptr && !row.step->is_note();
    std::string text = shows_both ? tag("p", "dim", "expected") + values_markup(*row.expected) : "";
    for (const std::string_view line : lines_of(row.difference->text)) {
        if (!shows_both || !(line.starts_with("  expected: ") || line.starts_with("  got: "))) {
            text += tag("p", "dim", escaped(line));
        }
    }
    return text;
}

/// `slowest` is the longest time of any step. Only a row with an `id` can be linked to.
inline std::string row_markup(const report_row& row, double slowest,
                              std::optional<std::size_t> id) {
    const recorded_step& step = *row.step;
    std::string words =
        tag("h3", "", joined(tag("span", "dim", text_of(row.entry)), " ", name_markup(step.name))) +
        values_markup(step);
    if (step.details && !step.details->first_bad.empty()) {
        words += tag("p", "", tag("b", "", joined("first: ", escaped(step.details->first_bad))));
    }
    if (!row.unread.empty()) {
        words += tag("p", "", tag("b", "", escaped(row.unread)));
    }
    if (row.difference != nullptr) {
        words += difference_markup(row);
    }
    if (const std::optional<double> seconds = row.seconds()) {
        words +=
            tag("p", "dim",
                joined(duration_text(*seconds), R"(<span class="time" style="width:)",
                       slowest > 0 ? std::lround(50 * *seconds / slowest) : 0, R"(%"></span>)"));
    }
    std::string charts = step.output.summary.count > 1 ? histogram_markup(step) : "";
    if (const std::string other = row.expected != nullptr ? histogram_markup(*row.expected) : "";
        !other.empty() && row.expected->output.summary.count > 1) {
        charts = joined(tag("p", "dim", "expected"), other, tag("p", "dim", "got"), charts);
    }
    return joined(R"(<section class="step)", row.is_bad() ? " bad" : "",
                  id ? joined(R"(" id="s)", *id) : "", R"(">)", tag("div", "", words),
                  tag("div", "", charts), "</section>\n");
}

}  // namespace assay::detail
