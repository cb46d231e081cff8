#pragma once

// Bar charts that stretch to any width. Their labels are HTML, which does not stretch.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <assay/io/html/markup.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

/// One bar for each share of the full height. A share above 0 is always tall enough to see.
inline std::string bars_markup(const std::vector<double>& shares, std::string_view style = {}) {
    std::string outline = "M0 100";
    for (const double share : shares) {
        outline += joined("V", share > 0 ? 94 - std::lround(94 * std::min(share, 1.0)) : 100, "h1");
    }
    return joined(R"(<path class=")", style, R"(" d=")", outline, R"(V100z"/>)");
}

inline std::string figure_markup(std::string_view style, std::string_view what, std::size_t width,
                                 std::string_view shapes, const std::vector<std::string>& labels) {
    std::string caption;
    for (const std::string& label : labels) {
        caption += tag("span", "", label);
    }
    return tag("figure", style,
               joined(R"(<svg role="img" aria-label=")", what, R"(" viewBox="0 0 )", width,
                      R"( 100" preserveAspectRatio="none">)", shapes, "</svg>",
                      tag("figcaption", "", caption)));
}

/// Heights are logarithmic, so that one outlier shows beside a million other values.
inline std::string sketch_markup(const sketch& h) {
    if (h.counts.empty() || h.edges.size() != h.counts.size() + 1) {
        return "";
    }
    const double low = h.edges.front();
    const double high = h.edges.back();
    const int digits = digits_to_tell_apart(low, high, 3);
    const double top = std::log1p(static_cast<double>(std::ranges::max(h.counts)));
    std::vector<double> shares(h.counts.size());
    std::ranges::transform(h.counts, shares.begin(), [top](std::uint64_t count) {
        return count == 0 ? 0 : std::log1p(static_cast<double>(count)) / top;
    });
    if (shares.size() == 1) {
        shares.assign(49, 0);
        shares[24] = 1;
        return figure_markup("", "histogram", shares.size(), bars_markup(shares),
                             {"", joined("all ", text_of(low, 6)), ""});
    }
    std::vector<std::string> labels{text_of(low, digits), text_of(high, digits)};
    if (digits <= 6) {  // or three would not fit a phone
        labels.insert(labels.begin() + 1, text_of(h.edges[h.counts.size() / 2], digits));
    }
    return figure_markup("", "histogram", shares.size(), bars_markup(shares), labels) +
           (h.is_stretched ? tag("p", "dim", "long tail: bins widen away from zero") : "");
}

struct step_outline {
    /// The greatest finite one.
    double magnitude = 0;
    bool is_bad = false;
};

/// The whole run at a glance. Where steps outnumber a phone's pixels, a bar is the greatest of
/// several.
inline std::string overview_markup(const std::vector<step_outline>& steps) {
    const std::size_t bars = std::min<std::size_t>(steps.size(), 170);
    std::vector<step_outline> merged(bars);
    for (std::size_t i = 0; i < steps.size(); ++i) {
        step_outline& bar = merged[i * bars / steps.size()];
        bar = {std::max(bar.magnitude, steps[i].magnitude), bar.is_bad || steps[i].is_bad};
    }
    double least = 0;
    double most = 0;
    for (const step_outline& bar : merged) {
        most = std::max(most, bar.magnitude);
        least = bar.magnitude > 0 && (least == 0 || bar.magnitude < least) ? bar.magnitude : least;
    }
    std::vector<double> good(bars);
    std::vector<double> bad(bars);
    for (std::size_t i = 0; i < bars; ++i) {
        const double share = merged[i].magnitude > 0
                                 ? (std::log2(merged[i].magnitude) - std::log2(least) + 1) /
                                       (std::log2(most) - std::log2(least) + 1)
                                 : 0;
        (merged[i].is_bad ? bad : good)[i] = merged[i].is_bad ? std::max(share, 0.05) : share;
    }
    return tag("p", "dim",
               joined("The greatest finite magnitude of each step, on a logarithmic scale from ",
                      text_of(least, 3), " to ", text_of(most, 3), ". Red steps have a finding.")) +
           figure_markup("wide", "magnitudes by step", bars,
                         bars_markup(good) + bars_markup(bad, "bad"), {"first step", "last step"});
}

}  // namespace assay::detail
