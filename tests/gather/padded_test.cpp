#include "../support/ragged.hpp"

namespace padded_test {

using namespace support;

namespace {

using ints = std::vector<int>;

const ints data{0, 1, 2, 3, 4};
const range_list<int> ranges{2, {0, 1, 0, 5, 9, 0, 2, 3}};

}  // namespace

TEST_CASE_TEMPLATE("rows are padded or cut, and keep their true lengths", Backend, BACKENDS) {
    const auto [values, lengths] =
        assay::gather_padded(Backend{}, data, ranges.view(), {.width = 3, .fill = -1});
    CHECK(values.shape() == std::array<std::size_t, 3>{2, 2, 3});
    CHECK(to_vector(values) == ints{0, -1, -1, 0, 1, 2, -1, -1, -1, 2, 3, 4});
    CHECK(to_vector(lengths) == ints{1, 5, 0, 3});

    const auto last =
        assay::gather_padded(Backend{}, data, ranges.view(), {.width = 2, .keep_last = true});
    CHECK(to_vector(last.values) == ints{0, 0, 3, 4, 0, 0, 3, 4});
}

TEST_CASE_TEMPLATE("padded rows leave the gaps of a strided output alone", Backend, BACKENDS) {
    const ints plenty(200, 5);
    ints wide(400, 7);
    ints lengths(4);
    assay::gather_padded_into(Backend{}, assay::view(wide.data(), {2, 2, 3}, {200, 100, 1}),
                              assay::view(lengths.data(), {2, 2}, {1, 2}), plenty, ranges.view(),
                              {.width = 3});
    CHECK(std::ranges::count(wide, 7) == 400 - 12);
    CHECK(ints(wide.begin(), wide.begin() + 4) == ints{5, 0, 0, 7});
    CHECK(lengths == ints{1, 0, 5, 3});

    xt::xtensor<int, 3, xt::layout_type::column_major> columns = xt::zeros<int>({2, 2, 2});
    assay::gather_padded_into(Backend{}, columns, assay::view(lengths.data(), {2, 2}), data,
                              ranges.view(), {.width = 2, .fill = 9});
    CHECK(to_vector(columns) == ints{0, 9, 0, 1, 9, 9, 2, 3});
}

TEST_CASE_TEMPLATE("a padded gather checks its width, shapes and whole ranges", Backend, BACKENDS) {
    const Backend exec;
    CHECK_REFUSED("width is not given", assay::gather_padded(exec, data, ranges.view(), {}));
    CHECK_REFUSED("width is -1", assay::gather_padded(exec, data, ranges.view(), {.width = -1}));
    CHECK(assay::padding<int>{}.width == 0);
    CHECK_REFUSED("example 0, feature 1", assay::gather_padded(exec, std::span{data}.first(4),
                                                               ranges.view(), {.width = 1}));
    ints memory(20);
    const auto into = [&](const assay::extents& values, const assay::extents& lengths,
                          std::size_t at) {
        assay::gather_padded_into(exec, assay::view(memory.data(), values),
                                  assay::view(&memory[at], lengths), data, ranges.view(),
                                  {.width = 3});
    };
    CHECK_REFUSED("values has the shape (2, 2, 4), but must be (2, 2, 3)",
                  into({2, 2, 4}, {2, 2}, 16));
    CHECK_REFUSED("lengths has the shape (4), but must be (2, 2)", into({2, 2, 3}, {4}, 16));
    CHECK_REFUSED("values overlaps lengths", into({2, 2, 3}, {2, 2}, 11));
}

}  // namespace padded_test
