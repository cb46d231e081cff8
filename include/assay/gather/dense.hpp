#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/gather/checks.hpp>
#include <assay/gather/data_quality.hpp>
#include <assay/gather/dense_batch.hpp>

namespace assay {

/// Gathers batches of ranges into one tensor for each feature, of the shape (examples, length,
/// D...). Each feature has a fixed length. A range that is empty, or of another length, gives zeros
/// and is counted.
///
/// The counts add up over the batches. If they exceed the limits after a batch, the call throws
/// `data_quality_error`; the rows are written and the counts updated even then.
class dense_gatherer {
public:
    /// Makes a gatherer for features of these lengths. Throws `error` if a limit is negative or
    /// NaN.
    explicit dense_gatherer(const feature_lengths& lengths, const dense_limits& limits = {})
        : batch_{lengths},
          limits_{detail::checked_limits(limits)},
          stats_(lengths.values().size()) {}

    /// Gathers one batch, and returns its tensors. `data` and `ranges` are as for `gather_ranges`.
    /// The optional `keys` has an integer for each row of `data`, by which each range is then
    /// sorted stably.
    ///
    /// Throws `error` if a shape or a range is invalid, or if `ranges` has a different number of
    /// features from the gatherer. Throws `data_quality_error` if the counts exceed the limits.
    template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges,
              detail::integer_tensor... Keys>
        requires(sizeof...(Keys) <= 1)
    [[nodiscard]] dense_rows<element_t<Data>, Backend, detail::data_rank_for<Data>> operator()(
        const Backend& exec, const Data& data, const Ranges& ranges, const Keys&... keys) {
        dense_rows<element_t<Data>, Backend, detail::data_rank_for<Data>> rows;
        into(exec, rows, data, ranges, keys...);
        return rows;
    }

    /// Gathers one batch into `rows`, and otherwise acts as the call operator does. `rows` is a
    /// `dense_rows`, which is resized if need be, or a list of your own tensors. Their shapes are
    /// those that `shapes` returns, followed by that of a row of `data`. Also throws `error` if one
    /// of them has the wrong shape, or overlaps an input or another. An overlap of two outputs is
    /// always found if each is contiguous or a block of the same matrix, but with other strides it
    /// may be missed.
    template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges,
              detail::rows_of<element_t<Data>> Rows, detail::integer_tensor... Keys>
        requires(sizeof...(Keys) <= 1)
    void into(const Backend& exec, Rows&& rows, const Data& data, const Ranges& ranges,
              const Keys&... keys) {
        const detail::ragged_for<Data, Ranges> input{exec, call, data, ranges};
        batch_.gather(exec, rows, input, detail::keys_or_none(keys...));
        examples_ += input.examples();
        for (std::size_t f = 0; f < stats_.size(); ++f) {
            stats_[f].empty += batch_.features()[f].empty;
            stats_[f].mismatched += batch_.features()[f].mismatched;
        }
        detail::in_standard_mode([&] {
            for (std::size_t f = 0; f < stats_.size(); ++f) {
                detail::check_feature_stats(limits_, f, stats_[f], examples_);
            }
        });
    }

    /// Returns the first two extents of each feature's tensor in a batch of this many examples.
    /// Throws `error` if the number is negative.
    [[nodiscard]] std::vector<std::array<std::size_t, 2>> shapes(
        integer<std::size_t> examples) const {
        const std::size_t rows = examples.within(call, "examples", 0);
        std::vector<std::array<std::size_t, 2>> result;
        for (const detail::dense_feature& feature : batch_.features()) {
            result.push_back({rows, static_cast<std::size_t>(feature.length)});
        }
        return result;
    }

    /// Returns the number of examples gathered since construction or the last `reset()`.
    [[nodiscard]] std::uint64_t examples() const { return examples_; }
    /// Returns each feature's counts since construction or the last `reset()`.
    [[nodiscard]] const std::vector<feature_stats>& stats() const { return stats_; }

    /// Sets the number of examples and all counts to 0.
    void reset() {
        examples_ = 0;
        stats_.assign(stats_.size(), {});
    }

private:
    static constexpr std::string_view call = "dense_gatherer";

    detail::dense_batch batch_;
    dense_limits limits_;
    std::uint64_t examples_ = 0;
    std::vector<feature_stats> stats_;
};

/// Gathers one batch as a `dense_gatherer` does, but keeps no counts and has no limits. An empty
/// range gives zeros. Throws `data_quality_error` if any other range does not have its
/// feature's length, and `error` if an argument is invalid.
template <backend Backend, detail::data_tensor Data, detail::index_tensor Ranges,
          detail::integer_tensor... Keys>
    requires(sizeof...(Keys) <= 1)
[[nodiscard]] dense_rows<element_t<Data>, Backend, detail::data_rank_for<Data>>
gather_ranges_to_dense(const Backend& exec, const Data& data, const Ranges& ranges,
                       const feature_lengths& lengths, const Keys&... keys) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_ranges_to_dense", data, ranges};
    detail::dense_batch batch{lengths};
    dense_rows<element_t<Data>, Backend, detail::data_rank_for<Data>> rows;
    batch.gather(exec, rows, input, detail::keys_or_none(keys...));
    for (std::size_t f = 0; f < rows.size(); ++f) {
        if (const detail::dense_feature& feature = batch.features()[f]; feature.mismatched > 0) {
            const auto fault = find_mismatch(exec, *input.ranges, f, feature.length);
            throw data_quality_error{
                detail::joined(input.call, ": ", detail::place_text(fault.number, rows.size()),
                               " has the length ", fault.given.length, ", but the feature's is ",
                               feature.length, " (", feature.mismatched, " mismatched in ",
                               detail::counted(input.examples(), "example"), ")"),
                f};
        }
    }
    return rows;
}

}  // namespace assay
