#pragma once

#include <string>

#include <assay/core/backend.hpp>

namespace assay {

/// Plain loops on the calling thread: the reference that other backends are compared with.
struct scalar {
    [[nodiscard]] static std::string name() { return "scalar"; }
};

template <>
inline constexpr bool detail::is_backend<scalar> = true;

}  // namespace assay
