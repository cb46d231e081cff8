#include "tested.hpp"

namespace gathering_conformance {

using namespace support;
using ints = std::vector<int>;

TEST_CASE_TEMPLATE("flat, padded, dense and keyed gathers", T, int, std::array<std::uint8_t, 3>) {
    using index = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    engine random{1};
    const auto data = any_bytes<T>(random, 9000);
    auto keys = any_values<index>(random, data.size());
    std::ranges::transform(keys, keys.begin(),
                           [](index key) { return key % 3 == 0 ? key : key % 5; });
    for (const std::vector<std::size_t>& lengths :
         {std::vector<std::size_t>{1, 4, 16, 7}, {256, 257, 1024, 1025, 2, 5000}}) {
        for (const std::size_t examples : {0U, 1U, 70U}) {
            const auto list = random_ranges<index>(
                random, examples, lengths.size(), data.size(), [&](std::size_t f) {
                    return random() % 4 > 0 ? lengths[f] : random() % 2 * (lengths[f] + 1);
                });
            for (const tested& exec : each_tested()) {
                const auto own_data = sent(exec, data);
                const auto ranges = sent(exec, list.view());
                const auto flat = assay::gather_ranges(exec, own_data, ranges);
                REQUIRE(same_bytes(fetched(exec, flat.values), expected_flat(data, list).values));
                REQUIRE(same_bytes(fetched(exec, flat.lengths), expected_flat(data, list).lengths));

                const assay::padding<T> padding{lengths[1] + 1, data[0], examples == 70,
                                                lengths.size() == 4};
                const auto padded = assay::gather_padded(exec, own_data, ranges, padding);
                REQUIRE(same_bytes(fetched(exec, padded.values),
                                   expected_padded(data, list, padding).values));
                REQUIRE(same_bytes(fetched(exec, padded.lengths),
                                   expected_padded(data, list, padding).lengths));

                assay::dense_gatherer gather{lengths, {.max_mismatched_ratio = 1}};
                const auto rows = gather(exec, own_data, ranges);
                gather.reset();
                const auto sorted = gather(exec, own_data, ranges, sent(exec, keys));
                for (std::size_t f = 0; f < lengths.size(); ++f) {
                    const auto expected = expected_dense(data, list, f, lengths[f]);
                    REQUIRE(same_bytes(fetched(exec, rows[f]), expected.rows));
                    REQUIRE(same_bytes(fetched(exec, sorted[f]),
                                       expected_dense(data, list, f, lengths[f], keys).rows));
                    REQUIRE(gather.stats()[f] == expected.stats);
                }
            }
        }
    }
}

TEST_CASE("a width of 0 gives empty rows and the true lengths") {
    for (const tested& exec : each_tested()) {
        const auto data = sent(exec, ints{1, 2, 3});
        const auto ranges = sent(exec, xt::xtensor<int, 3>{{{0, 3}, {1, 0}}, {{2, 1}, {0, 2}}});
        for (const bool keep_last : {false, true}) {
            const auto padded =
                assay::gather_padded(exec, data, ranges, {.width = 0, .keep_last = keep_last});
            CHECK(assay::extents{padded.values.shape()} == assay::extents{2, 2, 0});
            CHECK(to_vector(fetched(exec, padded.lengths)) == ints{3, 0, 1, 2});
        }
        CHECK_REFUSED("width is not given", assay::gather_padded(exec, data, ranges, {.fill = 1}));
    }
}

TEST_CASE("strided arguments of a gather") {
    for (const tested& exec : each_tested()) {
        const auto six = sent(exec, ints{1, 2, 3, 4, 5, 6});
        const auto numbers = sent(exec, ints{0, 1, 3, 5, 2, 0, 3, 1});
        const auto backwards = view_at(six.data() + 5, {6}, {-1});
        const auto ranges = view_at(numbers.data(), {2, 2, 2}, {1, 2, 4});
        auto out = sent(exec, ints(14, -1));
        assay::gather_ranges_into(exec, view_at(out.data(), {6}, {2}),
                                  view_at(out.data() + 13, {2}, {-1}), backwards, ranges);
        CHECK(to_vector(fetched(exec, out)) ==
              ints{6, -1, 5, -1, 3, -1, 2, -1, 1, -1, 1, -1, 1, 5});

        const std::array columns{view_at(out.data(), {2, 2}, {1, 2}),
                                 view_at(out.data() + 9, {2, 3}, {-3, -1})};
        assay::dense_gatherer{{2, 3}}.into(exec, columns, backwards, ranges, backwards);
        CHECK(to_vector(fetched(exec, out)) == ints{5, 0, 6, 0, 0, 0, 0, 3, 2, 1, 1, -1, 1, 5});
    }
}

TEST_CASE("ranges from offsets and from lengths") {
    const auto lengths = assay::uniform_int<int>(reference, {300, 7}, {.high = 9});
    const ints offsets{1, 3, 3, 4, 9};
    for (const tested& exec : each_tested()) {
        CHECK(same_bytes(fetched(exec, assay::ranges_from_lengths(exec, sent(exec, lengths))),
                         assay::ranges_from_lengths(reference, lengths)));
        CHECK(same_bytes(fetched(exec, assay::ranges_from_offsets(exec, sent(exec, offsets))),
                         assay::ranges_from_offsets(reference, offsets)));
    }
}

TEST_CASE("a bad range gives the host's message") {
    const ints data(4);
    const auto same_refusal = [](const auto& work, const auto&... arguments) {
        for (const tested& exec : each_tested()) {
            CHECK(refusal([&] { return work(exec, sent(exec, arguments)...); }) ==
                  refusal([&] { return work(reference, arguments...); }));
        }
    };
    const auto flat = [](const auto& exec, const auto&... in) {
        return assay::gather_ranges(exec, in...);
    };
    for (const std::array<int, 2>& fault : {std::array{greatest<int>, 2}, {-1, 2}, {2, -1}}) {
        range_list<int> list{4, ints(8000, 1)};
        std::ranges::copy(fault, &list.flat[3002]);
        list.flat[7001] = -5;
        same_refusal(flat, data, list.view());
    }
    const range_list<int> lengthy{2, {0, 1, 0, 2, 0, greatest<int>, 0, 1}};
    for (const tested& exec : each_tested()) {
        const auto one = sent(exec, data);
        CHECK_REFUSED(
            "example 1 has 2147483648 values",
            flat(exec, view_at(one.data(), {greatest<int>}, {0}), sent(exec, lengthy.view())));
    }
    const range_list<int> odd{1, {0, 2, 0, 0, 0, 3, 0, 1}};
    same_refusal([](const auto& exec,
                    const auto&... in) { return assay::gather_ranges_to_dense(exec, in..., {2}); },
                 data, odd.view());
    same_refusal(
        [](const auto& exec, const auto& in) { return assay::ranges_from_offsets(exec, in); },
        ints{0, 5, 4, -1});
    for (const ints& lengths : {ints{4, -1, -2}, ints{greatest<int>, 0, 1, 1}}) {
        same_refusal(
            [](const auto& exec, const auto& in) { return assay::ranges_from_lengths(exec, in); },
            lengths);
    }
}

}  // namespace gathering_conformance
