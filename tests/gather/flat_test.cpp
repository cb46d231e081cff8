#include "../support/ragged.hpp"

namespace flat_test {

using namespace support;

namespace {

using ints = std::vector<int>;
using list = range_list<std::int32_t>;

const ints six{1, 2, 3, 4, 5, 6};

}  // namespace

TEST_CASE_TEMPLATE("ranges are laid end to end, with a total for each example", Backend, BACKENDS) {
    const list ranges{2, {0, 1, 2, 2, 4, 1, 5, 1, -7, 0, 0, 6}};
    const auto [values, lengths] = assay::gather_ranges(Backend{}, six, ranges.view());
    CHECK(to_vector(values) == ints{1, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6});
    CHECK(to_vector(lengths) == ints{3, 2, 6});

    ints longer(13, -1);
    std::vector<std::uint8_t> totals(4, 9);
    CHECK(assay::gather_ranges_into(Backend{}, longer, totals, six, ranges.view()) == 11);
    CHECK(longer == ints{1, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6, -1, -1});
    CHECK(totals == std::vector<std::uint8_t>{3, 2, 6, 9});
}

TEST_CASE_TEMPLATE("values have the data's type, and lengths that of the ranges", Backend,
                   BACKENDS) {
    const xt::xtensor<std::int32_t, 3> ranges = xt::ones<std::int32_t>({3, 5, 2});
    const auto result = assay::gather_ranges(Backend{}, std::vector<std::int64_t>{7, 8}, ranges);
    static_assert(std::is_same_v<decltype(result.values), xt::xtensor<std::int64_t, 1>>);
    static_assert(std::is_same_v<decltype(result.lengths), xt::xtensor<std::int32_t, 1>>);
    CHECK(to_vector(result.values) == std::vector<std::int64_t>(15, 8));
    CHECK(to_vector(result.lengths) == ints{5, 5, 5});
}

TEST_CASE_TEMPLATE("no examples, no features and no data are all fine", Backend, BACKENDS) {
    const auto lengths_for = [](const ints& data, std::size_t examples, std::size_t features) {
        const xt::xtensor<int, 3> ranges = xt::zeros<int>({examples, features, std::size_t{2}});
        const auto [values, lengths] = assay::gather_ranges(Backend{}, data, ranges);
        CHECK(values.size() == 0);
        return to_vector(lengths);
    };
    CHECK(lengths_for(six, 0, 2).empty());
    CHECK(lengths_for(six, 2, 0) == ints{0, 0});
    CHECK(lengths_for({}, 3, 2) == ints{0, 0, 0});
}

TEST_CASE_TEMPLATE("strided and lazy arguments mean their logical order", Backend, BACKENDS) {
    const ints starts_then_lengths{0, 3, 1, 5, 2, 3, 0, 1};
    const auto ranges = assay::view(starts_then_lengths.data(), {2, 2, 2}, {2, 1, 4});
    ints spaced(12, -1);
    ints totals(2);
    assay::gather_ranges_into(Backend{}, assay::view(spaced.data(), {6}, {2}),
                              assay::view(&totals[1], {2}, {-1}), assay::view(&six[5], {6}, {-1}),
                              ranges);
    CHECK(spaced == ints{6, -1, 5, -1, 3, -1, 2, -1, 1, -1, 1, -1});
    CHECK(totals == ints{1, 5});

    const auto lazy =
        assay::gather_ranges(Backend{}, xt::arange<int>(9) * 10, xt::ones<int>({2, 1, 2}) + 1);
    CHECK(to_vector(lazy.values) == ints{20, 30, 20, 30});
    const auto bits =
        assay::gather_ranges(Backend{}, std::vector{false, true, false}, list{1, {1, 2}}.view());
    CHECK(to_vector(bits.values) == std::vector{true, false});
}

TEST_CASE_TEMPLATE("a bad range is named, and nothing is written", Backend, BACKENDS) {
    const ints data{1, 2, 3, 4};
    ints values(20, -1);
    ints lengths(2, -1);
    const auto gather = [&](int start, int length) {
        const list ranges{2, {0, 4, 0, 1, 1, 1, start, length}};
        return assay::gather_ranges_into(Backend{}, values, lengths, data, ranges.view());
    };
    CHECK_REFUSED(
        "example 1, feature 1 has the range (start 2147483647, length 2), which is outside the "
        "data; data has 4 values",
        gather(greatest<int>, 2));
    CHECK_REFUSED("example 1, feature 1 has the range (start -1, length 2)", gather(-1, 2));
    CHECK_REFUSED("(start 2, length -1), whose length is negative", gather(2, -1));
    CHECK(values == ints(20, -1));
    CHECK(lengths == ints(2, -1));

    CHECK(assay::gathered_size(Backend{}, list{1, {-5, 7, greatest<int>, 2}}.view()) == 9);
    CHECK_REFUSED("example 1, feature 0",
                  assay::gathered_size(Backend{}, list{1, {0, 7, 0, -2}}.view()));
}

TEST_CASE("threads report the first bad range") {
    list ranges{4, ints(800'000, 1)};
    ranges.flat[700'001] = -1;
    ranges.flat[300'002] = 6;
    CHECK_REFUSED("example 37500, feature 1",
                  assay::gather_ranges(assay::simd{.threads = 3}, six, ranges.view()));
}

TEST_CASE_TEMPLATE("shapes, room and overlap are checked", Backend, BACKENDS) {
    const Backend exec;
    list ranges{1, {0, 2, 2, 2}};
    const auto table = ranges.view();
    CHECK_REFUSED("data has the shape (), but must have at least one axis",
                  assay::gather_ranges(exec, assay::view(six.data(), {}), table));
    CHECK_REFUSED("ranges has the shape (4), but must be (examples, features, 2)",
                  assay::gather_ranges(exec, six, ranges.flat));
    CHECK_REFUSED("ranges has the shape (1, 1, 4)",
                  assay::gathered_size(exec, assay::view(ranges.flat.data(), {1, 1, 4})));

    ints memory(12);
    const std::span all{memory};
    const auto into = [&](std::span<int> values, std::span<int> lengths) {
        return assay::gather_ranges_into(exec, values, lengths, all.first(4), table);
    };
    CHECK(into(all.subspan(4, 4), all.subspan(8, 2)) == 4);
    CHECK_REFUSED("values is too small: it has room for 3, but the ranges hold 4",
                  into(all.subspan(4, 3), all.last(2)));
    CHECK_REFUSED("lengths is too small", into(all.subspan(4, 4), all.last(1)));
    CHECK_REFUSED("values overlaps data", into(all.subspan(3, 4), all.last(2)));
    CHECK_REFUSED("values overlaps ranges", into(ranges.flat, all.last(2)));
    CHECK_REFUSED("lengths overlaps data", into(all.last(4), all.first(2)));
    CHECK_REFUSED("values overlaps lengths", into(all.last(4), all.subspan(7, 2)));
}

TEST_CASE_TEMPLATE("a total that does not fit is refused before memory is taken", Backend,
                   BACKENDS) {
    constexpr std::int64_t most = greatest<std::int64_t>;
    const char one = 1;
    const auto endless = assay::view(&one, {most}, {0});
    const list ranges{2, {0, 1, 0, 1, 0, greatest<int>, 0, 1}};
    CHECK(assay::gathered_size(Backend{}, ranges.view()) == 2147483650);
    CHECK_REFUSED("example 1 has 2147483648 values in all, which does not fit the type of lengths",
                  assay::gather_ranges(Backend{}, endless, ranges.view()));

    range_list<std::int64_t> wrapping;
    for (int i = 0; i < 32; ++i) {
        wrapping.add(0, most / 2 + 1);
    }
    CHECK_REFUSED("add up to more than 2^63 - 1",
                  assay::gather_ranges(Backend{}, endless, wrapping.view()));
}

}  // namespace flat_test
