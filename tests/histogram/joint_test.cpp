#include "../support/common.hpp"
#include "../support/text.hpp"

namespace joint_test {

using namespace support;

namespace {

constexpr assay::scalar exec{};

assay::axis<double> whole_numbers(int bins) { return {bins, 0, static_cast<double>(bins)}; }

double sum_of(const doubles& weights) {
    return assay::weighted_histogram{whole_numbers(1)}
        .add(exec, weights, doubles(weights.size()))
        .sums()(0);
}

}  // namespace

TEST_CASE("a weighted sum is rounded once") {
    constexpr double most = greatest<double>;
    constexpr double tiny = std::numeric_limits<double>::denorm_min();
    CHECK(sum_of({1e100, 1, -1e100}) == 1);
    CHECK(sum_of({most, tiny, most, -most, -most}) == tiny);
    CHECK(sum_of({1, 0x1p-53}) == 1);
    CHECK(sum_of({1, 0x1p-53, tiny}) == 1 + 0x1p-52);
    CHECK(sum_of({-1 - 0x1p-52, -0x1p-53}) == -1 - 0x1p-51);
    CHECK(sum_of({most, 0x1p970, -tiny}) == most);
    CHECK(sum_of({most, 0x1p970}) == inf<double>);
    CHECK(sum_of({most, -inf<double>}) == -inf<double>);
    CHECK(std::isnan(sum_of({inf<double>, -inf<double>})));
    CHECK(!std::signbit(sum_of({-0.0})));
}

TEST_CASE("integer weights neither wrap nor round") {
    const assay::weighted_histogram empty{{.squares = true}, whole_numbers(1)};
    auto h = empty;
    h.add(exec, std::vector<std::uint16_t>{60000, 50000, 7}, doubles(3));
    CHECK(h.sums()(0) == 110007);
    CHECK(h.squares()(0) == 6100000049);

    constexpr std::int64_t large = std::int64_t{1} << 60;
    h = empty;
    h.add(exec, std::vector{large + 1, -large}, doubles(2));
    CHECK(h.sums()(0) == 1);
    CHECK(h.squares()(0) == 0x1p121);
    h.add(exec, doubles{0.5}, doubles(1));  // one histogram may get weights of several types
    CHECK(h.sums()(0) == 1.5);

    // The square of 2^60 + 1 is not that of the nearest double.
    auto exact = empty;
    auto rounded = empty;
    CHECK(exact.add(exec, std::vector{large + 1, -large - 1}, doubles(2)) !=
          rounded.add(exec, std::vector{large, -large}, doubles(2)));
}

TEST_CASE("merging a histogram with itself doubles its sums, however often") {
    assay::weighted_histogram h{whole_numbers(2)};
    h.add(exec, doubles{-0.1, inf<double>}, doubles{0, 1});
    for (int i = 0; i < 62; ++i) {
        h += h;
    }
    CHECK(to_vector(h.sums()) == doubles{-0.1 * 0x1p62, inf<double>});
    CHECK_REFUSED("do not fit a 64-bit count", h += h);
    h.reset();
    CHECK(h == assay::weighted_histogram{whole_numbers(2)});
}

TEST_CASE("a projection sums exactly over the other axes") {
    const doubles x{0, 0, 0, 1, 1};
    const doubles y{0, 1, 2, 2, 9};
    assay::weighted_histogram w{{.squares = true}, whole_numbers(2), whole_numbers(3)};
    w.add(exec, doubles{1e30, 1, -1e30, 3, 5}, x, y);
    CHECK(to_vector(w.project<0>().sums()) == doubles{1, 8});
    CHECK(w.project<0>().squares()(1) == 34);
    CHECK(w.project<0>().outside() == 0);
    CHECK(w.project<1>().outside() == 5);
    const auto j = assay::joint_histogram{whole_numbers(2), whole_numbers(3)}.add(exec, x, y);
    CHECK(to_vector(j.project<1>().counts()) == counts{1, 1, 2});
    CHECK(j.project<1, 0>() ==
          assay::joint_histogram{whole_numbers(3), whole_numbers(2)}.add(exec, y, x));
    CHECK(
        j.to_string() ==
        "5 points; outside: 1\naxis 0, across: 2 bins over [0, 2)\naxis 1, up: 3 bins over [0, 3)"
        "; overflow: 1\n"
        "  [2, 3) |@@|\n  [1, 2) |@ |\n  [0, 1) |@ |\n  .:+*%#@ stand for 1 to 1 on a logarithmic "
        "scale");
    CHECK(
        w.project<0>().to_string({.width = 3}) ==
        "5 weighted points; outside: 0\naxis 0: 2 bins over [0, 2)\n  [0, 1) # 1\n  [1, 2) ### 8");
}

TEST_CASE("a projection keeps the points that are outside along a dropped axis") {
    const doubles x{0.5, 0.5, 0.5};
    const doubles y{0.5, -1, 7};
    const auto j = assay::joint_histogram{whole_numbers(1), whole_numbers(1)}.add(exec, x, y);
    CHECK(j.counts()(0, 0) == 1);
    CHECK(j.outside() == 2);
    CHECK(j.project<0>().counts()(0) == 3);
    CHECK(j.project<0>() == assay::joint_histogram{whole_numbers(1)}.add(exec, x));
    CHECK(to_vector(j.project<1>().counts_with_flow()) == counts{1, 1, 1, 0});
}

TEST_CASE("each axis has its underflow, its bins, its overflow and its NaN") {
    constexpr double nan = quiet_nan<double>;
    const doubles x{-1, 0, 1, 2, nan, nan};
    const doubles y{0, nan, 0, -1, 5, nan};
    assay::weighted_histogram w{{.squares = true}, whole_numbers(2), whole_numbers(1)};
    w.add(exec, doubles{1e30, 1, 3, -1e30, -2, 4}, x, y);
    CHECK(w.knows_flow());
    CHECK(w.sums_with_flow().shape() == std::array<std::size_t, 2>{5, 4});
    CHECK(to_vector(w.sums_with_flow()) ==
          doubles{0, 1e30, 0, 0, 0, 0, 0, 1, 0, 3, 0, 0, -1e30, 0, 0, 0, 0, 0, -2, 4});
    CHECK(w.squares_with_flow()(4, 2) == 4);
    CHECK(w.outside() == 3);  // the flow bins are added up before they are rounded
    CHECK(assay::dynamic_joint_histogram{w}.sums_with_flow() == to_vector(w.sums_with_flow()));
    CHECK_HOLDS(w.to_string(), "[0, 2); underflow: 1e+30; overflow: -1e+30; NaN: 2\n");

    const assay::joint_histogram empty{whole_numbers(2)};
    auto below = empty;
    auto above = empty;
    CHECK(below.add(exec, doubles{-1}) != above.add(exec, doubles{2}));
    CHECK(assay::dynamic_joint_histogram{below += above}.counts_with_flow() ==
          counts{1, 0, 0, 1, 0});
}

TEST_CASE("each projection of four axes is the histogram of its axes alone") {
    engine random{1};
    std::array<doubles, 4> x;
    for (doubles& along : x) {
        along.resize(500);
        std::ranges::generate(
            along, [&] { return random() % 9 == 0 ? quiet_nan<double> : between(random, -1, 5); });
    }
    const doubles weights = any_values<double>(random, 500);
    const std::array axes{whole_numbers(2), whole_numbers(1), whole_numbers(4), whole_numbers(3)};
    assay::weighted_histogram w{{.squares = true}, axes[0], axes[1], axes[2], axes[3]};
    w.add(exec, weights, x[0], x[1], x[2], x[3]);
    CHECK(w.project<3, 0>() == assay::weighted_histogram{{.squares = true}, axes[3], axes[0]}.add(
                                   exec, weights, x[3], x[0]));
    CHECK(w.project<2>() ==
          assay::weighted_histogram{{.squares = true}, axes[2]}.add(exec, weights, x[2]));
}

TEST_CASE("ordinary weights take at most 64 bytes a cell") {
    assay::weighted_histogram h{whole_numbers(4)};
    for (int batch = 0; batch < 3; ++batch) {
        h.add(exec, assay::normal<double>(exec, {20000}, {.seed = batch}),
              assay::uniform<double>(exec, {20000}, {.high = 4}));
    }
    CHECK(state_of(h).sums.limbs().size_bytes() <= 64 * state_of(h).sums.cells());
}

TEST_CASE("bad input to a joint histogram is refused, and changes nothing") {
    CHECK_REFUSED("the shape (8192, 8193), but there can be at most 67108864 cells",
                  assay::joint_histogram{whole_numbers(8192), whole_numbers(8193)});
    CHECK_REFUSED("bins is 0", whole_numbers(0));
    assay::weighted_histogram w{whole_numbers(2), whole_numbers(3)};
    const auto before = w.add(exec, doubles{4}, doubles{1}, doubles{1});
    CHECK_REFUSED("axis 1 have the shape (2", w.add(exec, doubles{1}, doubles{1}, doubles{1, 2}));
    CHECK_REFUSED("axis 1 of a histogram: cannot merge",
                  w += assay::weighted_histogram{whole_numbers(2), whole_numbers(2)});
    CHECK_REFUSED(
        "only one has the option squares",
        w += assay::weighted_histogram{{.squares = true}, whole_numbers(2), whole_numbers(3)});
    CHECK_REFUSED("{.squares = true}", w.squares());
    CHECK_REFUSED("squares_with_flow() needs", w.squares_with_flow());
    CHECK_REFUSED("the axis is 2", w.edges(2));
    CHECK(w == before);
}

}  // namespace joint_test
