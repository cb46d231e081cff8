#include "../support/common.hpp"

namespace make_ranges_test {

using namespace support;

using ints = std::vector<int>;
using axes = std::array<std::size_t, 3>;

TEST_CASE_TEMPLATE("ranges lie between offsets", Backend, BACKENDS) {
    const Backend exec;
    const auto ranges = assay::ranges_from_offsets(exec, ints{1, 3, 3, 4, 9}, {.features = 2});
    CHECK(ranges.shape() == axes{2, 2, 2});
    CHECK(to_vector(ranges) == ints{1, 2, 3, 0, 3, 1, 4, 5});
    CHECK(assay::ranges_from_offsets(exec, ints{0}).shape() == axes{0, 1, 2});

    CHECK_REFUSED("there are 0 offsets", assay::ranges_from_offsets(exec, ints{}));
    CHECK_REFUSED("must be 2 for each example",
                  assay::ranges_from_offsets(exec, ints{0, 1}, {.features = 2}));
    CHECK_REFUSED("features is 0", assay::ranges_from_offsets(exec, ints{0}, {.features = 0}));
    CHECK_REFUSED("offsets[1] is 5 and the next is 4",
                  assay::ranges_from_offsets(exec, ints{0, 5, 4}));
    CHECK_REFUSED("offsets[0] is -2", assay::ranges_from_offsets(exec, ints{-2, greatest<int>}));
}

TEST_CASE_TEMPLATE("lengths are laid end to end", Backend, BACKENDS) {
    const Backend exec;
    const xt::xtensor<int, 2> lengths{{2, 0}, {1, 5}};
    CHECK(to_vector(assay::ranges_from_lengths(exec, lengths)) == ints{0, 2, 2, 0, 2, 1, 3, 5});
    CHECK(to_vector(assay::ranges_from_lengths(exec, xt::transpose(lengths))) ==
          ints{0, 2, 2, 1, 3, 0, 3, 5});
    CHECK(assay::ranges_from_lengths(exec, ints{4, 4, 4}).shape() == axes{3, 1, 2});

    CHECK_REFUSED("example 1, feature 0 has the length -1",
                  assay::ranges_from_lengths(exec, ints{4, -1}));
    CHECK_REFUSED("does not fit the type of lengths",
                  assay::ranges_from_lengths(exec, ints{greatest<int>, 1}));
    CHECK_REFUSED("lengths has the shape (1, 1, 1)",
                  assay::ranges_from_lengths(exec, xt::ones<int>({1, 1, 1})));
}

}  // namespace make_ranges_test
