#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <benchmark/benchmark.h>

namespace bench {

inline constexpr std::size_t large = std::size_t{1} << 25;
inline constexpr std::array<std::size_t, 4> swept_sizes{100, 10'000, 1 << 20, 1 << 28};

/// Hands out slices of `size` values in turn, so that the branch predictor cannot learn a small
/// input by heart. There are at most 64.
template <class T>
class slices {
public:
    slices(std::span<const T> all, std::size_t size)
        : all_{all.first(std::min<std::size_t>(64, all.size() / size) * size)}, size_{size} {}

    [[nodiscard]] std::span<const T> all() const { return all_; }

    std::span<const T> next() {
        start_ = start_ + size_ == all_.size() ? 0 : start_ + size_;
        return all_.subspan(start_, size_);
    }

private:
    std::span<const T> all_;
    std::size_t size_;
    std::size_t start_ = 0;
};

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
