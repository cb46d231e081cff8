#pragma once

// Other libraries at their quickest: static axes, plain integer storage and whole-array calls.

#if __has_include(<xtensor/misc/xhistogram.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/misc/xhistogram.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xhistogram.hpp>
#endif

#include <array>
#include <cstdint>
#include <span>

#include <boost/histogram.hpp>

namespace bench {

namespace bh = boost::histogram;

template <class Axis>
auto boost_histogram(const Axis& axis) {
    return bh::make_histogram_with(bh::dense_storage<std::uint64_t>{}, axis);
}

template <class Real, class Transform>
bh::axis::regular<Real, Transform, bh::axis::null_type> boost_axis(unsigned bins, double low,
                                                                   double high) {
    return {bins, static_cast<Real>(low), static_cast<Real>(high)};
}

template <class T>
auto as_xtensor(std::span<const T> x) {
    return xt::adapt(x.data(), x.size(), xt::no_ownership{}, std::array{x.size()});
}

template <class T>
auto xtensor_histogram(std::span<const T> x, std::size_t bins, double low, double high) {
    return xt::histogram(as_xtensor(x), bins, static_cast<T>(low), static_cast<T>(high));
}

}  // namespace bench
