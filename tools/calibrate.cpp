// The command `assay calibrate`.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <ostream>
#include <string>
#include <tuple>
#include <vector>

#include <assay/core/table.hpp>
#include <assay/histogram/calibrate.hpp>
#include <assay/io/output_file.hpp>
#include <assay/io/tensors/mapped_file.hpp>

#include "collect.hpp"
#include "commands.hpp"
#include "file_kind.hpp"
#include "histogram_page.hpp"
#include "progress.hpp"

namespace program {
namespace {

struct calibrated {
    const histogram_group* group;
    std::size_t channel;
    assay::quantization q;

    [[nodiscard]] const named_histogram& histogram() const { return group->channels[channel]; }
    [[nodiscard]] std::string title() const {
        return group->name + (group->has_channels ? "[" + std::to_string(channel) + "]" : "");
    }
};

assay::quantization calibrate_one(const assay::detail::calibrator<>& calibrator,
                                  const named_histogram& each) {
    using assay::detail::element_type_names;
    const assay::detail::histogram_view h = std::visit(
        [](const auto& counts) { return assay::detail::view_of_histogram(counts); }, each.counts);
    const auto* const name =
        std::find(element_type_names.begin(), element_type_names.end(), each.type);
    const auto type =
        name == element_type_names.end()
            ? h.type
            : static_cast<assay::detail::element_type>(name - element_type_names.begin());
    return assay::detail::in_standard_mode([&] {
        return calibrator.run(
            {h.rule, h.slots, h.facts, type, h.is_streaming, each.spacing == "logarithmic"});
    });
}

/// Returns ONNX Runtime's `TensorQuantOverrides`. From this range it computes the same scale and
/// zero point. Its own symmetric unsigned levels are centred, so ours are given as asymmetric ones.
std::string overrides_json(const std::vector<calibrated>& all, const calibrate_options& options) {
    assay::detail::json_writer json;
    json.open('{');
    for (const calibrated& each : all) {
        if (!assay::detail::is_utf8(each.group->name) ||
            (each.group->has_channels && !options.axis)) {
            assay::detail::fail(assay::detail::printable(each.group->name), ": ",
                                each.group->has_channels && !options.axis
                                    ? "--output needs the --axis of these channels"
                                    : "--output needs names in UTF-8");
        }
        if (each.channel == 0) {
            json.text_key(each.group->name).open('[');
        }
        json.open('{').key("rmin").real(each.q.low).key("rmax").real(each.q.high);
        if (each.channel == 0) {
            json.key("symmetric").flag(options.levels.symmetric && options.levels.is_signed);
        }
        if (each.channel == 0 && each.group->has_channels) {
            json.key("axis").count(options.axis.value_or(0));
        }
        json.close('}');
        if (each.channel + 1 == each.group->channels.size()) {
            json.close(']');
        }
    }
    return json.close('}').take() + '\n';
}

std::string figures_json(const std::vector<calibrated>& all) {
    assay::detail::json_writer json;
    json.open('{').key("tensors").list(all.size(), [&](std::size_t i) {
        const assay::quantization& q = all[i].q;
        json.open('{').key("name").text(all[i].group->name);
        if (all[i].group->has_channels) {
            json.key("channel").count(all[i].channel);
        }
        json.key("scale")
            .real(q.scale)
            .key("zero_point")
            .count(q.zero_point)
            .key("low")
            .real(q.low);
        json.key("high").real(q.high).key("error").real(q.error).key("snr_db").real(q.snr_db);
        json.key("clipped").real(q.clipped).key("nonfinite").count(q.nonfinite);
        json.key("is_coarse").flag(q.is_coarse).close('}');
    });
    return json.close('}').take();
}

std::string figures_table(const std::vector<calibrated>& all) {
    using assay::detail::text_of;
    assay::detail::table_cells rows{{"name", "SNR dB", "scale", "zero point", "low", "high",
                                     "clipped %", "not finite", "bins"}};
    for (const calibrated& each : all) {
        const assay::quantization& q = each.q;
        rows.push_back({assay::detail::printable(each.title()), text_of(q.snr_db, 3),
                        text_of(q.scale, 6), text_of(q.zero_point), text_of(q.low, 4),
                        text_of(q.high, 4), text_of(100 * q.clipped, 2), text_of(q.nonfinite),
                        q.is_coarse ? "too coarse" : "fine"});
    }
    return assay::detail::table_text(rows);
}

/// Refuses to overwrite a file that holds tensors, a trace or histograms.
void check_output(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored) && std::filesystem::file_size(path, ignored) > 3 &&
        assay::detail::map_file(path).bytes.substr(0, 65536).find(R"("rmin")") ==
            std::string_view::npos) {
        assay::detail::fail("--output is ", assay::detail::printable(path),
                            ", which exists and does not hold overrides");
    }
}

}  // namespace

int calibrate(const request& given, const calibrate_options& options) {
    namespace detail = assay::detail;
    const detail::calibrator<> calibrator{options.levels};
    if (!options.output.empty()) {
        check_output(options.output);
    }
    const std::vector<histogram_group> groups = collect(given, options);
    std::vector<calibrated> all;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const progress_line progress{given.to, i, groups.size(), groups[i].name};
        for (std::size_t channel = 0; channel < groups[i].channels.size(); ++channel) {
            calibrated& each = all.emplace_back(calibrated{&groups[i], channel, {}});
            each.q = detail::about_file(
                each.title(), [&] { return calibrate_one(calibrator, each.histogram()); });
        }
    }
    if (!options.output.empty()) {
        const std::string text = overrides_json(all, options);
        detail::replace_file(options.output, [&](detail::output_file& file) { file.write(text); });
    }
    std::ranges::sort(all, {}, [](const calibrated& each) {
        return std::tuple{each.q.snr_db, each.group, each.channel};
    });
    given.to.out << (given.json ? figures_json(all) : figures_table(all)) << '\n';
    if (!given.html.empty()) {
        std::string rows;
        for (const calibrated& each : all) {
            rows += histogram_row(each.title(), each.histogram(), &each.q);
        }
        detail::replace_file(given.html, [&](detail::output_file& file) {
            file.write(histogram_page("Calibration, with the worst SNR first", rows));
        });
    }
    return 0;
}

}  // namespace program
