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

/// A feature fails when count / max(examples, min_observation) exceeds a ratio. A ratio of 1 or
/// more can never be exceeded.
struct dense_limits {
    integer<std::uint64_t> min_observation = 10000;
    double max_mismatched_ratio = 0.01;
    double max_empty_ratio = 1.0;
};

struct feature_stats {
    std::uint64_t empty = 0;
    /// Ranges that were neither empty nor of the feature's length.
    std::uint64_t mismatched = 0;

    friend bool operator==(const feature_stats&, const feature_stats&) = default;
};

/// The arguments were sound, but a feature's ranges are not what it should have.
class data_quality_error : public error {
public:
    data_quality_error(const std::string& message, std::size_t feature)
        : error{message}, feature_{feature} {}

    [[nodiscard]] std::size_t feature() const { return feature_; }

private:
    std::size_t feature_;
};

namespace detail {

inline dense_limits checked(const dense_limits& limits) {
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

inline void enforce(const dense_limits& limits, std::size_t feature, const feature_stats& stats,
                    std::uint64_t examples) {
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
