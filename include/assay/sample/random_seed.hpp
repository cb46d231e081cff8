#pragma once

#include <cstdint>
#include <random>

namespace assay {

/// A fresh seed from the system. Keep it, and the run can be repeated.
[[nodiscard]] inline std::uint64_t random_seed() {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>{}(device);
}

}  // namespace assay
