#include "../conformance/tested.hpp"

namespace device_tensor_test {

using namespace support;

// Host code can work out addresses in device memory, and nothing else.
static_assert(!std::is_copy_constructible_v<assay::detail::on_device<float>>);
static_assert(!std::is_convertible_v<assay::detail::on_device<float>&, float>);
static_assert(
    std::is_same_v<decltype(assay::device_tensor<float>{}.data()), thrust::device_ptr<float>>);
static_assert(assay::writable_tensor<thrust::device_vector<float>&>);
static_assert(!assay::writable_tensor<const assay::device_tensor<float>&>);

TEST_CASE("any tensor goes to the device and back") {
    const xt::xtensor<int, 2> x{{1, 2, 3}, {4, 5, 6}};
    CHECK(assay::to_host(assay::to_device(x)) == x);
    CHECK(assay::to_host(assay::to_device(xt::transpose(x))) == xt::transpose(x));
    CHECK(assay::to_host(assay::to_device(x * 2)) == x * 2);
    CHECK(assay::to_host(assay::device_tensor<int>{}).size() == 0);

    auto original = assay::to_device(x);
    const auto copy = original;
    CHECK(assay::to_host(assay::device_view(copy.data().get(), {3, 2}, {1, 3})) ==
          xt::transpose(x));
    assay::fill_uniform_int(assay::device{}, original, {.high = 0});
    CHECK(assay::to_host(original) == xt::zeros<int>({2, 3}));
    CHECK(assay::to_host(copy) == x);
}

TEST_CASE("a device_vector is a tensor") {
    thrust::device_vector<float> x(1000);
    assay::fill_uniform(assay::device{}, x, {.seed = 4});
    CHECK(assay::digest(assay::device{}, x) ==
          assay::digest(reference, assay::uniform<float>(reference, {1000}, {.seed = 4})));
    CHECK(assay::device::name().starts_with("device ("));
}

#if ASSAY_CUDA
TEST_CASE("a CUDA failure is an assay::error, and the next call works") {
    CHECK_REFUSED("device: cannot allocate", assay::uniform<float>(assay::device{}, {1LL << 50}));
    CHECK(assay::summarize(assay::device{}, assay::uniform<float>(assay::device{}, {10})).count ==
          10);
}

TEST_CASE("positions and counts pass 2^32" * doctest::test_suite("large")) {
    constexpr std::int64_t size = (std::int64_t{1} << 32) + 5;
    const tested exec = each_tested().back();
    const auto bytes = assay::uniform_int<std::int8_t>(exec, {size});
    const auto tail = assay::uniform_int<std::int8_t>(reference, {9}, {.offset = size - 9});
    CHECK(fetched(exec, assay::device_view(bytes.data() + (size - 9), {9})) == tail);
    CHECK(assay::digest(exec, bytes) ==
          assay::digest(exec, assay::device_view(bytes.data(), {size - 9})) +
              assay::digest(reference, tail, {size - 9}));
    CHECK(assay::histogram<std::int8_t>{1, 0, 128}.add(exec, bytes).counts()[0] == size);

    const auto two = sent(exec, std::vector<float>{0, inf<float>});
    CHECK(assay::first_nonfinite(exec, view_at(two.data(), {2, size}, {1, 0})) == size);
    CHECK(assay::summarize(exec, view_at(two.data(), {size}, {0})).zeros == size);
}

TEST_CASE("a sum of more weights than one launch takes is exact" * doctest::test_suite("large")) {
    constexpr std::int64_t size = (std::int64_t{1} << 30) + 5;
    // With all its digits set and the greatest shift, this weight fills a limb soonest.
    constexpr float weight = -0x1.fffffep22F;
    const tested exec = each_tested().back();
    const auto one = sent(exec, std::vector{weight});
    const auto all = view_at(one.data(), {size}, {0});
    assay::weighted_histogram sums{{.squares = true}, assay::axis<float>{2, 2 * weight, 1}};
    sums.add(exec, all, all);
    CHECK(sums.sums()(0) == double{weight} * size);
    CHECK(sums.squares()(0) == double{weight} * weight * size);
}

TEST_CASE("calls work after a reset of the GPU" * doctest::test_suite("reset") * doctest::skip()) {
    const auto count = [] {
        const auto x = assay::uniform<float>(assay::device{}, {1 << 20});
        return assay::histogram<float>{20'000, 0, 1}.add(assay::device{}, x);
    };
    const auto before = count();
    REQUIRE(cudaDeviceReset() == cudaSuccess);
    CHECK(count() == before);
}
#endif

}  // namespace device_tensor_test
