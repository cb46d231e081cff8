#include "launches.hpp"

namespace whole_packs_test {

using namespace support;

TEST_CASE_TEMPLATE("whole tensors and shards have the host's samples", T, float, assay::float16,
                   assay::bfloat16) {
    for_each_launch([](const tested& exec, std::int64_t size) {
        // The rows of the last shard do not all start with a Philox block.
        for (const auto& [shape, shard] :
             {std::pair<assay::extents, assay::shard_options>{{size + 7}, {}},
              {{size / 4096, 3, 40}, {{size, 5, 72}, {2, 1, 8}}},
              {{size / 4096, 40}, {{size, 70}, {2, 8}}}}) {
            INFO(assay::detail::shape_text(shape));
            for (const double scale : {1.0, 1e-6}) {  // the second gives subnormal float16 values
                const assay::uniform_options uniform{
                    .low = -scale, .high = 3 * scale, .shard = shard};
                REQUIRE(same_bytes(fetched(exec, assay::uniform<T>(exec, shape, uniform)),
                                   assay::uniform<T>(reference, shape, uniform)));
                const assay::normal_options normal{.stddev = scale, .shard = shard};
                REQUIRE(same_bytes(fetched(exec, assay::normal<T>(exec, shape, normal)),
                                   assay::normal<T>(reference, shape, normal)));
            }
        }
    });
}

TEST_CASE("selected rows that are whole packs have the host's samples") {
    for_each_launch([](const tested& exec, std::int64_t /*size*/) {
        const std::vector<std::int64_t> rows{5, 4'000'000'000, 0, 5};
        assay::selected_rows<float> expected{1LL << 40, rows, xt::zeros<float>({4, 5000})};
        assay::selected_rows<float, assay::device_tensor<float>> table{1LL << 40, rows,
                                                                       sent(exec, expected.values)};
        assay::fill_uniform(reference, expected);
        assay::fill_uniform(exec, table);
        CHECK(fetched(exec, table.values) == expected.values);
    });
}

}  // namespace whole_packs_test
