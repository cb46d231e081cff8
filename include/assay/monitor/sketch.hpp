#pragma once

// A histogram of a value that is small enough to keep for every step, and fit to be looked at.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <assay/core/complex.hpp>
#include <assay/core/float_mode.hpp>
#include <assay/histogram/histogram.hpp>
#include <assay/monitor/components.hpp>
#include <assay/monitor/trace.hpp>

namespace assay::detail {

inline constexpr std::size_t sketch_bins = 48;

/// The slots of `make(T{})` over each data tensor of the value, whose elements, or their parts,
/// are T.
template <class Backend, class Value, class Make>
std::vector<std::uint64_t> slots_over(const Backend& exec, const Value& value, std::size_t bins,
                                      const Make& make) {
    std::vector<std::uint64_t> sum(bins + 3);
    for_each_component(
        exec, value, [&]<class X>(const auto& side, const X& x, const component& part) {
            if (part.is_data) {
                const auto h = make(part_t<element_t<X>>{});
                for_each_real_piece(x, [&](const auto& piece, std::uint64_t) {
                    count_slots(side, piece.in_memory_order(), inner::plan(h), std::span{sum});
                    return true;
                });
            }
        });
    return sum;
}

/// Whether three neighbouring bins hold nearly all that is not zero, though there are many values.
inline bool is_crowded(const std::vector<std::uint64_t>& counts, const summary& s) {
    const std::uint64_t nonzero = s.finite() - s.zeros;
    std::uint64_t fullest = 0;
    for (std::size_t bin = 2; bin < counts.size(); ++bin) {
        fullest = std::max(fullest, counts[bin - 2] + counts[bin - 1] + counts[bin]);
    }
    return nonzero >= sketch_bins && s.finite() - fullest < nonzero / 10;
}

/// A magnitude that about a tenth of those that are not zero lie below.
template <class Backend, class Value>
double small_magnitude(const Backend& exec, const Value& value, double largest) {
    constexpr std::size_t octaves = 200;
    const std::vector<std::uint64_t> slots = slots_over(exec, value, octaves, [&]<class T>(T) {
        return histogram<T, logarithmic>{octaves, largest * 0x1p-200, largest, {true, true}};
    });
    const std::uint64_t tenth =
        std::accumulate(&slots[1], &slots[octaves + 1], std::uint64_t{0}) / 10;
    std::size_t octave = 1;
    for (std::uint64_t seen = slots[1]; seen < tenth; seen += slots[++octave]) {
    }
    return std::ldexp(largest, static_cast<int>(octave) - int{octaves});
}

/// Bins of equal width within `scale` of zero, and of equal ratio beyond.
inline std::vector<double> stretched_edges(double low, double high, double scale) {
    std::vector<double> edges =
        make_edges(linear{}, sketch_bins, std::asinh(low / scale), std::asinh(high / scale));
    for (double& edge : edges) {
        edge = std::clamp(std::sinh(edge) * scale, low, high);
    }
    edges.front() = low;
    edges.back() = high;
    std::ranges::sort(edges);
    return edges;
}

/// `s` is the value's summary. The value is read up to three times, so it must not be lazy. Call
/// this in the standard floating-point mode.
template <class Backend, class Value>
sketch sketch_of(const Backend& exec, const Value& value, const summary& s) {
    if (s.finite() == 0 || std::same_as<Value, summary>) {
        return {};
    }
    if (s.min == s.max) {
        return {{s.min, s.max}, {s.finite()}};
    }
    const auto counts = [&](const auto& make) {
        std::vector<std::uint64_t> slots = slots_over(exec, value, sketch_bins, make);
        // A 64-bit integer can lie just outside the range, which is rounded.
        slots[1] += slots[0] - s.neg_inf;
        slots[sketch_bins] += slots[sketch_bins + 1] - s.pos_inf;
        return std::vector<std::uint64_t>(slots.begin() + 1, slots.end() - 2);
    };
    sketch result{make_edges(linear{}, sketch_bins, s.min, s.max), counts([&]<class T>(T) {
                      return histogram<T>{sketch_bins, s.min, s.max, {.include_high = true}};
                  })};
    if (const double largest = std::max(-s.min, s.max);
        is_crowded(result.counts, s) && largest > 0x1p-800) {
        if (const double scale = small_magnitude(exec, value, largest); scale < largest / 4) {
            result.edges = stretched_edges(s.min, s.max, scale);
            result.counts = counts([&]<class T>(T) {
                return histogram<T, irregular>{result.edges, {.include_high = true}};
            });
            result.is_stretched = true;
        }
    }
    return result;
}

}  // namespace assay::detail
