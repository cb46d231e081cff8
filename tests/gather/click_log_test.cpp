#include "../support/ragged.hpp"
#include "../support/real_data.hpp"

namespace click_log_test {

using namespace support;

namespace {

/// The log's keys ascend within each range, so sorting by shuffled keys must restore their order,
/// and that of the data too unless some keys are tied.
template <class T>
void check_log(const std::string& prefix, std::size_t features,
               const std::vector<std::size_t>& lengths, bool has_ties) {
    const auto data = real_values<T>(prefix + "data.npy");
    const auto keys = real_values<std::int64_t>(prefix + "keys.npy");
    const range_list<std::int32_t> ranges{features,
                                          real_values<std::int32_t>(prefix + "ranges.npy")};
    auto shuffled_data = data;
    auto shuffled_keys = keys;
    for (std::size_t i = 0; i < ranges.flat.size(); i += 2) {
        const auto shuffle = [&](auto& values) {
            const auto first = values.begin() + ranges.flat[i];
            std::shuffle(first, first + ranges.flat[i + 1], engine{i});
        };
        shuffle(shuffled_data);
        shuffle(shuffled_keys);
    }
    REQUIRE(shuffled_keys != keys);

    const assay::simd exec{.threads = 2};
    CHECK(same_bytes(assay::gather_ranges(exec, data, ranges.view()).values,
                     expected_flat(data, ranges).values));
    check_dense(exec, shuffled_data, ranges, lengths, shuffled_keys);
    assay::dense_gatherer gather{lengths, {.max_mismatched_ratio = 1}};
    const auto rows = gather(exec, shuffled_data, ranges.view(), shuffled_keys);
    const auto sorted_keys = gather(exec, shuffled_keys, ranges.view(), shuffled_keys);
    for (std::size_t f = 0; f < features; ++f) {
        const auto expected = expected_dense(data, ranges, f, lengths[f]);
        CHECK(expected.stats.empty + expected.stats.mismatched < ranges.examples());
        CHECK(same_bytes(sorted_keys[f], expected_dense(keys, ranges, f, lengths[f]).rows));
        CHECK((has_ties || same_bytes(rows[f], expected.rows)));
    }
}

}  // namespace

TEST_CASE("a click log is put back in order by its keys") {
    check_log<float>("ragged_obd/", 3, {4, 4, 2}, false);
    const auto histories = real_values<std::int32_t>("ragged_obd/history_ranges.npy");
    for (const std::size_t user : {0U, 100U, 229U}) {
        check_log<std::int64_t>("ragged_obd/history_", 1,
                                {static_cast<std::size_t>(histories[2 * user + 1])}, true);
    }
}

}  // namespace click_log_test
