// The vector kernels on all 65536 patterns of each 16-bit float.

#include "../support/bin_oracle.hpp"
#include "../support/ragged.hpp"

namespace half_kernels_test {

using namespace support;

#define HALVES assay::float16, assay::bfloat16

TEST_CASE_TEMPLATE("every pattern reaches its bin", T, HALVES) {
    const std::vector<T> all = all_patterns<T>();
    std::vector<T> many;
    for (int copy = 0; copy < 9; ++copy) {
        many.insert(many.end(), all.begin() + copy, all.end());
    }
    for (const std::span<const T> x : {std::span{all}, std::span<const T>{many}}) {
        for (const bool abs : {false, true}) {
            const auto exec = vectors(abs ? 2 : 1);
            check_against_search(assay::histogram<T>{2048, -4, 4, {abs, abs}}, exec, x);
            check_against_search(assay::histogram<T>{1000, -0.7, 65504, {!abs, abs}}, exec, x);
            check_against_search(assay::histogram<T>{77, -1e-6, 1e-6, {abs, abs}}, exec, x);
            check_against_search(
                assay::histogram<T, assay::logarithmic>{600, 1e-8, 1e19, {abs, abs}}, exec, x);
        }
    }
    doubles edges;  // a bin for each finite value
    std::ranges::copy_if(all, std::back_inserter(edges), [](float x) { return std::isfinite(x); });
    std::ranges::sort(edges);
    const assay::histogram<T, assay::irregular> each{edges};
    check_against_search(each, vectors(), std::span{all});
    check_against_search(each, assay::scalar{}, std::span{all});
}

TEST_CASE_TEMPLATE("every pattern is summarised as its float is", T, HALVES) {
    const std::vector<T> all = all_patterns<T>();
    const std::vector<float> wide(all.begin(), all.end());
    for (std::size_t start = 0; start < all.size(); start += 67) {
        const std::size_t size = std::min<std::size_t>(67 + start % 200, all.size() - start);
        const auto x = std::span{all}.subspan(start, size);
        const auto same = std::span{wide}.subspan(start, size);
        REQUIRE(assay::summarize(vectors(), x) == assay::summarize(vectors(), same));
        REQUIRE(assay::summarize(assay::scalar{}, x) == assay::summarize(assay::scalar{}, same));
        REQUIRE(assay::first_nonfinite(vectors(), x) ==
                assay::first_nonfinite(assay::scalar{}, same));
    }
    for (std::size_t at = 0; at < 200; ++at) {
        std::vector<T> x(200, greatest<T>);
        x[at] = -inf<T>;
        REQUIRE(assay::first_nonfinite(vectors(), x) == at);
    }
}

TEST_CASE_TEMPLATE("the digest is that of the bits, with all NaNs alike", T, HALVES) {
    const std::vector<T> all = all_patterns<T>();
    std::vector<std::uint16_t> bits(all.size());
    std::ranges::transform(all, bits.begin(), [](T x) {
        constexpr std::uint16_t quiet = std::is_same_v<T, assay::float16> ? 0x7e00 : 0x7fc0;
        return std::isnan(x) ? quiet : x.bits();
    });
    CHECK(assay::digest(vectors(), all) == assay::digest(assay::scalar{}, bits));
    CHECK(assay::digest(assay::scalar{}, all) == assay::digest(assay::scalar{}, bits));
}

TEST_CASE_TEMPLATE("a sample is the float's, rounded down and kept in range", T, HALVES) {
    std::vector<float> finite;
    std::ranges::copy_if(all_patterns<T>(), std::back_inserter(finite),
                         [](float x) { return std::isfinite(x); });
    std::ranges::sort(finite);
    const double most = greatest<T>;
    const double tiny = std::numeric_limits<T>::denorm_min();
    for (const auto& [low, high] : {std::pair{0.0, 1.0},
                                    {-5, 10},
                                    {-0.3, 0.9},
                                    {0.3, 0.31},
                                    {-most, most},
                                    {-2000 * tiny, 2000 * tiny},
                                    {-tiny / 2, tiny}}) {
        const assay::uniform_options options{.low = low, .high = high, .seed = 10, .offset = 3};
        const auto wide = assay::uniform<float>(assay::scalar{}, {20'001}, options);
        const auto x = assay::uniform<T>(vectors(), {20'001}, options);
        REQUIRE(same_bytes(x, assay::uniform<T>(assay::scalar{}, {20'001}, options)));
        const float least = *std::lower_bound(finite.begin(), finite.end(), low);
        for (std::size_t i = 0; i < x.size(); ++i) {
            REQUIRE(float{x[i]} ==
                    *(std::ranges::upper_bound(finite, std::max(wide[i], least)) - 1));
            REQUIRE((x[i] >= low && x[i] < high));
        }
    }
}

TEST_CASE("float16 conversions of vectors equal those of one value") {
    namespace fast = assay::detail;
    const auto all = all_patterns<assay::float16>();
    for (std::size_t i = 0; i < all.size(); i += fast::lane_count) {
        const fast::words bits = fast::load_extended<std::uint16_t>(&all[i]);
        for (const auto& floats :
             {fast::load_float16(&all[i]), fast::portable::float16_to_floats(bits)}) {
            const std::vector<float> expected(&all[i], &all[i] + fast::lane_count);
            REQUIRE(assay::digest(assay::scalar{}, fast::to_array(floats)) ==
                    assay::digest(assay::scalar{}, expected));
        }
        if (std::isfinite(all[i])) {
            // The next float up rounds down to the same value; but the one above -0 is positive.
            const auto nudged = fast::portable::generate<float>([&](std::size_t lane) {
                const float x = all[i + lane];
                return x == 0 ? x : std::nextafter(x, inf<float>);
            });
            std::vector<assay::float16> got(fast::lane_count);
            fast::store_float16(got.data(), nudged);
            REQUIRE(same_bytes(got, std::span{&all[i], fast::lane_count}));
            REQUIRE(xsimd::all(fast::portable::floats_to_float16(nudged) == bits));
        }
    }
}

}  // namespace half_kernels_test
