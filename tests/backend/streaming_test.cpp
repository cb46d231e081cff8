#include "../support/grid_oracle.hpp"

namespace streaming_kernels_test {

using namespace support;

namespace {

/// Sets of values from a single one to the whole type, many of them on and beside cells' edges.
template <class T>
std::vector<std::vector<T>> value_sets(engine& random) {
    const std::vector<T> specials = special_values<T>();
    std::vector<std::vector<T>> sets{specials, any_values<T>(random, 300)};
    for (const T special : specials) {
        sets.emplace_back(40, special);
    }
    const int top =
        std::is_integral_v<T> ? int{8 * sizeof(T)} : std::numeric_limits<T>::max_exponent;
    const int bottom = std::is_integral_v<T> ? 0 : std::numeric_limits<T>::min_exponent - 24;
    for (int round = 0; round < 150; ++round) {
        const long double size =
            std::ldexp(1.0L, static_cast<int>(between(random, bottom, top + 1)));
        const long double reach =
            std::ldexp(size, -static_cast<int>(random() % (round % 2 == 0 ? 60 : 3)));
        const long double centre = size * static_cast<int>(between(random, -2, 2));
        std::vector<T>& set = sets.emplace_back();
        for (std::size_t i = 20 + random() % 200; i > 0; --i) {
            const long double place = centre + reach * std::round(between(random, -64, 64)) / 64;
            set.push_back(neighbour<T>(place, static_cast<int>(random() % 3) - 1));
        }
        if (round % 3 == 0) {
            set[random() % set.size()] =
                specials[random() % std::min<std::size_t>(6, specials.size())];
        }
    }
    return sets;
}

template <class T, class Spacing>
void check_every_grid() {
    engine random{1};
    for (const std::vector<T>& values : value_sets<T>(random)) {
        for (const int bins : {2, 3, 100, 2048}) {
            assay::streaming_histogram<T, Spacing> s{bins, {.abs = random() % 3 == 0}};
            auto reference = s;
            check_stream(s.add(vectors(), values), values);
            REQUIRE(s == reference.add(assay::scalar{}, values));
        }
    }
}

/// A settled histogram reads a long batch only once, so its kernel alone must notice a stray.
template <class T, class Spacing>
void check_strays() {
    engine random{2};
    const std::vector<T> specials = special_values<T>();
    for (std::vector<T> values : value_sets<T>(random)) {
        assay::streaming_histogram<T, Spacing> settled{2 + random() % 6,
                                                       {.abs = random() % 3 == 0}};
        settled.add(vectors(), values);
        std::vector<T> strays{any_value<T>(random), specials[random() % specials.size()]};
        if (settled.bins() > 0) {
            strays.push_back(neighbour<T>(settled.edges().front(), -1));
            strays.push_back(neighbour<T>(settled.edges().back(), 0));
        }
        const std::size_t seen = values.size();
        values.resize(seen + 100, values.front());
        for (const T stray : strays) {
            std::vector<T> all = values;
            all[seen + random() % 100] = stray;
            check_stream(decltype(settled){settled}.add(vectors(), std::span{all}.subspan(seen)),
                         all);
        }
    }
}

template <class T, class Spacing>
void check_long_batches() {
    engine random{3};
    std::vector<T> values = values_between<T>(random, 600'011, 0, 100);
    std::fill_n(values.begin(), 100'000, T{0});
    assay::streaming_histogram<T, Spacing> s{500};
    s.add(vectors(), std::span{values}.first(300'000));
    check_stream(s.add(vectors(2), std::span{values}.subspan(300'000)), values);
}

}  // namespace

TEST_CASE_TEMPLATE("streaming histograms have the finest grid that fits", T, float, double,
                   assay::float16, assay::bfloat16, std::int8_t, std::uint32_t, std::int64_t,
                   std::uint64_t) {
    SUBCASE("linear") {
        check_every_grid<T, assay::linear>();
        check_strays<T, assay::linear>();
        check_long_batches<T, assay::linear>();
    }
    SUBCASE("logarithmic") {
        check_every_grid<T, assay::logarithmic>();
        check_strays<T, assay::logarithmic>();
        check_long_batches<T, assay::logarithmic>();
    }
}

}  // namespace streaming_kernels_test
