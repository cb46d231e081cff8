#pragma once

namespace assay {
namespace detail {

/// A backend specialises this as true for its own type. backend/kernels.hpp lists what else it must
/// supply.
template <class Tag>
inline constexpr bool is_backend = false;

/// The most threads that a host backend can be asked for.
inline constexpr int most_threads = 4096;

}  // namespace detail

/// A type that chooses where and how an algorithm runs, such as `assay::simd`. Every algorithm
/// takes a backend as its first argument.
template <class Tag>
concept backend = detail::is_backend<Tag>;

}  // namespace assay
