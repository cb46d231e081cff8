// The sampling kernels against the definition, at every length, alignment and offset.

#include <cstring>

#include "../support/guarded_page.hpp"
#include "../support/sample_oracle.hpp"

namespace sample_test {

using namespace support;

namespace {

/// Around the places where a word of the counter carries, and the end of the stream.
constexpr std::array<std::uint64_t, 6> offsets{
    0, 12345, (1ULL << 32) - 170, (1ULL << 33) - 301, (1ULL << 34) - 301, ~0ULL - 1003};

template <class T>
bool same_bits(const xt::xarray<T>& a, const xt::xarray<T>& b) {
    return a.shape() == b.shape() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

/// Any two values that leave room for a sample; often neighbours, or nearly.
template <class T>
std::pair<T, T> any_bounds(engine& random) {
    for (;;) {
        const T a = any_value<T>(random);
        T b = random() % 4 == 0 ? -a : any_value<T>(random);
        if (random() % 3 == 0) {
            b = a;
            for (auto steps = 1 + random() % 5; steps > 0; --steps) {
                b = std::nextafter(b, inf<T>);
            }
        }
        if (std::isfinite(a) && std::isfinite(b) && a != b) {
            return std::minmax(a, b);
        }
    }
}

}  // namespace

TEST_CASE_TEMPLATE("samples in [0, 1) are the top bits of Random123's words", T, float, double) {
    engine random{1};
    for (const std::uint64_t start : offsets) {
        for (std::uint64_t offset = start; offset < start + 4; ++offset) {
            const oracle words{random(), random()};
            const assay::uniform_options options{
                .seed = words.seed, .subsequence = words.subsequence, .offset = offset};
            std::vector<T> expected(1001);
            for (std::size_t i = 0; i < expected.size(); ++i) {
                expected[i] = words.share<T>(offset + i);
            }
            CHECK(to_vector(assay::uniform<T>(assay::scalar{}, {1001}, options)) == expected);
            CHECK(to_vector(assay::uniform<T>(vectors(), {1001}, options)) == expected);
        }
    }
}

TEST_CASE_TEMPLATE("a fill writes its own elements only, at every length", T, float, double) {
    const auto whole = to_vector(assay::uniform<T>(assay::scalar{}, {500}));
    const guarded_page page;
    const std::span<T> memory = page.values<T>();
    for (std::size_t offset = 0; offset < 5; ++offset) {
        for (std::size_t size = 0; size <= 420; ++size) {
            const std::span<const T> expected{whole.data() + offset, size};
            for (const std::span<T> out : {memory.first(size), memory.last(size)}) {
                std::ranges::fill(memory, T{-1});
                assay::fill_uniform(vectors(), out, {.offset = offset});
                REQUIRE(std::ranges::equal(out, expected));
                REQUIRE(std::ranges::count(memory, T{-1}) == memory.size() - size);
            }
        }
    }
}

TEST_CASE_TEMPLATE("any range holds its samples, with the same bits on both backends", T, float,
                   double) {
    constexpr T tiny = std::numeric_limits<T>::denorm_min();
    std::vector<std::pair<T, T>> ranges{{-greatest<T>, greatest<T>},
                                        {0, greatest<T>},
                                        {-greatest<T>, 0},
                                        {0, tiny},
                                        {-tiny, 0},
                                        {-3 * tiny, 1000 * tiny},
                                        {0, std::numeric_limits<T>::min() * 77777},
                                        {-1, 0}};
    engine random{2};
    std::generate_n(std::back_inserter(ranges), 2000, [&] { return any_bounds<T>(random); });
    for (const auto& range : ranges) {
        const assay::uniform_options options{
            .low = range.first, .high = range.second, .seed = random()};
        CAPTURE(options.low);
        CAPTURE(options.high);
        const auto x = assay::uniform<T>(vectors(), {200}, options);
        REQUIRE(same_bits(x, assay::uniform<T>(assay::scalar{}, {200}, options)));
        REQUIRE(std::ranges::min(x) >= range.first);
        REQUIRE(std::ranges::max(x) < range.second);

        // No seed is likely to reach the greatest share, so its arithmetic is tried directly.
        const assay::detail::real_draw<T> draw{range.first, range.second};
        REQUIRE((draw.base + draw.cap) * draw.scale < range.second);
    }
}

TEST_CASE_TEMPLATE("integers follow their definition over any range", T, std::int8_t, std::uint16_t,
                   std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
    constexpr T least = std::numeric_limits<T>::min();
    constexpr T most = greatest<T>;
    // Just over half of a type is where most bits are rejected.
    std::vector<std::pair<T, T>> ranges{
        {least, most}, {least + 1, most}, {least, least / 2 + most / 2 + 2}, {most, most}, {0, 5}};
    if constexpr (sizeof(T) == 8) {
        ranges.insert(ranges.end(), {{7, (1LL << 32) + 6}, {7, (1LL << 32) + 7}, {0, 1LL << 31}});
    }
    engine random{3};
    for (int i = 0; i < 30; ++i) {
        const auto shift = random() % (8 * sizeof(T));
        ranges.push_back(std::minmax({static_cast<T>(any_value<T>(random) >> shift),
                                      static_cast<T>(any_value<T>(random) >> shift)}));
    }
    for (const auto& [low, high] : ranges) {
        const oracle words{random(), random()};
        const std::uint64_t offset = offsets[random() % offsets.size()];
        std::vector<T> expected(400 + random() % 200);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            expected[i] = words.integer(offset + i, low, high);
        }
        const assay::uniform_int_options<T> options{low, high, words.seed, words.subsequence,
                                                    offset};
        const std::size_t size = expected.size();
        CHECK(to_vector(assay::uniform_int<T>(assay::scalar{}, {size}, options)) == expected);
        CHECK(to_vector(assay::uniform_int<T>(vectors(), {size}, options)) == expected);
    }
}

TEST_CASE_TEMPLATE("any shard in any layout equals that part of the whole", Backend, BACKENDS) {
    engine random{4};
    for (int round = 0; round < 300; ++round) {
        const std::array<std::size_t, 3> whole{1 + random() % 4, 1 + random() % 9,
                                               1 + random() % 400};
        std::array<std::size_t, 3> shape = whole;
        std::array<std::size_t, 3> start{};
        for (std::size_t i = 0; i < 3; ++i) {
            if (random() % 3 > 0) {
                start[i] = random() % whole[i];
                shape[i] = 1 + random() % (whole[i] - start[i]);
            }
        }
        assay::uniform_options options{
            .seed = random(),
            .offset = offsets[random() % 5],
            .diagonal = {.count = random() % 2 * (random() >> random() % 63 >> 1),
                         .step = random() % 50,
                         .value = 7}};
        const auto all = assay::uniform<float>(assay::scalar{}, whole, options);

        options.shard = {.whole = whole, .start = start};
        xt::xtensor<float, 3> by_rows(shape);
        xt::xtensor<float, 3, xt::layout_type::column_major> by_columns(shape);
        assay::fill_uniform(Backend{}, by_rows, options);
        assay::fill_uniform(Backend{}, by_columns, options);
        const std::array<std::size_t, 3> stride{whole[1] * whole[2], whole[2], 1};
        std::vector<float> expected;
        for (std::size_t i = 0; i < shape[0] * shape[1]; ++i) {
            const float* row = all.data() + (start[0] + i / shape[1]) * stride[0] +
                               (start[1] + i % shape[1]) * stride[1] + start[2];
            expected.insert(expected.end(), row, row + shape[2]);
        }
        REQUIRE(to_vector(by_rows) == expected);
        REQUIRE(to_vector(by_columns) == expected);
    }
}

TEST_CASE("the number of threads changes no sample") {
    const assay::uniform_options options{.seed = 5,
                                         .offset = (1ULL << 34) - 100001,
                                         .diagonal = {.count = 1ULL << 40, .step = 700},
                                         .shard = {.whole = {301, 1000}, .start = {0, 3}}};
    const auto reals = assay::uniform<float>(assay::scalar{}, {301, 701}, options);
    const auto integers = assay::uniform_int<int>(assay::scalar{}, {200001}, {.high = 2000000000});
    for (const int threads : {0, 2, 3, 6}) {
        const auto exec = vectors(threads);
        CHECK(same_bits(assay::uniform<float>(exec, {301, 701}, options), reals));
        CHECK(same_bits(assay::uniform_int<int>(exec, {200001}, {.high = 2000000000}), integers));
    }
}

TEST_CASE_TEMPLATE("a mask is 1 where Random123's word is below p * 2^32", T, bool,
                   assay::float8_e4m3, std::int16_t, assay::bfloat16, float, std::int64_t, double) {
    engine random{8};
    for (const double p : {0.0, 1e-300, 0.1, 0.5, 0.9, 1 - 0x1p-40, 1.0}) {
        const oracle words{random(), random()};
        const std::uint64_t offset = (1ULL << 34) - random() % 500;
        const auto x = assay::bernoulli<T>(vectors(), {1 + random() % 2000},
                                           {p, words.seed, words.subsequence, offset});
        for (std::size_t i = 0; i < x.size(); ++i) {
            const bool is_hit = static_cast<double>(words.bits(offset + i, 32)) < p * 0x1p32;
            REQUIRE(static_cast<double>(x.data()[i]) == (is_hit ? 1 : 0));
        }
    }
}

}  // namespace sample_test
