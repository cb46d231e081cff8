#pragma once

// Reads and writes the optional "details" of a trace's line. They have a check of their own, so
// that a release which does not know them can still verify the rest of the line.

#include <cstdint>
#include <string>

#include <assay/io/content_check.hpp>
#include <assay/io/json_fields.hpp>
#include <assay/io/json_writer.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

inline std::uint64_t check_of(const step_details& details) {
    content_check check;
    const double seconds = details.seconds.value_or(0);
    check.add_reals(&seconds, details.seconds ? 1 : 0);
    check.add_reals(details.histogram.edges.data(), details.histogram.edges.size());
    check.add_list(details.histogram.counts);
    check.add({details.histogram.is_stretched ? 1U : 0U});
    check.add_list(details.first_bad);
    for (const std::string& name : details.reads) {
        check.add_list(name);
    }
    return check.value();
}

inline void write_details(json_writer& json, const step_details& details) {
    json.open('{');
    json.key("reads").texts(details.reads);
    json.key("first_bad").text(details.first_bad);
    json.key("edges").reals(details.histogram.edges);
    json.key("counts").counts(details.histogram.counts);
    json.key("stretched").flag(details.histogram.is_stretched);
    json.key("check").bits(check_of(details));
    if (details.seconds) {
        json.key("seconds").real(*details.seconds);
    }
    json.close('}');
}

inline step_details details_from(const field& object) {
    step_details details{.histogram = {object["edges"].reals(), object["counts"].counts(),
                                       object["stretched"].flag()},
                         .reads = object["reads"].texts(),
                         .first_bad = object["first_bad"].text()};
    if (object.has("seconds")) {
        details.seconds = object["seconds"].real();
    }
    require_check(object, check_of(details));
    return details;
}

}  // namespace assay::detail
