#include "../support/ragged.hpp"

namespace dense_test {

using namespace support;

namespace {

using ints = std::vector<int>;
using list = range_list<std::int32_t>;
using shape = std::array<std::size_t, 2>;

const ints data{10, 20, 30, 40};

/// One feature of length 2.
list batch_with(std::size_t good, std::size_t mismatched, std::size_t empty) {
    list ranges;
    for (std::size_t i = 0; i < good + mismatched + empty; ++i) {
        ranges.add(0, i < good ? 2 : int{i < good + mismatched});
    }
    return ranges;
}

template <class Backend>
bool passes(const list& ranges, const assay::dense_limits& limits) {
    try {
        static_cast<void>(assay::dense_gatherer{{2}, limits}(Backend{}, data, ranges.view()));
        return true;
    } catch (const assay::data_quality_error&) {
        return false;
    }
}

}  // namespace

TEST_CASE_TEMPLATE("each feature gets a matrix, with zeros for odd ranges", Backend, BACKENDS) {
    assay::dense_gatherer gather{{2, std::size_t{3}}};
    const list ranges{2, {0, 2, 1, 3, 99, 0, 0, 4, 2, 2, 0, 3}};
    const auto rows = gather(Backend{}, data, ranges.view());
    CHECK(to_vector(rows[0]) == ints{10, 20, 0, 0, 30, 40});
    CHECK(to_vector(rows[1]) == ints{20, 30, 40, 0, 0, 0, 10, 20, 30});
    CHECK(gather.shapes(3) == std::vector<shape>{rows[0].shape(), rows[1].shape()});
    CHECK(gather.examples() == 3);
    CHECK(gather.stats()[0] == assay::feature_stats{.empty = 1});
    CHECK(gather.stats()[1] == assay::feature_stats{.mismatched = 1});

    const auto none = gather(Backend{}, data, list{2}.view());
    CHECK(none[0].shape() == shape{0, 2});
    CHECK(none[1].shape() == shape{0, 3});
}

TEST_CASE_TEMPLATE("equal keys keep their order", Backend, BACKENDS) {
    const auto four = assay::gather_ranges_to_dense(Backend{}, data, list{1, {0, 4}}.view(), {4},
                                                    ints{1, 0, 1, 0});
    CHECK(to_vector(four[0]) == ints{20, 40, 10, 30});

    const auto places = xt::arange<int>(40);
    const auto forty = assay::gather_ranges_to_dense(Backend{}, places, list{1, {0, 40}}.view(),
                                                     {40}, (places + 1) % 2);
    for (int i = 0; i < 40; ++i) {
        CHECK(forty[0](0, i) == (i < 20 ? 2 * i + 1 : 2 * (i - 20)));
    }
}

TEST_CASE_TEMPLATE("limits apply to at least min_observation examples", Backend, BACKENDS) {
    const list batch = batch_with(1, 2, 1);
    CHECK(passes<Backend>(batch, {2, 0.5}));
    CHECK(passes<Backend>(batch, {50, 0.3}));
    CHECK_FALSE(passes<Backend>(batch, {5, 0.3}));
    CHECK_FALSE(passes<Backend>(batch, {50, 0.5, 0.01}));
    CHECK(passes<Backend>(batch_with(0, 9, 0), {0, 1}));
    CHECK(passes<Backend>(batch_with(0, 0, 0), {0, 0, 0}));

    for (const auto& [count, ratio] :
         {std::pair{29U, 0.29}, {53U, 0.53}, {57U, 0.57}, {58U, 0.58}}) {
        CHECK(passes<Backend>(batch_with(100 - count, count, 0), {1, ratio}));
        CHECK_FALSE(passes<Backend>(batch_with(99 - count, count + 1, 0), {1, ratio}));
    }
}

TEST_CASE_TEMPLATE("counts outlast an error, until reset", Backend, BACKENDS) {
    assay::dense_gatherer gather{{2}, {.min_observation = 1, .max_mismatched_ratio = 0.25}};
    const auto feed = [&](const list& ranges) {
        return gather(Backend{}, data, ranges.view()).size();
    };
    CHECK_REFUSED(
        "feature 0 has 3 mismatched and 1 empty ranges in 4 examples; 3 of 4 is above "
        "max_mismatched_ratio, which is 0.25",
        feed(batch_with(0, 3, 1)));
    CHECK_REFUSED("3 of 8", feed(batch_with(4, 0, 0)));
    gather.reset();
    CHECK(feed(batch_with(4, 0, 0)) == 1);
    CHECK(gather.examples() == 4);
    CHECK(gather.stats()[0] == assay::feature_stats{});
}

TEST_CASE_TEMPLATE("without state, any mismatch is an error", Backend, BACKENDS) {
    CHECK(to_vector(assay::gather_ranges_to_dense(Backend{}, data, batch_with(1, 0, 1).view(),
                                                  {2})[0]) == ints{10, 20, 0, 0});
    CHECK_REFUSED(
        "example 500, feature 0 has the length 1, but the feature's is 2",
        assay::gather_ranges_to_dense(Backend{}, data, batch_with(500, 1, 0).view(), {2}));
}

TEST_CASE_TEMPLATE("into reuses a result, or writes the caller's tensors", Backend, BACKENDS) {
    assay::dense_gatherer gather{{2}};
    auto rows = gather(Backend{}, data, batch_with(2, 0, 0).view());
    const int* const memory = rows[0].data();
    gather.into(Backend{}, rows, data, batch_with(1, 0, 1).view());
    CHECK(rows[0].data() == memory);
    CHECK(to_vector(rows[0]) == ints{10, 20, 0, 0});
    gather.into(Backend{}, rows, data, batch_with(3, 0, 0).view());
    CHECK(rows[0].shape() == shape{3, 2});

    // Features side by side in one matrix, the second one mirrored.
    assay::dense_gatherer both{{2, 3}};
    ints matrix(12, -1);
    const std::array columns{assay::view(matrix.data(), {2, 2}, {6, 1}),
                             assay::view(&matrix[4], {2, 3}, {6, -1})};
    const list ranges{2, {0, 2, 1, 3, 2, 2, 0, 0}};
    both.into(Backend{}, columns, data, ranges.view());
    CHECK(matrix == ints{10, 20, 40, 30, 20, -1, 30, 40, 0, 0, 0, -1});
    const ints keys{0, 9, 1, 9, 2, 9, 3};
    both.into(Backend{}, columns, assay::view(&data[3], {4}, {-1}), ranges.view(),
              assay::view(&keys[6], {4}, {-2}));
    CHECK(matrix == ints{30, 40, 30, 20, 10, -1, 10, 20, 0, 0, 0, -1});
}

TEST_CASE_TEMPLATE("a refused batch changes neither rows nor counts", Backend, BACKENDS) {
    const Backend exec;
    assay::dense_gatherer gather{{2}};
    const list good = batch_with(1, 1, 0);
    auto rows = gather(exec, data, good.view());
    CHECK_REFUSED("example 2, feature 0",
                  gather.into(exec, rows, data, list{1, {2, 2, 0, 1, 2, 3}}.view()));
    CHECK_REFUSED("ranges has 2 features, but there are lengths for 1",
                  gather.into(exec, rows, data, list{2, {0, 2, 0, 2}}.view()));
    CHECK_REFUSED("there are 3 keys, but data has 4 values",
                  gather.into(exec, rows, data, good.view(), ints{1, 2, 3}));
    const auto own = assay::view(rows[0].data(), {4});
    CHECK_REFUSED("rows[0] overlaps data", gather.into(exec, rows, own, good.view()));
    CHECK_REFUSED("rows[0] overlaps keys", gather.into(exec, rows, data, good.view(), own));
    const auto flat = assay::view(rows[0].data(), {1, 4});
    CHECK_REFUSED("rows[0] has the shape (1, 4), but must be (2, 2)",
                  gather.into(exec, std::array{flat}, data, good.view()));
    CHECK_REFUSED("rows has 2 tensors",
                  gather.into(exec, std::array{flat, flat}, data, good.view()));
    CHECK(to_vector(rows[0]) == ints{10, 20, 0, 0});
    CHECK(gather.examples() == 2);
    CHECK(gather.stats()[0].mismatched == 1);
}

TEST_CASE("lengths and limits are checked") {
    using assay::dense_gatherer;
    CHECK_REFUSED("the length of feature 1 is 0", dense_gatherer{{4, 0}});
    CHECK_REFUSED("the length of feature 0 is -3", dense_gatherer{ints{-3}});
    CHECK_REFUSED("min_observation is -1", dense_gatherer{{4}, {.min_observation = -1}});
    CHECK_REFUSED("max_empty_ratio is nan",
                  dense_gatherer{{4}, {.max_empty_ratio = quiet_nan<double>}});
    CHECK_REFUSED("max_mismatched_ratio is -0.5",
                  dense_gatherer{{4}, {.max_mismatched_ratio = -0.5}});
    CHECK_REFUSED("overflow", dense_gatherer{{greatest<std::int64_t>}}(assay::simd{}, data,
                                                                       batch_with(1, 0, 0).view()));
}

}  // namespace dense_test
