#pragma once

namespace assay {
namespace detail {

/// A backend sets this for its tag and overloads each kernel of backend/scalar/ on the tag's type.
/// Entry points find the overloads by argument-dependent lookup, so they include no backend.
template <class Tag>
inline constexpr bool is_backend = false;

}  // namespace detail

/// The first argument of every algorithm, such as `assay::simd{}`.
template <class Tag>
concept backend = detail::is_backend<Tag>;

}  // namespace assay
