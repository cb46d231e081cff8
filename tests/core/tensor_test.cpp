#if __has_include(<xtensor/views/xview.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/core/xvectorize.hpp>
#include <xtensor/misc/xcomplex.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xdynamic_view.hpp>
#include <xtensor/views/xindex_view.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xcomplex.hpp>
#include <xtensor/xdynamic_view.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xindex_view.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xvectorize.hpp>
#include <xtensor/xview.hpp>
#endif

#include <array>
#include <complex>
#include <list>
#include <stdexcept>
#include <thread>

#include "../support/common.hpp"

namespace tensor_test {

using namespace support;
using floats = std::vector<float>;

static_assert(assay::tensor<const std::span<float>&> && !assay::tensor<std::list<float>>);
static_assert(!assay::tensor<float> && !assay::numeric_tensor<std::vector<long double>>);

namespace {

/// Equal digests mean the same values in the same order.
template <class X>
bool reads_as(const X& x, const floats& expected) {
    return assay::digest(assay::simd{}, x) == assay::digest(assay::simd{}, expected);
}

template <class X>
bool reads_in_place_as(const X& x, const floats& expected) {
    return assay::detail::stored_tensor<X> && reads_as(x, expected);
}

const xt::xtensor<float, 2> matrix{{1, 2, 3}, {4, 5, 6}};

}  // namespace

TEST_CASE("containers and adaptors are read in place") {
    const floats all{1, 2, 3, 4, 5, 6};
    const std::array<std::size_t, 2> shape{2, 3};
    CHECK(reads_in_place_as(matrix, all));
    CHECK(reads_in_place_as(xt::xarray<float>{matrix}, all));
    CHECK(reads_in_place_as(xt::xarray<float, xt::layout_type::column_major>{matrix}, all));
    CHECK(reads_in_place_as(xt::xtensor_fixed<float, xt::xshape<2, 3>>{{1, 2, 3}, {4, 5, 6}}, all));
    CHECK(reads_in_place_as(xt::adapt(all, shape), all));
    CHECK(reads_in_place_as(xt::adapt(all.data(), all.size(), xt::no_ownership{}, shape), all));
    CHECK(reads_in_place_as(std::array{1.0F, 2.0F}, {1, 2}));
    CHECK(reads_in_place_as(std::span{all}.last(2), {5, 6}));
    CHECK(reads_in_place_as(xt::xarray<float>(7.0F), {7}));
    CHECK(reads_in_place_as(xt::xtensor<float, 2>::from_shape({0, 3}), {}));
}

TEST_CASE("strided views are read in place, in their own order") {
    CHECK(reads_in_place_as(xt::transpose(matrix), {1, 4, 2, 5, 3, 6}));
    CHECK(reads_in_place_as(xt::view(matrix, 1), {4, 5, 6}));
    CHECK(reads_in_place_as(xt::view(matrix, 1, 2), {6}));
    CHECK(reads_in_place_as(xt::view(matrix, xt::all(), 1), {2, 5}));
    CHECK(reads_in_place_as(xt::view(matrix, xt::newaxis(), xt::all(), xt::range(1, 3)),
                            {2, 3, 5, 6}));
    CHECK(reads_in_place_as(xt::view(xt::view(matrix, 1), xt::range(2, 0, -1)), {6, 5}));
    CHECK(reads_in_place_as(xt::strided_view(matrix, {1, xt::range(0, 3, 2)}), {4, 6}));
    CHECK(reads_in_place_as(xt::flip(matrix, 1), {3, 2, 1, 6, 5, 4}));
    CHECK(assay::detail::memory_of(xt::transpose(matrix)).in_memory_order().is_contiguous());
}

TEST_CASE("views and expressions without strides of their own are evaluated") {
    const xt::xtensor<std::complex<float>, 1> complex{{1, 2}, {3, 4}, {5, 6}};
    const xt::xtensor<float, 2, xt::layout_type::column_major> columns = matrix;
    CHECK(reads_as(xt::imag(complex), {2, 4, 6}));
    CHECK(reads_as(xt::view(xt::real(complex), xt::range(1, 3)), {3, 5}));
    CHECK(reads_as(xt::view(matrix, xt::all(), xt::keep(2, 0)), {3, 1, 6, 4}));
    CHECK(reads_as(xt::dynamic_view(matrix, {xt::all(), xt::keep(2, 0)}), {3, 1, 6, 4}));
    CHECK(reads_as(xt::broadcast(xt::view(matrix, 0), {2, 3}), {1, 2, 3, 1, 2, 3}));
    CHECK(reads_as(xt::reshape_view(xt::transpose(matrix), {6}), {1, 4, 2, 5, 3, 6}));
    CHECK(reads_as(xt::flatten(columns), {1, 2, 3, 4, 5, 6}));
    CHECK(reads_as(xt::filter(matrix, matrix > 4.0F), {5, 6}));
    CHECK(reads_as(columns * 2.0F, {2, 4, 6, 8, 10, 12}));
    CHECK(reads_as(xt::transpose(matrix + 1.0F), {2, 5, 3, 6, 4, 7}));
    CHECK(reads_as(xt::zeros<float>({0, 2}), {}));
}

TEST_CASE("packed bools are a tensor too") {
    const std::vector<bool> flags{true, false, true};
    CHECK(assay::summarize(assay::simd{}, flags).zeros == 1);
    CHECK(assay::digest(assay::simd{}, flags) ==
          assay::digest(assay::scalar{}, std::array{true, false, true}));
    CHECK(assay::summarize(assay::simd{}, matrix > 2.0F).zeros == 2);
}

TEST_CASE("an expression is read once, on the calling thread") {
    const xt::xtensor<float, 1> ramp = xt::arange<float>(200'000);
    std::size_t reads = 0;
    bool elsewhere = false;
    const auto watched = xt::vectorize([&, home = std::this_thread::get_id()](float x) {
        ++reads;
        elsewhere = elsewhere || std::this_thread::get_id() != home;
        return x == 150'000 ? inf<float> : x;
    });
    const auto lazy = watched(ramp);
    const xt::xtensor<float, 1> stored = lazy;
    const assay::simd exec{.threads = 2};
    assay::histogram<float> a{10, 0, 2e5};
    assay::histogram<float> b = a;

    reads = 0;
    CHECK(assay::self_binning_histogram(exec, {.bins = 9}, lazy, ramp) ==
          assay::self_binning_histogram(exec, {.bins = 9}, stored, ramp));
    CHECK(a.add(exec, lazy) == b.add(exec, stored));
    CHECK(assay::digest(exec, lazy) == assay::digest(exec, stored));
    CHECK(assay::summarize(exec, lazy).mean ==
          doctest::Approx(assay::summarize(exec, stored).mean));
    CHECK(reads == 4 * ramp.size());
    CHECK(assay::first_nonfinite(exec, lazy) == 150'000);
    CHECK_FALSE(elsewhere);
}

TEST_CASE("an expression that throws leaves the histogram as it was") {
    const xt::xtensor<float, 1> ramp = xt::arange<float>(200'000);
    const auto failing =
        xt::vectorize([](float x) { return x < 150'000 ? x : throw std::domain_error{"late"}; });
    assay::histogram<float> h{10, 0, 2e5};
    const auto before = h.add(assay::simd{}, ramp);
    CHECK_THROWS_AS(h.add(assay::simd{}, failing(ramp)), std::domain_error);
    CHECK(h == before);
    CHECK(h.total() == ramp.size());
}

}  // namespace tensor_test
