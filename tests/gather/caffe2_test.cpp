#include "../support/caffe2.hpp"

#include "../support/ragged.hpp"

namespace gather_caffe2_test {

using namespace support;

namespace {

/// The numbers of nested lists, in order.
template <class T>
std::vector<T> numbers_of(const nlohmann::json& nested) {  // NOLINT(*-no-recursion)
    if (nested.is_number()) {
        return {nested.get<T>()};
    }
    std::vector<T> numbers;
    for (const nlohmann::json& inner : nested) {
        std::ranges::copy(numbers_of<T>(inner), std::back_inserter(numbers));
    }
    return numbers;
}

}  // namespace

TEST_CASE_TEMPLATE("flat gathers give what Caffe2 gave", Backend, BACKENDS) {
    const auto cases = read_cases(ASSAY_FIXTURES "/caffe2_gather_ranges.jsonl");
    REQUIRE(cases.size() > 10);
    for (const nlohmann::json& recorded : cases) {
        const range_list<int> ranges{recorded["ranges"][0].size(),
                                     numbers_of<int>(recorded["ranges"])};
        const auto [values, lengths] =
            assay::gather_ranges(Backend{}, numbers_of<float>(recorded["data"]), ranges.view());
        CHECK(to_vector(values) == numbers_of<float>(recorded["values"]));
        CHECK(to_vector(lengths) == numbers_of<int>(recorded["lengths"]));
    }
}

TEST_CASE_TEMPLATE("dense gathers give and raise what Caffe2 did", Backend, BACKENDS) {
    std::array<int, 3> plain_keyed_raised{};
    for (const nlohmann::json& recorded : read_cases(ASSAY_FIXTURES "/caffe2_gather_dense.jsonl")) {
        assay::dense_gatherer gather{
            numbers_of<int>(recorded["lengths"]),
            {recorded["min_observation"].get<int>(), recorded["max_mismatched_ratio"].get<double>(),
             recorded["max_empty_ratio"].get<double>()}};
        for (const nlohmann::json& batch : recorded["batches"]) {
            const auto data = numbers_of<float>(batch["data"]);
            const range_list<int> ranges{recorded["lengths"].size(),
                                         numbers_of<int>(batch["ranges"])};
            const auto run = [&] {
                return batch.contains("keys") ? gather(Backend{}, data, ranges.view(),
                                                       numbers_of<std::int64_t>(batch["keys"]))
                                              : gather(Backend{}, data, ranges.view());
            };
            if (batch.contains("raises")) {
                ++plain_keyed_raised[2];
                CHECK_THROWS_AS(run(), assay::data_quality_error);
                continue;
            }
            ++plain_keyed_raised[batch.count("keys")];
            const auto rows = run();
            for (std::size_t f = 0; f < batch["rows"].size(); ++f) {
                CHECK(to_vector(rows.at(f)) == numbers_of<float>(batch["rows"][f]));
            }
        }
    }
    CHECK(std::ranges::min(plain_keyed_raised) > 0);
}

}  // namespace gather_caffe2_test
