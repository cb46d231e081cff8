#pragma once

// A report's parts in order: what was found, the run at a glance, the graph, and each step.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/io/html/diagram.hpp>
#include <assay/io/html/steps.hpp>
#include <assay/io/html/verdict.hpp>

namespace assay::detail {

inline std::vector<report_row> rows_of(const trace& run) {
    std::vector<report_row> rows;
    rows.reserve(run.size());
    for (std::size_t entry = 0; entry < run.size(); ++entry) {
        rows.push_back({&run.steps[entry], entry});
        if (has_unread_part(run.steps[entry].output.type)) {
            rows.back().unread =
                is_unread(run.steps[entry].output.type)
                    ? "not compared or checked, since assay could not read the output"
                    : "not compared or checked in full, since assay could not read part of the "
                      "output";
        }
    }
    return rows;
}

/// The steps of `got`, with each missing step where it should have come.
inline std::vector<report_row> rows_of(const trace& expected, const trace& got,
                                       const trace_diff& found) {
    std::vector<report_row> own = rows_of(got);
    const auto mark = [&](const step_difference& difference, bool is_tolerated) {
        report_row& row = own[difference.got_entry.value_or(0)];
        row.expected =
            difference.expected_entry ? &expected.steps[*difference.expected_entry] : nullptr;
        row.difference = &difference;
        row.is_tolerated = is_tolerated;
    };
    for (const step_difference& difference : found.tolerated) {
        mark(difference, true);
    }
    for (const uncompared_step& step : found.not_compared) {
        own[step.got_entry].unread = step.text;
    }
    std::vector<report_row> rows;
    std::size_t taken = 0;
    std::size_t missing = 0;
    std::size_t extra = 0;
    for (const step_difference& difference : found.steps) {
        if (difference.got_entry) {
            mark(difference, false);
            extra += difference.expected_entry ? 0U : 1U;
            continue;
        }
        const std::size_t entry = difference.expected_entry.value_or(0);
        for (const std::size_t before = entry - missing++ + extra; taken < before; ++taken) {
            rows.push_back(own[taken]);
        }
        rows.push_back({&expected.steps[entry], entry, nullptr, &difference});
    }
    rows.insert(rows.end(), own.begin() + static_cast<std::ptrdiff_t>(taken), own.end());
    return rows;
}

class report_page {
public:
    /// A longer trace shows this many steps, around its leading finding.
    static constexpr std::size_t most_rows = 5000;

    report_page(std::vector<report_row> rows, report_verdict verdict)
        : rows_{std::move(rows)}, verdict_{std::move(verdict)} {
        find("The runs diverge at", &report_row::differs);
        find("The first NaN is in", &report_row::has_nan);
        find("The first infinity is in", &report_row::has_nonfinite);
        const std::size_t lead = findings_.empty() ? 0 : findings_.front().row;
        end_ = std::min(rows_.size(), std::max(lead + most_rows / 2, most_rows));
        begin_ = end_ - std::min(end_, most_rows);
        for (const report_row& row : rows_) {
            slowest_ = std::max(slowest_, row.seconds().value_or(0));
            seconds_ += row.seconds().value_or(0);
        }
    }

    [[nodiscard]] std::string markup(std::string_view title) const {
        return joined("<!DOCTYPE html>\n", R"(<html lang="en"><head><meta charset="utf-8">)",
                      R"(<meta name="viewport" content="width=device-width,initial-scale=1">)",
                      R"(<meta http-equiv="Content-Security-Policy" )",
                      R"(content="default-src 'none'; style-src 'unsafe-inline'">)",
                      tag("title", "", escaped(title)), tag("style", "", report_style),
                      "</head><body>\n", header(title), overview(), graph(), steps(),
                      "</body></html>\n");
    }

private:
    struct bad_value_place {
        std::string_view words;
        std::size_t row;
    };

    /// A step with a NaN is not reported again for being the first that is not finite.
    void find(std::string_view words, bool (report_row::*test)() const) {
        const auto found = std::ranges::find_if(rows_, test);
        if (found != rows_.end() && (test != &report_row::has_nonfinite || !found->has_nan())) {
            findings_.push_back({words, static_cast<std::size_t>(found - rows_.begin())});
        }
    }

    [[nodiscard]] std::string sentence(const bad_value_place& found) const {
        const report_row& row = rows_[found.row];
        const std::string name = name_markup(row.step->name);
        return joined(found.words, " step ", row.entry, ", ",
                      found.row >= begin_ && found.row < end_
                          ? joined(R"(<a href="#s)", found.row, R"(">)", name, "</a>")
                          : name);
    }

    [[nodiscard]] std::string header(std::string_view title) const {
        const bool leads =
            !findings_.empty() && (!verdict_.is_pair || rows_[findings_[0].row].differs());
        std::string text = tag("h1", "", leads ? sentence(findings_.front()) : verdict_.heading);
        for (std::size_t i = leads ? 1 : 0; i < findings_.size(); ++i) {
            text += tag("p", "", sentence(findings_[i]));
        }
        const auto differing = std::ranges::count_if(rows_, &report_row::differs);
        const auto tolerated = std::ranges::count_if(rows_, &report_row::is_tolerated);
        const auto unread =
            std::ranges::count_if(rows_, [](const report_row& row) { return !row.unread.empty(); });
        text += tag(
            "p", "dim",
            joined(name_markup(title), " &middot; ", counted(rows_.size(), "step"),
                   verdict_.is_pair ? joined(", ", differing, " differing") : "",
                   tolerated > 0 ? joined(", ", tolerated, " within tolerance") : "",
                   unread > 0 ? joined(", ", tag("b", "", joined(unread, " not compared"))) : "",
                   seconds_ > 0 ? joined(" &middot; ", duration_text(seconds_)) : "",
                   verdict_.is_complete ? "" : " &middot; <b>the recording was cut short</b>"));
        if (!verdict_.unmatched.empty()) {
            text += tag("p", "", tag("b", "", escaped(unmatched_text(verdict_.unmatched))));
        }
        if (leads) {
            text += row_markup(rows_[findings_.front().row], slowest_, std::nullopt);
        }
        return tag("header", findings_.empty() && verdict_.is_conclusive ? "" : "bad", text) + '\n';
    }

    /// A few steps are their own overview.
    [[nodiscard]] std::string overview() const {
        std::vector<step_outline> outlines(rows_.size());
        std::ranges::transform(rows_, outlines.begin(), [](const report_row& row) {
            const summary s = row.own_values();
            return step_outline{s.finite() > 0 ? std::max(-s.min, s.max) : 0, row.is_bad()};
        });
        return rows_.size() < 12 ? "" : "<h2>Overview</h2>" + overview_markup(outlines) + '\n';
    }

    [[nodiscard]] std::string graph() const {
        diagram drawn;
        for (std::size_t i = begin_; i < end_; ++i) {
            if (!rows_[i].step->is_note()) {
                drawn.add(*rows_[i].step, i, rows_[i].is_bad());
            }
        }
        return drawn.markup();
    }

    [[nodiscard]] std::string steps() const {
        const bool has_details = std::ranges::any_of(
            rows_, [](const report_row& row) { return row.step->details.has_value(); });
        std::string text = "<h2>Steps</h2>";
        text += tag("p", "dim",
                    joined(end_ - begin_ < rows_.size()
                               ? joined("These are ", end_ - begin_, " of the ", rows_.size(), ". ")
                               : "",
                           "Histograms show finite values, and their heights are logarithmic.",
                           has_details ? ""
                                       : " This trace has no times, and histograms only of kept "
                                         "tensors; assay::reporter records both."));
        for (std::size_t i = begin_; i < end_; ++i) {
            text += row_markup(rows_[i], slowest_, i);
        }
        return text;
    }

    std::vector<report_row> rows_;
    report_verdict verdict_;
    /// The leading one first.
    std::vector<bad_value_place> findings_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    double slowest_ = 0;
    double seconds_ = 0;
};

}  // namespace assay::detail
