#pragma once

#include <string>

#include <assay/core/backend.hpp>

namespace assay {

/// The backend that runs plain loops on the calling thread. It is the reference with which the
/// other backends are compared. Pass it as the first argument of an algorithm.
struct scalar {
    /// Returns "scalar".
    [[nodiscard]] static std::string name() { return "scalar"; }
};

template <>
inline constexpr bool detail::is_backend<scalar> = true;

}  // namespace assay
