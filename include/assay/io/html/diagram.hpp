#pragma once

// The graph of a trace: a line for each name, with an arc from each value to the steps that read
// it. Unlike a layered drawing, this fits a phone at any size.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <assay/io/html/markup.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

class diagram {
public:
    /// `step` must outlive this. Where inputs have no names, their digests show where they came
    /// from.
    void add(const recorded_step& step, std::size_t row, bool is_bad) {
        std::vector<std::size_t> sources;
        if (step.details && !step.details->reads.empty()) {
            for (const std::string& name : step.details->reads) {
                sources.push_back(place_of(name));
            }
        } else {
            for (const std::uint64_t digest : step.inputs) {
                if (const auto maker = makers_.find(digest);
                    digest != 0 && maker != makers_.end()) {
                    sources.push_back(maker->second);
                }
            }
        }
        const std::size_t place = place_of(step.name);
        if (node& own = nodes_[place]; !own.row || (is_bad && !own.is_bad)) {
            own = {step.name, row, is_bad};
        }
        makers_[step.output.digest] = place;
        for (const std::size_t source : sources) {
            arcs_.emplace(source, place);
        }
    }

    /// Nothing if no step reads another.
    [[nodiscard]] std::string markup() const {
        if (arcs_.empty()) {
            return "";
        }
        std::string shapes;
        for (const auto& [from, to] : arcs_) {
            const auto span = static_cast<double>(std::max(from, to) - std::min(from, to) + 1);
            const long bend =
                rail - std::min(std::lround(28 * std::log2(span)) - 14, 4 * rail / 3 - 4);
            shapes +=
                joined(R"(<path d="M)", rail, " ", height_of(from), "C", bend, " ", height_of(from),
                       " ", bend, " ", height_of(to), " ", rail, " ", height_of(to), R"("/>)");
        }
        std::size_t longest = 0;
        for (std::size_t place = 0; place < nodes_.size(); ++place) {
            longest = std::max(longest, nodes_[place].name.size());
            shapes += node_markup(nodes_[place], height_of(place));
        }
        return joined("<h2>Graph</h2><details", nodes_.size() <= 30 ? " open>" : ">",
                      tag("summary", "dim",
                          joined(counted(nodes_.size(), "name"),
                                 " in running order; hollow ones are inputs and states")),
                      R"(<svg class="graph" style="min-width:)", rail + 14 + 9 * longest,
                      R"(px" height=")", nodes_.size() * pitch, R"(">)", shapes,
                      "</svg></details>\n");
    }

private:
    static constexpr long rail = 72;
    static constexpr std::size_t pitch = 26;

    struct node {
        std::string_view name;
        /// That of its first step, or of its first bad one.
        std::optional<std::size_t> row{};
        bool is_bad = false;
    };

    static std::size_t height_of(std::size_t place) { return place * pitch + pitch / 2; }

    static std::string node_markup(const node& shown, std::size_t y) {
        const std::string body =
            joined(tag("title", "", escaped(shown.name)), R"(<circle r="5" cx=")", rail,
                   R"(" cy=")", y, shown.row ? R"("/>)" : R"(" class="source"/>)", R"(<text x=")",
                   rail + 14, R"(" y=")", y + 5, R"(">)", escaped(shown.name), "</text>");
        return shown.row ? joined(R"(<a href="#s)", *shown.row,
                                  shown.is_bad ? R"(" class="bad">)" : R"(">)", body, "</a>")
                         : tag("g", "", body);
    }

    std::size_t place_of(std::string_view name) {
        const auto [found, is_new] = places_.emplace(name, nodes_.size());
        if (is_new) {
            nodes_.push_back({name});
        }
        return found->second;
    }

    std::vector<node> nodes_;
    std::map<std::string_view, std::size_t> places_;
    std::map<std::uint64_t, std::size_t> makers_;
    std::set<std::pair<std::size_t, std::size_t>> arcs_;
};

}  // namespace assay::detail
