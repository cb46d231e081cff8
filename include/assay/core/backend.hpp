#pragma once

namespace assay {
namespace detail {

/// A backend sets this for its tag. backend/kernels.hpp lists what else it must supply.
template <class Tag>
inline constexpr bool is_backend = false;

}  // namespace detail

/// The first argument of every algorithm, such as `assay::simd{}`.
template <class Tag>
concept backend = detail::is_backend<Tag>;

}  // namespace assay
