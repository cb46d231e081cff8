#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <assay/core/step.hpp>
#include <assay/monitor/mismatch.hpp>
#include <assay/monitor/trace.hpp>

namespace assay {

/// How far a step's kept tensors are from the expected ones. Each error is the greatest of any
/// element, and unbounded where a NaN or an infinity meets something else.
struct tensor_errors {
    double absolute = 0;
    /// Over the expected magnitude.
    double relative = 0;
    /// Representable values apart; for integers, the difference.
    std::uint64_t ulps = 0;
    std::uint64_t count = 0;
    std::uint64_t beyond_tolerance = 0;
};

struct step_difference {
    owned_step step;
    mismatch kind = mismatch::output;
    /// The places in the two traces. An extra or a missing step has only one.
    std::optional<std::size_t> expected_entry{};
    std::optional<std::size_t> got_entry{};
    std::string text{};
    /// Only from a comparison with a tolerance, where both runs kept the output.
    std::optional<tensor_errors> errors{};
};

struct trace_diff {
    /// The steps that differ, in order.
    std::vector<step_difference> steps{};
    /// Those whose bits differ, but by no more than the tolerance. They are not among `steps`.
    std::vector<step_difference> tolerated{};
    std::size_t identical = 0;

    [[nodiscard]] bool agree() const { return steps.empty(); }

    /// Where the runs diverge.
    [[nodiscard]] std::optional<step_difference> first() const {
        return agree() ? std::nullopt : std::optional{steps.front()};
    }

    /// Without a line break at its end.
    [[nodiscard]] std::string to_string() const {
        using detail::joined;
        std::string text =
            agree() ? "the runs agree: "
                    : joined("the runs diverge at ", detail::printable(steps[0].step.name), ": ",
                             steps.size(), " differing, ");
        text += joined(tolerated.empty() ? "" : joined(tolerated.size(), " within tolerance, "),
                       detail::counted(identical, "identical step"));
        for (const auto* list : {&steps, &tolerated}) {
            for (const step_difference& difference : *list) {
                text += joined("\n", difference.text);
            }
        }
        return text;
    }

    friend std::ostream& operator<<(std::ostream& out, const trace_diff& diff) {
        return out << diff.to_string();
    }
};

namespace detail {

/// Pairs the steps of two traces.
class step_aligner {
public:
    using pair = std::pair<std::size_t, std::size_t>;

    step_aligner(const trace& expected, const trace& got) : expected_{expected}, got_{got} {
        for (std::size_t entry = 0; entry < got.size(); ++entry) {
            entries_[got.steps[entry].name].push_back(entry);
        }
    }

    /// The next pair of one name from (i, j) on; both ends if there is none.
    [[nodiscard]] pair next_pair(std::size_t i, std::size_t j) const {
        const pair nearest = nearest_pair(i, j);
        // Among neighbours of one name, only the records can show which of them is missing.
        const pair past{nearest.first + (surplus(nearest) > 0 ? 1 : 0),
                        nearest.second + (surplus(nearest) < 0 ? 1 : 0)};
        return !is_identical(nearest) && is_identical(past) ? past : nearest;
    }

private:
    [[nodiscard]] pair nearest_pair(std::size_t i, std::size_t j) const {
        pair best{expected_.size(), got_.size()};
        for (; i < expected_.size() && i + j <= best.first + best.second; ++i) {
            if (const auto same = entries_.find(expected_.steps[i].name); same != entries_.end()) {
                const auto next = std::ranges::lower_bound(same->second, j);
                if (next != same->second.end() && cost({i, *next}) < cost(best)) {
                    best = {i, *next};
                }
            }
        }
        return best;
    }

    /// Fewest steps skipped; then equal records; then as many steps left on both sides.
    [[nodiscard]] std::tuple<std::size_t, bool, std::ptrdiff_t> cost(pair at) const {
        return {at.first + at.second, !is_identical(at), std::abs(surplus(at))};
    }

    [[nodiscard]] bool is_identical(pair at) const {
        return at.first < expected_.size() && at.second < got_.size() &&
               !mismatch_between(expected_.steps[at.first], got_.steps[at.second]);
    }

    /// How many more expected steps than got ones are left.
    [[nodiscard]] std::ptrdiff_t surplus(pair at) const {
        return static_cast<std::ptrdiff_t>((expected_.size() - at.first) -
                                           (got_.size() - at.second));
    }

    const trace& expected_;
    const trace& got_;
    std::map<std::string_view, std::vector<std::size_t>> entries_;
};

}  // namespace detail

/// Compares bits, as a replay does, but goes on to the end. Steps are paired by name, in order, so
/// one that is missing does not put the rest out of step. <assay/io/tolerance.hpp> adds a
/// tolerance.
[[nodiscard]] inline trace_diff diff(const trace& expected, const trace& got) {
    const detail::step_aligner aligner{expected, got};
    trace_diff result;
    for (std::size_t i = 0, j = 0; i < expected.size() || j < got.size(); ++i, ++j) {
        const auto [next_i, next_j] = aligner.next_pair(i, j);
        for (; i < next_i; ++i) {
            const recorded_step& a = expected.steps[i];
            result.steps.push_back({{a.name, a.index},
                                    mismatch::missing,
                                    i,
                                    {},
                                    detail::mismatch_text(mismatch::missing, i, &a, nullptr)});
        }
        for (; j < next_j; ++j) {
            const recorded_step& b = got.steps[j];
            result.steps.push_back({{b.name, b.index},
                                    mismatch::extra,
                                    {},
                                    j,
                                    detail::mismatch_text(mismatch::extra, j, nullptr, &b)});
        }
        if (i == expected.size()) {
            break;
        }
        const recorded_step& b = got.steps[j];
        if (const auto kind = detail::mismatch_between(expected.steps[i], b)) {
            result.steps.push_back({{b.name, b.index},
                                    *kind,
                                    i,
                                    j,
                                    detail::mismatch_text(*kind, j, &expected.steps[i], &b)});
        } else {
            ++result.identical;
        }
    }
    return result;
}

}  // namespace assay
