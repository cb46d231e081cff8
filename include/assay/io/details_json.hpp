#pragma once

// The optional "details" of a trace's line. They have a check of their own, so that a reader which
// does not know them still finds the line's check right.

#include <cstdint>
#include <string>
#include <vector>

#include <assay/io/content_check.hpp>
#include <assay/io/json_fields.hpp>
#include <assay/io/json_writer.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

inline std::uint64_t check_of(const step_details& details) {
    content_check check;
    check.add_reals(details.seconds ? std::vector{*details.seconds} : std::vector<double>{});
    check.add_reals(details.histogram.edges);
    check.add_list(details.histogram.counts);
    check.add({details.histogram.is_stretched ? 1U : 0U});
    check.add_list(details.first_bad);
    for (const std::string& name : details.reads) {
        check.add_list(name);
    }
    return check.value();
}

inline std::string details_to_json(const step_details& details) {
    return json_object({{"reads", json_list(details.reads, json_text)},
                        {"first_bad", json_text(details.first_bad)},
                        {"edges", json_list(details.histogram.edges, json_real)},
                        {"counts", json_counts(details.histogram.counts)},
                        {"stretched", json_flag(details.histogram.is_stretched)},
                        {"check", json_bits(check_of(details))},
                        {"seconds", details.seconds ? json_real(*details.seconds) : ""}});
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
