#pragma once

// Compiled twice in one program, with different -m flags.

#include <cstdint>
#include <string>

#include <assay/assay.hpp>

struct outcome {
    std::string backend;
    std::uint64_t digest;
    /// The kernel that the histogram ran.
    std::uintptr_t kernel;
};

outcome native_outcome();

template <class Backend>
outcome work_on(const Backend& exec) {
    const auto x = assay::uniform<float>(exec, {1000}, {.high = 2});
    const auto counts = assay::histogram<float>{9, 0, 2}.add(exec, x).counts();
    using plan = assay::detail::bin_plan<float, assay::linear>;
    void (*const kernel)(Backend, const assay::detail::strided<float>&, const plan&,
                         std::span<std::uint64_t>) = assay::detail::count_slots;
    return {exec.name(), assay::digest(exec, x) + assay::digest(exec, counts),
            std::bit_cast<std::uintptr_t>(kernel)};
}
