#pragma once

#include <cstdint>
#include <random>

namespace assay {

/// Returns a fresh seed from `std::random_device`, and passes on any exception from it. Record the
/// seed if you may want to repeat the run.
[[nodiscard]] inline std::uint64_t random_seed() {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>{}(device);
}

}  // namespace assay
