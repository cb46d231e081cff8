#pragma once

// How many empty and mismatched ranges a dense gather tolerates.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <assay/core/error.hpp>
#include <assay/core/integer.hpp>
#include <assay/core/numbers.hpp>

namespace assay {

/// Limits on how many of a feature's ranges a `dense_gatherer` lets be empty or of the wrong
/// length. A feature fails when `count / max(examples, min_observation)` exceeds the ratio for that
/// count. A ratio must be at least 0, and one of 1 or more is never exceeded.
struct dense_limits {
    /// The least divisor of a count. It keeps a few bad ranges among the first examples from
    /// failing a feature.
    integer<std::uint64_t> min_observation = 10000;
    /// The greatest allowed share of ranges that are neither empty nor of the feature's length.
    double max_mismatched_ratio = 0.01;
    /// The greatest allowed share of ranges that are empty.
    double max_empty_ratio = 1.0;
};

/// The counts of one feature's ranges for which a `dense_gatherer` wrote zeros.
struct feature_stats {
    /// The number of ranges of length 0.
    std::uint64_t empty = 0;
    /// The number of ranges that were neither empty nor of the feature's length.
    std::uint64_t mismatched = 0;

    /// Returns whether both counts are equal.
    friend bool operator==(const feature_stats&, const feature_stats&) = default;
};

/// The error that a dense gather throws when its arguments are valid, but too many of a feature's
/// ranges are empty or of the wrong length.
class data_quality_error : public error {
public:
    /// Makes an error about the feature with this index, with `message` as its `what()`.
    data_quality_error(const std::string& message, std::size_t feature)
        : error{message}, feature_{feature} {}

    /// Returns the index of the feature that failed.
    [[nodiscard]] std::size_t feature() const { return feature_; }

private:
    std::size_t feature_;
};

namespace detail {

inline dense_limits checked_limits(const dense_limits& limits) {
    static_cast<void>(limits.min_observation.within("dense_gatherer", "min_observation", 0));
    const auto check = [](std::string_view name, const double& ratio) {
        if (is_nan(ratio) || ratio < 0) {
            fail("dense_gatherer: ", name, " is ", ratio, ", but must be at least 0");
        }
    };
    check("max_mismatched_ratio", limits.max_mismatched_ratio);
    check("max_empty_ratio", limits.max_empty_ratio);
    return limits;
}

/// Throws `data_quality_error` if a feature's counts, over this many examples, exceed a limit.
inline void check_feature_stats(const dense_limits& limits, std::size_t feature,
                                const feature_stats& stats, std::uint64_t examples) {
    const auto observed = std::max<std::uint64_t>({examples, limits.min_observation, 1});
    const auto check = [&](std::uint64_t count, std::string_view limit, double ratio) {
        if (static_cast<double>(count) / static_cast<double>(observed) > ratio) {
            throw data_quality_error{
                joined("dense_gatherer: feature ", feature, " has ", stats.mismatched,
                       " mismatched and ", stats.empty, " empty ranges in ",
                       counted(examples, "example"), "; ", count, " of ", observed, " is above ",
                       limit, ", which is ", ratio),
                feature};
        }
    };
    check(stats.mismatched, "max_mismatched_ratio", limits.max_mismatched_ratio);
    check(stats.empty, "max_empty_ratio", limits.max_empty_ratio);
}

}  // namespace detail
}  // namespace assay
