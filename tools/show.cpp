// The command `assay show`.

#include <algorithm>
#include <concepts>
#include <exception>
#include <numeric>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <assay/io.hpp>
#include <assay/summary.hpp>

#include "commands.hpp"
#include "histograms.hpp"
#include "left_out.hpp"
#include "progress.hpp"
#include "samples.hpp"
#include "tensor_facts.hpp"
#include "tensor_source.hpp"

namespace program {
namespace {

using assay::json_writer;
using assay::text::shape_text;
using assay::text::text_of;

/// Writes the fields that a tensor and a step of a trace have in common.
void write_values(json_writer& json, const std::string& name, const assay::value_record& record) {
    const assay::summary& s = record.summary;
    json.key("name").text(name).key("type").text(record.type).key("shape").counts(record.shape);
    json.key("count").count(s.count).key("zeros").count(s.zeros).key("nan").count(s.nan);
    json.key("pos_inf").count(s.pos_inf).key("neg_inf").count(s.neg_inf);
    json.key("min").real(s.min).key("max").real(s.max);
    json.key("mean").real(s.mean).key("stddev").real(s.stddev);
}

/// Writes the median, and all shown quantiles by their `q`.
void write_quantiles(json_writer& json, const std::vector<quantile_fact>& quantiles) {
    const auto value = [&](std::size_t i) {
        return quantiles.empty() ? "null" : quantiles[i].json;
    };
    json.key("median").verbatim(value(shown_quantiles.size() / 2)).key("quantiles").open('{');
    for (std::size_t i = 0; i < shown_quantiles.size(); ++i) {
        json.key(joined(shown_quantiles[i])).verbatim(value(i));
    }
    json.close('}');
}

std::string quantile_name(double q) { return q == 0.5 ? "median" : text_of(100 * q, 6) + "%"; }

/// Returns a line of the quantiles, or nothing if there are none. It has 6 digits of each, or as
/// many more as tell different ones apart.
std::string quantiles_text(const std::vector<quantile_fact>& quantiles) {
    int digits = 6;
    const auto look_equal = [&](const quantile_fact& a, const quantile_fact& b) {
        return a.value != b.value && text_of(a.value, digits) == text_of(b.value, digits);
    };
    while (std::ranges::adjacent_find(quantiles, look_equal) != quantiles.end()) {
        ++digits;
    }
    std::string text;
    for (std::size_t i = 0; i < quantiles.size(); ++i) {
        text += joined(i == 0 ? "quantiles: " : ", ", quantile_name(shown_quantiles[i]), " ",
                       text_of(quantiles[i].value, digits), i + 1 == quantiles.size() ? "\n" : "");
    }
    return text;
}

std::vector<std::string> table_row(const std::string& name, const assay::any_view& x,
                                   const tensor_facts& facts) {
    const assay::summary& s = facts.summary;
    const auto number = [&](double value) { return s.finite() > 0 ? text_of(value, 4) : "-"; };
    const auto quantile = [&](std::size_t i) {
        return facts.quantiles.empty() ? "-" : text_of(facts.quantiles[i].value, 4);
    };
    constexpr std::size_t last = shown_quantiles.size() - 1;
    return {printable(name),
            x.type(),
            shape_text(x.shape()),
            number(s.min),
            quantile(0),
            quantile(last / 2),
            quantile(last),
            number(s.max),
            number(s.mean),
            number(s.stddev),
            joined(s.zeros),
            joined(s.nan),
            joined(s.pos_inf + s.neg_inf)};
}

/// A file's tensor is in row-major or column-major order, and those differ only if two axes have
/// several elements.
bool is_column_major(const assay::any_view& x) {
    std::int64_t packed = 1;
    for (std::size_t axis = x.shape().size(); x.size() > 0 && axis-- > 0;
         packed *= x.shape()[axis]) {
        if (x.shape()[axis] > 1 && x.strides()[axis] != packed) {
            return true;
        }
    }
    return false;
}

std::string full_text(const std::string& title, const assay::any_view& x,
                      const tensor_facts& facts) {
    return joined(
        "\n", printable(title), ": ", x.type(), ", shape ", shape_text(x.shape()),
        is_column_major(x) ? ", Fortran order\n" : "\n", facts.summary.to_string(), "\n",
        quantiles_text(facts.quantiles),
        facts.first_nonfinite
            ? joined("first NaN or infinity at ",
                     assay::text::coordinates_text(*facts.first_nonfinite, x.shape()), "\n")
            : "",
        facts.chart, facts.chart.empty() ? "" : "\n");
}

/// Prints each file as it comes, and collects the JSON and the report of all.
class viewer {
public:
    viewer(const request& given, const show_options& options) : given_{given}, options_{options} {}

    /// Returns the file as a JSON object.
    std::string show_file(const std::string& path) {
        json_writer json;
        json.open('{').key("file").text(path);
        switch (kind_of(path)) {
            case file_kind::trace: show_trace(json, path); break;
            case file_kind::histograms: show_histograms(json, path); break;
            case file_kind::joint_histogram: show_joint(json, path); break;
            default: show_tensors(json, path, open_tensors(path)); break;
        }
        return json.close('}').take();
    }

    std::string show_sample(const std::string& name, const assay::any_view& x) {
        json_writer json;
        show_tensors(json.open('{').key("file").text(name), name,
                     {{name}, [&](const auto&) { return x; }, true});
        return json.close('}').take();
    }

    void print(const std::string& text) const {
        if (!given_.json) {
            given_.to.out << text << std::flush;
        }
    }

    void save_page(const std::string& title) const {
        if (histograms_.empty()) {
            given_.outputs.write(given_.html, assay::html_report(page_, {.title = title}));
            return;
        }
        if (page_.size() > 0) {
            fail("one report cannot show both histogram files and other files");
        }
        given_.outputs.write(given_.html, assay::html_report(histograms_, {.title = title}));
    }

private:
    void check_selection(const std::string& path, std::size_t selected) const {
        if (options_.only && selected == 0) {
            fail(printable(path), ": no name matches '", printable(*options_.only), "'");
        }
    }

    void show_tensors(json_writer& json, const std::string& path, tensor_source source) {
        const std::vector<assay::unread_tensor> unread = source.select(options_.only);
        check_selection(path, source.names.size() + unread.size());
        const bool in_full = options_.in_full || source.names.size() == 1;
        std::vector<std::vector<std::string>> table{{"name", "type", "shape", "min", "0.1%",
                                                     "median", "99.9%", "max", "mean", "stddev",
                                                     "zeros", "NaN", "infinite"}};
        json.key("tensors").list(source.names.size(), [&](std::size_t i) {
            const std::string& name = source.names[i];
            const std::string title = source.is_single ? path : joined(path, ": ", name);
            std::optional<progress_line> progress{std::in_place, given_.to, i, source.names.size(),
                                                  title};
            const assay::any_view x = source.read(name);
            const tensor_facts facts =
                facts_of(given_.exec, x, in_full ? &options_.chart : nullptr);
            if (!given_.html.empty()) {
                page_.steps.push_back(report_step(
                    given_.exec, source.is_single || given_.files.size() > 1 ? title : name, x));
            }
            progress.reset();
            print(in_full ? full_text(title, x, facts) : "");
            table.push_back(table_row(name, x, facts));
            write_values(json.open('{'), name,
                         {x.type(), {x.shape().begin(), x.shape().end()}, 0, facts.summary});
            write_quantiles(json, facts.quantiles);
            json.key("first_nonfinite")
                .verbatim(facts.first_nonfinite ? joined(*facts.first_nonfinite) : "null");
            json.key("histogram")
                .verbatim(facts.chart_json.empty() ? "null" : facts.chart_json)
                .close('}');
        });
        if (!in_full) {
            print(joined("\n", printable(path), ": ", counted(source.names.size(), "tensor"), "\n",
                         assay::text::table(table), "\n"));
        }
        write_left_out(json, "not_read", unread);
        print(left_out_text("not read", unread));
        for (const assay::unread_tensor& each : unread) {
            assay::recorded_step& step = page_.steps.emplace_back();
            step.name = given_.files.size() > 1 ? joined(path, ": ", each.name) : each.name;
            step.output.type = "other";  // this marks a value that was not read
        }
    }

    void show_trace(json_writer& json, const std::string& path) {
        assay::trace trace = assay::load_trace(path);
        std::erase_if(trace.steps,
                      [&](const auto& step) { return !is_selected(options_.only, step.name); });
        check_selection(path, trace.size());
        print(joined("\n", printable(path), ": ", trace.to_string(), "\n"));
        json.key("complete")
            .flag(trace.complete)
            .key("steps")
            .list(trace.size(), [&](std::size_t i) {
                const assay::recorded_step& step = trace.steps[i];
                write_values(json.open('{'), step.name, step.output);
                json.key("index").count(step.index).key("digest").bits(step.output.digest);
                json.key("kept").flag(!step.kept.empty()).key("text").text(step.text).close('}');
            });
        page_.steps.insert(page_.steps.end(), trace.steps.begin(), trace.steps.end());
        page_.complete = page_.complete && trace.complete;
        for (const std::string& name : trace.unmatched) {
            if (std::ranges::count(page_.unmatched, name) == 0) {
                page_.unmatched.push_back(name);
            }
        }
    }

    void show_histograms(json_writer& json, const std::string& path) {
        assay::histogram_set set = assay::load_histogram_set(path);
        std::erase_if(set.histograms,
                      [&](const auto& h) { return !is_selected(options_.only, h.name); });
        check_selection(path, set.histograms.size());
        const bool in_full = options_.in_full || set.histograms.size() == 1;
        std::vector<std::vector<std::string>> table{
            {"name", "kind", "values", "bins", "from", "to", "outside", "NaN"}};
        json.key("histograms").list(set.histograms.size(), [&](std::size_t i) {
            const auto& [name, h] = set.histograms[i];
            const std::string title =
                set.holds == assay::histogram_layout::one ? path : joined(path, ": ", name);
            write_counts(json.open('{').key("name").text(name).key("kind").text(h.description()),
                         h);
            if (h.knows_values()) {
                json.key("min").real(h.min()).key("max").real(h.max()).key("zeros").count(
                    h.zeros());
            }
            json.close('}');
            print(in_full ? joined("\n", printable(title), ": ", h.description(), "\n",
                                   h.to_string({.rows = options_.chart.bins}), "\n")
                          : "");
            table.push_back({printable(name), h.description(), joined(h.total()), joined(h.bins()),
                             h.bins() > 0 ? text_of(h.edges().front(), 4) : "-",
                             h.bins() > 0 ? text_of(h.edges().back(), 4) : "-",
                             joined(h.underflow() + h.overflow()), joined(h.nan())});
            if (!given_.html.empty()) {
                histograms_.add(title, h);
            }
        });
        if (!in_full) {
            print(joined("\n", printable(path), ": ", counted(set.histograms.size(), "histogram"),
                         "\n", assay::text::table(table), "\n"));
        }
    }

    static void write_flow(json_writer& json, const assay::dynamic_joint_histogram& h) {
        const auto write = [&](const char* key, const auto& values) {
            // A list has a limit, which the flow bins alone must not make a histogram pass.
            if (values.empty() || values.size() > assay::max_list_items) {
                return;
            }
            if constexpr (std::same_as<decltype(values), const std::vector<double>&>) {
                json.key(key).reals(values);
            } else {
                json.key(key).counts(values);
            }
        };
        write("counts_with_flow", h.counts_with_flow());
        write("sums_with_flow", h.sums_with_flow());
        write("squares_with_flow", h.squares_with_flow());
    }

    void show_joint(json_writer& json, const std::string& path) {
        const auto h = assay::load_histogram<assay::dynamic_joint_histogram>(path);
        print(joined("\n", printable(path), ": ", h.description(), "\n",
                     h.to_string({.rows = options_.chart.bins, .width = 64}), "\n"));
        if (!given_.html.empty()) {
            histograms_.add(path, h);
        }
        if (!given_.json) {
            return;
        }
        json.key("kind").text(h.description()).key("total").count(h.total());
        json.key("shape").counts(h.shape()).key("edges").list(h.shape().size(), [&](std::size_t i) {
            json.reals({h.edges(i).begin(), h.edges(i).end()});
        });
        if (h.is_weighted()) {
            json.key("outside").real(h.outside()).key("sums").reals(h.sums());
        } else {  // outside() is a double, which would round a count above 2^53
            const std::vector<std::uint64_t> counts = h.counts();
            const auto inside = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
            json.key("outside").count(h.total() - inside).key("counts").counts(counts);
        }
        if (const std::vector<double> squares = h.squares(); !squares.empty()) {
            json.key("squares").reals(squares);
        }
        json.key("knows_flow").flag(h.knows_flow());
        if (h.knows_flow()) {
            write_flow(json, h);
        }
    }

    const request& given_;
    const show_options& options_;
    assay::trace page_;
    assay::histogram_report histograms_;
};

}  // namespace

int show(const request& given, const show_options& options) {
    viewer shown{given, options};
    shown.print(joined("backend: ", given.exec.name(), "\n"));
    json_writer json;
    json.open('{').key("files").open('[');
    int status = 0;
    for (const std::string& path : given.files) {
        try {
            json.verbatim(shown.show_file(path));
        } catch (const std::exception& cause) {
            given.to.errors << "assay: " << cause.what() << '\n';
            json.open('{').key("file").text(path).key("error").text(cause.what()).close('}');
            status = 2;
        }
    }
    if (given.files.empty()) {
        for (const auto& [name, x] : samples()) {
            json.verbatim(shown.show_sample(name, x));
        }
    }
    if (given.json) {
        given.print_json(json.close(']').close('}').take());
    }
    // A page that left a file out could pass for a clean one.
    if (!given.html.empty() && status == 0) {
        shown.save_page(given.files.size() == 1 ? given.files.front() : "assay show");
    }
    return status;
}

}  // namespace program
