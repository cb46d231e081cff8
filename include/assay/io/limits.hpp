#pragma once

// The limits of trace, histogram and tensor files. A loader refuses a file as soon as it passes
// one, and a save refuses to write what could not be loaded.

#include <cstddef>
#include <cstdint>

namespace assay {

/// The deepest that lists and objects may nest in a file. assay's own files have 4 levels.
inline constexpr std::size_t max_file_nesting = 64;

/// The most bytes in a line of a trace file, and in a single text of a histogram file: 64 MiB.
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 26;

/// The most items in one list of a file, which is the number of edges of the largest histogram.
inline constexpr std::size_t max_list_items = (std::size_t{1} << 24) + 1;

/// The most bins in all the histograms of a file.
inline constexpr std::uint64_t max_histogram_file_bins = std::uint64_t{1} << 28;

/// The most 16-bit digits in all the sums of a weighted histogram's file, and again in their
/// squares. Those of the flow bins count too.
inline constexpr std::uint64_t max_joint_file_numbers = std::uint64_t{1} << 30;

/// The most bytes in a histogram file: 16 GiB. That holds the most bins, even if every edge and
/// count has the greatest number of digits.
inline constexpr std::uint64_t max_histogram_file_bytes = std::uint64_t{1} << 34;

/// The most bytes in the header of a .npy file, which is also numpy's limit.
inline constexpr std::size_t max_npy_header_bytes = 10000;

/// The most bytes in the header of a safetensors file, which is also that format's limit, and in
/// the index of a sharded one.
inline constexpr std::size_t max_safetensors_header_bytes = 100'000'000;

}  // namespace assay
