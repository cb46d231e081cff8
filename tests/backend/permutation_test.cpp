// The kernels of permutations against the definition, and how random their orders are.

#include <map>
#include <numbers>
#include <numeric>

#include "../support/guarded_page.hpp"
#include "../support/sample_oracle.hpp"

namespace permutation_kernel_test {

using namespace support;

namespace {

using entries = std::vector<std::uint64_t>;

entries order_of(std::uint64_t n, std::size_t count, const assay::permutation_options& options) {
    entries order(count);
    assay::fill_permutation(vectors(), order, n, options);
    return order;
}

/// Checks that the counts are neither less nor more even than chance makes them. The limit is five
/// deviations of the cube root of chi-squared, which is close to normal (Wilson and Hilferty).
void check_even(const std::vector<double>& seen, double freedom) {
    const double mean =
        std::accumulate(seen.begin(), seen.end(), 0.0) / static_cast<double>(seen.size());
    double chi_squared = 0;
    for (const double count : seen) {
        chi_squared += (count - mean) * (count - mean) / mean;
    }
    const double variance = 2 / (9 * freedom);
    CHECK(std::abs(std::cbrt(chi_squared / freedom) - (1 - variance)) < 5 * std::sqrt(variance));
}

void check_even(const std::vector<double>& seen) {
    check_even(seen, static_cast<double>(seen.size() - 1));
}

/// Checks a count of rare events against Poisson's distribution with this mean.
void check_rare(double events, double mean) {
    CHECK(std::abs(events - mean) < 5 * std::sqrt(mean));
}

std::size_t cycles_of(entries order) {
    std::size_t cycles = order.size();
    for (std::size_t i = 0; i < order.size(); ++i) {
        for (; order[i] != i; --cycles) {
            std::swap(order[i], order[order[i]]);
        }
    }
    return cycles;
}

}  // namespace

TEST_CASE("the entries of a permutation are those that docs/formats.md defines") {
    engine random{1};
    for (int bits = 1; bits <= 63; ++bits) {
        const std::uint64_t power = std::uint64_t{1} << bits;
        for (const std::uint64_t n : {power, power / 2 + 1, power - random() % (power / 2)}) {
            const oracle words{random(), random()};
            const std::uint64_t count = std::min<std::uint64_t>(n, 300);
            const std::uint64_t offset = random() % 2 == 0 ? n - count : random() % (n - count + 1);
            const entries order = order_of(n, count, {words.seed, words.subsequence, offset});
            for (std::uint64_t i = 0; i < count; i += 7) {
                REQUIRE(order[i] == words.entry(n, offset + i));
            }
            REQUIRE(std::ranges::equal(
                order, assay::permutation<std::uint64_t>(
                           assay::scalar{}, n, {words.seed, words.subsequence, offset, count})));
        }
    }
}

TEST_CASE("a permutation holds each number once, on any number of threads") {
    entries sizes(300);
    std::iota(sizes.begin(), sizes.end(), 0);
    sizes.insert(sizes.end(), {4096, 4097, 65'537, 300'007});
    for (const std::uint64_t n : sizes) {
        const auto order =
            assay::permutation<int>(vectors(1 + static_cast<int>(n % 3)), n, {.seed = n});
        std::vector<bool> is_there(n);
        for (const int entry : order) {
            is_there.at(static_cast<std::size_t>(entry)) = true;
        }
        REQUIRE(std::ranges::count(is_there, true) == n);
    }
}

TEST_CASE_TEMPLATE("a permutation writes its own elements only, in every type", T, std::uint8_t,
                   std::int16_t, std::uint32_t, std::int64_t) {
    const std::uint64_t n = sizeof(T) == 1 ? 256 : 1001;
    const entries whole = order_of(n, n, {});
    const guarded_page page;
    const std::span<T> memory = page.values<T>();
    for (std::size_t size = 0; size <= std::min<std::size_t>(n - 4, 400); ++size) {
        const std::span<T> out = size % 2 == 0 ? memory.first(size) : memory.last(size);
        const T unused = static_cast<T>(whole.back());
        std::ranges::fill(memory, unused);
        assay::fill_permutation(vectors(), out, n, {.offset = size % 3});
        REQUIRE(std::ranges::equal(out, std::span{whole}.subspan(size % 3, size),
                                   [](T a, std::uint64_t b) { return std::cmp_equal(a, b); }));
        REQUIRE(std::ranges::count(memory, unused) == memory.size() - size);
    }
}

TEST_CASE("every order of 2 to 6 items is equally likely, over seeds and over subsequences") {
    std::size_t orders = 1;
    for (std::size_t n = 2; n <= 6; ++n) {
        orders *= n;
        std::map<entries, double> times;
        std::vector<double> parities(2);
        for (std::uint64_t i = 0; i < 20'000; ++i) {
            const entries order =
                order_of(n, n, {.seed = i % 2 * i, .subsequence = (1 - i % 2) * i});
            ++times[order];
            ++parities[cycles_of(order) % 2];
        }
        REQUIRE(times.size() == orders);
        std::vector<double> seen(orders);
        std::ranges::transform(times, seen.begin(), [](const auto& each) { return each.second; });
        check_even(seen);
        check_even(parities);
    }
}

TEST_CASE("large permutations have the fixed points, neighbours and cycles of random ones") {
    constexpr int seeds = 500;
    for (const std::size_t n : {1000U, 4096U, 4097U}) {
        double fixed = 0;
        double neighbours = 0;
        double cycles = 0;
        std::vector<double> parities(2);
        std::vector<double> places_of_first(16);
        std::vector<double> places_of_last(16);
        for (int seed = 0; seed < seeds; ++seed) {
            const entries order = order_of(n, n, {.seed = seed});
            for (std::size_t i = 0; i < n; ++i) {
                fixed += static_cast<double>(order[i] == i);
                neighbours += static_cast<double>(order[(i + 1) % n] == order[i] + 1);
                places_of_first[i * 16 / n] += static_cast<double>(order[i] == 0);
                places_of_last[i % 16] += static_cast<double>(order[i] == n - 1);
            }
            const std::size_t own = cycles_of(order);
            cycles += static_cast<double>(own);
            ++parities[own % 2];
        }
        check_rare(fixed, seeds);
        check_rare(neighbours, seeds);
        check_rare(cycles, seeds * (std::log(static_cast<double>(n)) + std::numbers::egamma));
        check_even(parities);
        check_even(places_of_first);
        check_even(places_of_last);
    }
}

// The first two tables find a network of too few rounds.
TEST_CASE("entries in one row or one column of the grid are unrelated") {
    constexpr std::size_t side = 1024;
    for (const std::uint64_t n : {1ULL << 20, 1ULL << 24, 1ULL << 32}) {
        const auto column_bits = static_cast<unsigned>(std::countr_zero(n) / 2);
        const std::size_t row = std::size_t{1} << column_bits;
        const entries order = order_of(n, side * side, {.seed = n});
        std::vector<double> along_rows(side);
        std::vector<double> along_columns(side);
        std::vector<double> by_place(std::size_t{64} * 64);
        for (std::size_t i = 0; i + row < order.size(); ++i) {
            ++along_rows[(order[i + 1] - order[i]) % side];
            ++along_columns[((order[i + row] >> column_bits) - (order[i] >> column_bits)) % side];
            ++by_place[i % 64 * 64 + order[i] % 64];
        }
        check_even(along_rows);
        check_even(along_columns);
        check_even(by_place, 63 * (n == order.size() ? 63 : 64));
    }
}

}  // namespace permutation_kernel_test
