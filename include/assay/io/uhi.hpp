#pragma once

// Saves histograms for Python, in the JSON of the Unified Histogram Interface (UHI).

#include <filesystem>

#include <assay/histogram/dynamic.hpp>
#include <assay/histogram/dynamic_joint.hpp>

namespace assay {

/// Writes a joint or weighted histogram to `path` as UHI's JSON, which boost-histogram and hist
/// load. UHI has no bin for NaN, so each axis's NaN is added to its overflow, as those libraries
/// count it. Sums are rounded to doubles, and the squares are their variances. A file that is
/// already there stays as it is until the new one is whole.
///
/// Throws `assay::error` if the file cannot be written, if a count exceeds 2^63 - 1, or if memory
/// runs out.
void save_uhi(const std::filesystem::path& path, const binned_grid& h);

/// Does the same for a fixed, streaming or dynamic histogram.
void save_uhi(const std::filesystem::path& path, const dynamic_histogram& h);

}  // namespace assay

#ifndef ASSAY_HAS_IO
#include <assay/io/uhi_inl.hpp>
#endif
