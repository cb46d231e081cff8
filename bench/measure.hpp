#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include <benchmark/benchmark.h>

namespace bench {

inline constexpr std::size_t large = std::size_t{1} << 25;
inline constexpr std::array<std::size_t, 4> swept_sizes{100, 10'000, 1 << 20, 1 << 28};

/// Registers "suite/workload/contender". `prepare()` is not timed; it returns the work, which
/// handles `size` elements in each call.
template <class Prepare>
void measure(const std::string& name, std::size_t size, const Prepare& prepare) {
    const auto run = [size, prepare](benchmark::State& state) {
        auto work = prepare();
        for ([[maybe_unused]] auto iteration : state) {
            auto result = work();
            benchmark::DoNotOptimize(result);
            benchmark::ClobberMemory();
        }
        state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(size));
    };
    benchmark::RegisterBenchmark(name.c_str(), run)->UseRealTime();
}

}  // namespace bench
