#include "../support/ragged.hpp"

namespace row_arguments_test {

using namespace support;

namespace {

using ints = std::vector<int>;
using shape = assay::extents;

constexpr assay::scalar exec{};
const xt::xtensor<int, 2> matrix{{1, 2}, {3, 4}, {5, 6}};
const range_list<int> ranges{1, {1, 2, 0, 1}};

}  // namespace

TEST_CASE("the axes of a row follow in each result, whose rank is fixed if the data's is") {
    const auto flat = assay::gather_ranges(exec, matrix, ranges.view());
    static_assert(std::is_same_v<decltype(flat.values), xt::xtensor<int, 2>>);
    CHECK(shape{flat.values.shape()} == shape{3, 2});
    CHECK(to_vector(flat.values) == ints{3, 4, 5, 6, 1, 2});

    const auto padded = assay::gather_padded(exec, matrix * 10, ranges.view(),
                                             {.width = 2, .fill = -1, .pad_left = true});
    static_assert(std::is_same_v<decltype(padded.values), xt::xtensor<int, 4>>);
    CHECK(shape{padded.values.shape()} == shape{2, 1, 2, 2});
    CHECK(to_vector(padded.values) == ints{30, 40, 50, 60, -1, -1, 10, 20});

    const auto rows = assay::dense_gatherer{{2}}(exec, matrix, ranges.view(), ints{0, 9, 8});
    static_assert(std::is_same_v<decltype(rows), const std::vector<xt::xtensor<int, 3>>>);
    CHECK(shape{rows[0].shape()} == shape{2, 2, 2});
    CHECK(to_vector(rows[0]) == ints{5, 6, 3, 4, 0, 0, 0, 0});
}

TEST_CASE("a result whose rank is not fixed converts to one whose rank is") {
    const auto line = assay::view(matrix.data(), {6});
    const auto any = assay::gather_ranges(exec, line, ranges.view());
    static_assert(std::is_same_v<decltype(any.values), xt::xarray<int>>);
    assay::gathered<int, int, assay::scalar> flat = any;
    CHECK(to_vector(flat.values) == ints{2, 3, 1});
    CHECK_REFUSED(
        "has the shape (3, 2), but is converted to a type with the rank 1",
        flat = assay::gather_ranges(exec, assay::view(matrix.data(), {3, 2}), ranges.view()));

    const assay::padded_ranges<int, int, assay::scalar> padded =
        assay::gather_padded(exec, line, ranges.view(), {.width = 2});
    CHECK(padded.values(0, 0, 1) == 3);

    assay::dense_gatherer gather{{2}};
    assay::dense_rows<int, assay::scalar> rows = gather(exec, line, ranges.view());
    CHECK(to_vector(rows[0]) == ints{2, 3, 0, 0});
    auto kept = gather(exec, line, ranges.view());
    rows = kept;
    CHECK(rows[0](0, 1) == 3);
    gather.into(exec, kept, matrix, ranges.view());
    CHECK(shape{kept[0].shape()} == shape{2, 2, 2});
    CHECK_REFUSED("rows is a dense_rows for data of rank 1, but data has the shape (3, 2)",
                  gather.into(exec, rows, matrix, ranges.view()));
}

TEST_CASE("the shapes and the sizes of rows are checked") {
    ints memory(20);
    ints lengths(2);
    const auto into = [&](const shape& values, const assay::tensor_view<const int>& data) {
        return assay::gather_ranges_into(exec, assay::view(memory.data(), values), lengths, data,
                                         ranges.view());
    };
    const auto data = assay::view(matrix.data(), {3, 2});
    CHECK(into({4, 2}, data) == 3);
    CHECK_REFUSED("values has the shape (6), but must be (3, 2), or longer", into({6}, data));
    CHECK_REFUSED("values has the shape (3, 1, 2)", into({3, 1, 2}, data));
    CHECK_REFUSED("it has room for 2, but the ranges hold 3", into({2, 2}, data));
    CHECK_REFUSED("outside the data; data has 2 rows",
                  into({3, 3}, assay::view(matrix.data(), {2, 3})));
    // Only the second element of a row reaches the output.
    CHECK_REFUSED("values overlaps data",
                  into({3, 2}, assay::view<const int>(&memory[15], {3, 2}, {1, -10})));
    CHECK_REFUSED("there are 6 keys, but data has 3 rows",
                  assay::gather_ranges_to_dense(exec, data, ranges.view(), {2}, ints(6)));

    constexpr std::int64_t huge = std::int64_t{1} << 59;
    const auto wide = assay::view(matrix.data(), {3, huge}, {0, 0});
    CHECK_REFUSED("overflow", assay::gather_padded(exec, wide, ranges.view(), {.width = 2}));
    CHECK_REFUSED("overflow", assay::gather_padded(exec, wide, ranges.view(), {.width = 16}));
    CHECK_REFUSED("overflow", into({0, huge, huge}, assay::view(matrix.data(), {0, huge, huge})));
}

}  // namespace row_arguments_test
