#pragma once

#include <algorithm>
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

/// Turns ranges into one matrix for each feature. A range that is empty, or not of its feature's
/// length, gives a row of zeros and is counted. After each batch, counts that break the limits
/// raise `data_quality_error`; the rows are written and the counts updated even then.
class dense_gatherer {
public:
    explicit dense_gatherer(const feature_lengths& lengths, const dense_limits& limits = {})
        : batch_{lengths}, limits_{detail::checked(limits)}, stats_(lengths.values().size()) {}

    /// With `keys`, as long as `data`, each range is put in the stable order of its keys.
    template <backend Backend, data_tensor Data, index_tensor Ranges, integer_tensor... Keys>
        requires(sizeof...(Keys) <= 1)
    [[nodiscard]] dense_rows<element_t<Data>, Backend> operator()(const Backend& exec,
                                                                  const Data& data,
                                                                  const Ranges& ranges,
                                                                  const Keys&... keys) {
        dense_rows<element_t<Data>, Backend> rows;
        into(exec, rows, data, ranges, keys...);
        return rows;
    }

    /// `rows` is an earlier result, which is resized if need be, or a list of the caller's 2-D
    /// tensors, which must have the right shapes and share no element.
    template <backend Backend, data_tensor Data, index_tensor Ranges, rows_of<element_t<Data>> Rows,
              integer_tensor... Keys>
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
                detail::enforce(limits_, f, stats_[f], examples_);
            }
        });
    }

    /// The shape of each feature's rows in a batch of this many examples.
    [[nodiscard]] std::vector<std::array<std::size_t, 2>> shapes(
        integer<std::size_t> examples) const {
        const std::size_t rows = examples.within(call, "examples", 0);
        std::vector<std::array<std::size_t, 2>> result;
        for (const detail::dense_feature& feature : batch_.features()) {
            result.push_back({rows, static_cast<std::size_t>(feature.length)});
        }
        return result;
    }

    /// These two count from construction or the last `reset()`.
    [[nodiscard]] std::uint64_t examples() const { return examples_; }
    [[nodiscard]] const std::vector<feature_stats>& stats() const { return stats_; }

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

/// One batch with no state. An empty range gives zeros, and one of the wrong length raises
/// `data_quality_error`.
template <backend Backend, data_tensor Data, index_tensor Ranges, integer_tensor... Keys>
    requires(sizeof...(Keys) <= 1)
[[nodiscard]] dense_rows<element_t<Data>, Backend> gather_ranges_to_dense(
    const Backend& exec, const Data& data, const Ranges& ranges, const feature_lengths& lengths,
    const Keys&... keys) {
    const detail::ragged_for<Data, Ranges> input{exec, "gather_ranges_to_dense", data, ranges};
    detail::dense_batch batch{lengths};
    dense_rows<element_t<Data>, Backend> rows;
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
