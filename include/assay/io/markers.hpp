#pragma once

// What each format has in a fixed place, by which `kind_of` knows its files.

#include <string_view>

namespace assay::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// These are values of the field "format".
inline constexpr const char* trace_format = "assay trace";
inline constexpr const char* histogram_format = "assay histograms";
inline constexpr const char* joint_format = "assay joint histogram";

/// Every report begins with this. A page that does not is not replaced by a report.
inline constexpr std::string_view page_start =
    "<!DOCTYPE html>\n"
    R"(<html lang="en"><head><meta charset="utf-8">)"
    R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
    R"(<meta http-equiv="Content-Security-Policy" )"
    R"(content="default-src 'none'; style-src 'unsafe-inline'">)";

}  // namespace assay::detail
