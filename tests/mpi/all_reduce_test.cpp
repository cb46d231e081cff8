#include "ranks.hpp"

namespace all_reduce_test {

using namespace support;

TEST_CASE("joint and weighted histograms are those of one process") {
    engine random{1};
    doubles weights = any_values<double>(random, 300);
    weights.back() = inf<double>;
    const auto whole = any_values<std::int64_t>(random, 300);
    const doubles x = to_vector(assay::normal<double>(reference, {300}));
    const assay::axis<double> along{5, -2, 2};
    for (const shard& own : shards(300)) {
        const auto part = [&](const auto& all) {
            return assay::view(all.data() + own.first, {own.size});
        };
        assay::weighted_histogram mine{{.squares = true}, along};
        auto expected = mine;
        CHECK(assay::mpi::all_reduce(world(), mine.add(reference, part(weights), part(x))) ==
              expected.add(reference, weights, x));
        CHECK(assay::mpi::all_reduce(world(), mine.add(reference, part(whole), part(x))) ==
              expected.add(reference, whole, x));
        CHECK(assay::mpi::all_reduce(world(),
                                     assay::joint_histogram{along}.add(reference, part(x))) ==
              assay::joint_histogram{along}.add(reference, x));
    }
    assay::joint_histogram from_old_file{along};
    state_of(from_old_file).knows_flow = !is_last();
    CHECK(!assay::mpi::all_reduce(world(), from_old_file).knows_flow());
    if (ranks() > 1) {
        check_fails_on_all("axis 0 of a histogram: cannot merge", [&] {
            static_cast<void>(assay::mpi::all_reduce(
                world(),
                assay::joint_histogram{assay::axis<double>{5, -2, is_last() ? 3.0 : 2.0}}));
        });
    }
}

TEST_CASE_TEMPLATE("a sharded fill gives one process's results", T, float, assay::bfloat16) {
    const tested exec = each_tested().back();
    const auto whole = assay::uniform<T>(reference, {1000, 7}, {.low = -5, .high = 10, .seed = 10});
    for (const shard& own : shards(1000)) {
        const auto x = assay::uniform<T>(
            exec, {own.size, 7}, {.low = -5, .high = 10, .seed = 10, .offset = own.first * 7});
        CHECK(assay::mpi::digest(exec, world(), x) == assay::digest(reference, whole));
        CHECK(assay::mpi::all_reduce_digest(world(), assay::digest(exec, x, {own.first * 7})) ==
              assay::digest(reference, whole));

        const auto check_histograms = [&](const auto& empty) {
            auto mine = empty;
            auto expected = empty;
            const auto got = assay::mpi::all_reduce(world(), mine.add(exec, x));
            CHECK(got == expected.add(reference, whole));
            CHECK(got.total() == 7000);
            CHECK(facts_of(got) == facts_of(expected));
            CHECK(assay::mpi::all_reduce(world(), histogram_per_channel(exec, empty, x, 1)) ==
                  histogram_per_channel(reference, empty, whole, 1));
        };
        check_histograms(assay::histogram<T>{100, -4, 9});
        check_histograms(assay::streaming_histogram<T>{100});
        check_histograms(assay::streaming_histogram<T, assay::logarithmic>{64});
        const auto binned = assay::mpi::self_binning_histogram(exec, world(), {.bins = 50}, x);
        const auto alone = assay::self_binning_histogram(reference, {.bins = 50}, whole);
        CHECK((binned == alone && facts_of(binned) == facts_of(alone)));

        const assay::summary got = assay::mpi::all_reduce(world(), assay::summarize(exec, x));
        assay::summary expected = assay::summarize(reference, whole);
        CHECK(std::abs(got.mean - expected.mean) + std::abs(got.stddev - expected.stddev) < 1e-12);
        const auto of_rank_0 = assay::detail::ranks{world()}.from(0, doubles{got.mean, got.stddev});
        expected.mean = of_rank_0[0];
        expected.stddev = of_rank_0[1];
        CHECK(got == expected);
    }
}

TEST_CASE("ranks may see quite different values") {
    const tested exec = each_tested().back();
    for (const doubles& whole :
         {doubles{-inf<double>, 1e-300, quiet_nan<double>, 0, -3, 1e300, inf<double>},
          doubles{2, 2, 2, 2, 2, 2, 2}, doubles{1, 2, 2, 2, 2, 2, 2}, doubles{quiet_nan<double>}}) {
        for (const shard& own : shards(std::ssize(whole))) {
            const auto x = sent(
                exec, doubles(whole.begin() + own.first, whole.begin() + own.first + own.size));
            using stream = assay::streaming_histogram<double>;
            CHECK(assay::mpi::all_reduce(world(), stream{9}.add(exec, x)) ==
                  stream{9}.add(reference, whole));
            CHECK(assay::mpi::self_binning_histogram(exec, world(), {.bins = 3}, std::vector{x}) ==
                  assay::self_binning_histogram(reference, {.bins = 3}, whole));
            CHECK(assay::mpi::self_binning_histogram<assay::logarithmic>(exec, world(), {.bins = 3},
                                                                         x, x) ==
                  assay::self_binning_histogram<assay::logarithmic>(reference, {.bins = 3}, whole,
                                                                    whole));
        }
    }
}

TEST_CASE("a bad argument on one rank raises on all") {
    const doubles x{1, 2};
    check_fails_on_all("at least 1 bin", [&] {
        return assay::mpi::self_binning_histogram(reference, world(), {.bins = is_last() ? 0 : 5},
                                                  x);
    });
    check_fails_on_all("threads is -1", [&] {
        return assay::mpi::digest(assay::simd{.threads = is_last() ? -1 : 1}, world(), x);
    });
    check_fails_on_all("low is 2", [] {
        return assay::mpi::together(world(), [] {
            return assay::uniform<float>(reference, {3}, {.low = is_last() ? 2.0 : 0.0});
        });
    });
    CHECK(assay::mpi::together(world(), rank) == rank());
    CHECK_REFUSED("MPI_COMM_NULL", assay::mpi::all_reduce(MPI_COMM_NULL, assay::summary{}));
}

TEST_CASE("ranks that disagree all find out") {
    if (ranks() == 1) {
        CHECK(assay::mpi::all_reduce(world(), std::vector<assay::summary>{}).empty());
        return;
    }
    const int odd = is_last() ? 1 : 0;
    const auto reduce = [](const auto& own) {
        static_cast<void>(assay::mpi::all_reduce(world(), own));
    };
    check_fails_on_all("one has 4 bins and the other 5",
                       [&] { reduce(assay::histogram<float>{4 + odd, 0, 1}); });
    check_fails_on_all("edges[1] is 1 in one and 2",
                       [&] { reduce(assay::histogram<float>{1, 0, 1.0 + odd}); });
    check_fails_on_all("the option abs",
                       [&] { reduce(assay::streaming_histogram<float>{4, {.abs = is_last()}}); });
    check_fails_on_all("but rank 0 called all_reduce of 2 x summary",
                       [&] { reduce(std::vector<assay::summary>(is_last() ? 0 : 2)); });
    check_fails_on_all("it called all_reduce of 1 x summary", [&] {
        is_last() ? reduce(assay::summary{}) : reduce(assay::histogram<float>{4, 0, 1});
    });
    check_fails_on_all("it called together", [&] {
        is_last() ? assay::mpi::together(world(), [] {}) : reduce(assay::summary{});
    });
    check_fails_on_all("in 6 linear bins, but rank 0", [&] {
        return assay::mpi::self_binning_histogram(reference, world(), {.bins = 5 + odd},
                                                  doubles{1});
    });

    auto vast = assay::histogram<double>{1, 0, 1}.add(reference, doubles{0});
    for (int doubling = 0; doubling < 63; ++doubling) {
        vast += vast;
    }
    CHECK_REFUSED("do not fit a 64-bit count", reduce(vast));
    CHECK(assay::mpi::all_reduce_digest(world(), 1) == ranks());  // and they are still in step
}

}  // namespace all_reduce_test
