#include <stdexcept>

#include "../support/quantile_oracle.hpp"
#include "ranks.hpp"

namespace mpi_quantiles_test {

using namespace support;

namespace {

/// Its kernel throws once it has been called `*calls_left` times.
struct failing : assay::scalar {
    int* calls_left;
};

template <class Bits, class Pass>
void count_ordinals(const failing& exec, const assay::detail::strided<Bits>& x, const Pass& pass) {
    if ((*exec.calls_left)-- == 0) {
        throw std::runtime_error{"the kernel failed"};
    }
    assay::detail::count_ordinals(reference, x, pass);
}

}  // namespace
}  // namespace mpi_quantiles_test

template <>
inline constexpr bool assay::detail::is_backend<mpi_quantiles_test::failing> = true;

namespace mpi_quantiles_test {

TEST_CASE_TEMPLATE("quantiles are those of one process", T, float, std::int16_t) {
    engine random{1};
    std::vector<T> values = any_values<T>(random, 40'000);
    std::fill_n(values.begin(), 15'000, T{0});
    const quantile_oracle oracle{values, true};
    const tested exec = each_tested().front();
    const auto memory = sent(exec, values);
    for (const shard& own : shards(40'000)) {
        const layout place{own.first, {own.size}, {1}};
        for (const doubles& q : {doubles{0.25, 0.75}, spread_shares(20)}) {
            CHECK(bits_of_each(assay::mpi::quantiles(exec, world(), place.on_tested(memory), q,
                                                     {.abs = true})) == oracle.at(q));
        }
        // The ranks may use different backends.
        const auto median =
            is_last()
                ? assay::mpi::quantiles(reference, world(), place.on_host(values), {0.5}, {true})
                : assay::mpi::quantiles(exec, world(), place.on_tested(memory), {0.5}, {true});
        CHECK(bits_of_each(median) == oracle.at({0.5}));
    }
}

TEST_CASE("a failure of quantiles on one rank reaches all") {
    engine random{2};
    const std::vector<float> x = any_values<float>(random, 33'000);
    const auto find = [&](const std::vector<float>& own, const doubles& q, bool abs = false) {
        return assay::mpi::quantiles(reference, world(), own, q, {.abs = abs});
    };
    check_fails_on_all("q[0] is 2, but must", [&] { return find(x, {is_last() ? 2 : 0.5}); });
    CHECK_REFUSED("x holds no values", find({}, {0.5}));
    CHECK_REFUSED("no values but NaN", find({quiet_nan<float>}, {0.5}));
    for (int good_calls = 0; good_calls < 5; ++good_calls) {
        int calls_left = is_last() ? good_calls : -1;
        check_fails_on_all("the kernel failed", [&] {
            return assay::mpi::quantiles(failing{{}, &calls_left}, world(), x, {0.25, 0.75});
        });
    }
    if (ranks() > 1) {
        check_fails_on_all("q[0] is 1, but rank 0 has 0.5",
                           [&] { return find(x, {is_last() ? 1 : 0.5}); });
        check_fails_on_all("it called 0 quantiles of float32",
                           [&] { return find(x, doubles(is_last() ? 0 : 1)); });
        check_fails_on_all("with abs, but rank 0", [&] { return find(x, {0.5}, is_last()); });
    }
    CHECK(find({static_cast<float>(rank())}, {1}).front() == static_cast<float>(ranks() - 1));
}

}  // namespace mpi_quantiles_test
