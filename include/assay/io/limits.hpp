#pragma once

// The limits of trace and histogram files. A loader refuses a file as soon as it passes one, and a
// save refuses to write what could not be loaded.

#include <cstddef>
#include <cstdint>

namespace assay {

/// How deeply lists and objects may nest. assay's own files have 4 levels.
inline constexpr std::size_t max_file_nesting = 64;

/// The longest line of a trace, and the longest single text in a histogram file: 64 MiB.
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 26;

/// The most items in one list, which is the number of edges of the largest histogram.
inline constexpr std::size_t max_list_items = (std::size_t{1} << 24) + 1;

/// The largest histogram file: 16 GiB, which holds 2^28 bins with the longest edges and counts.
inline constexpr std::uint64_t max_histogram_file_bytes = std::uint64_t{1} << 34;

}  // namespace assay
