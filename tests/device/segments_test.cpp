#include "launches.hpp"

namespace segments_test {

using namespace support;

TEST_CASE("segments are copied whether ranges are empty, short, or longer than a block's work") {
    for_each_launch([](const tested& exec, std::int64_t size) {
        engine random{1};
        const auto data = any_bytes<std::int16_t>(random, 30'000);
        const auto own_data = sent(exec, data);
        const auto examples = static_cast<std::size_t>(size / 100);
        for (const std::size_t longest : {0U, 2U, 17U, 100U}) {
            const auto list =
                random_ranges<int>(random, examples, 3, data.size(), [&](std::size_t) {
                    return random() % 200 == 0 ? 200 * longest : random() % (longest + 1);
                });
            INFO("lengths up to ", longest);
            const auto ranges = sent(exec, list.view());
            const auto flat = assay::gather_ranges(exec, own_data, ranges);
            const auto expected = expected_flat(data, list);
            REQUIRE(same_bytes(fetched(exec, flat.values), expected.values));
            REQUIRE(same_bytes(fetched(exec, flat.lengths), expected.lengths));

            const assay::padding<std::int16_t> padding{longest / 2, 7, longest == 17,
                                                       longest == 100};
            const auto padded = assay::gather_padded(exec, own_data, ranges, padding);
            const auto rows = expected_padded(data, list, padding);
            REQUIRE(same_bytes(fetched(exec, padded.values), rows.values));
            REQUIRE(same_bytes(fetched(exec, padded.lengths), rows.lengths));
        }
    });
}

TEST_CASE("examples without features have the length 0") {
    const tested exec = each_tested().back();
    const auto data = sent(exec, std::vector<std::int16_t>(3));
    const auto none = sent(exec, std::vector<int>{});
    const auto flat = assay::gather_ranges(exec, data, view_at(none.data(), {4, 0, 2}, {0, 2, 1}));
    CHECK(to_vector(fetched(exec, flat.lengths)) == std::vector<int>(4));
}

TEST_CASE("rows are sorted stably by keys that differ in no bits, in some, and in all") {
    for_each_launch([](const tested& exec, std::int64_t size) {
        engine random{2};
        const auto data = any_bytes<std::int16_t>(random, 30'000);
        const auto own_data = sent(exec, data);
        for (const std::vector<std::size_t>& lengths :
             {std::vector<std::size_t>{33, 32, 1, 128}, {1000, 4096, 4097}}) {
            const auto examples = static_cast<std::size_t>(size) / 8 / lengths.front() + 1;
            const auto list = random_ranges<int>(
                random, examples, lengths.size(), data.size(), [&](std::size_t f) {
                    return random() % 5 > 0 ? lengths[f] : random() % 2 * (lengths[f] + 1);
                });
            for (const int bits : {0, 3, 31, 64}) {
                INFO("keys of ", bits, " bits, first length ", lengths.front());
                auto keys = any_values<std::int64_t>(random, data.size());
                for (std::int64_t& key : keys) {
                    key = bits == 0 ? -5 : key >> (64 - bits);
                }
                assay::dense_gatherer gather{lengths, {.max_mismatched_ratio = 1}};
                const auto rows = gather(exec, own_data, sent(exec, list.view()), sent(exec, keys));
                for (std::size_t f = 0; f < lengths.size(); ++f) {
                    const auto expected = expected_dense(data, list, f, lengths[f], keys);
                    REQUIRE(same_bytes(fetched(exec, rows[f]), expected.rows));
                    REQUIRE(gather.stats()[f] == expected.stats);
                }
            }
        }
    });
}

}  // namespace segments_test
