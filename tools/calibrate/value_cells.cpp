#include "value_cells.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <type_traits>

#include <assay/core/runs.hpp>

namespace program {
namespace {

using assay::detail::magnitude_band;

constexpr std::uint64_t most_kept_values = 16384;
constexpr int cell_bits = 9;
constexpr std::size_t cells_per_binade = 1 << cell_bits;
/// Real tensors have about 30 binades of each sign.
constexpr std::uint64_t usual_binades = 64;

}  // namespace

value_cells::value_cells(std::uint64_t values) {
    values <= most_kept_values ? few_.reserve(values) : binades_.resize(4096);
}

std::uint64_t value_cells::bytes_for(std::uint64_t values) {
    return values <= most_kept_values ? values * sizeof(double)
                                      : usual_binades * cells_per_binade * sizeof(magnitude_band);
}

inline void value_cells::add(double value) {
    if (!assay::detail::is_finite(value)) {
        ++nonfinite_;
    } else if (value == 0) {
        ++zeros_;
    } else if (binades_.empty()) {
        few_.push_back(value);
    } else {
        const auto bits = std::bit_cast<std::uint64_t>(value);
        std::vector<magnitude_band>& cells = binades_[bits >> 52];
        if (cells.empty()) [[unlikely]] {
            cells.assign(cells_per_binade, {std::numeric_limits<double>::max(), 0, 0, value < 0});
        }
        magnitude_band& own = cells[(bits >> (52 - cell_bits)) % cells_per_binade];
        own.low = std::min(own.low, std::abs(value));
        own.high = std::max(own.high, std::abs(value));
        ++own.count;
    }
}

void value_cells::add(const assay::detail::untyped<>& x) {
    assay::detail::with_number_type(x.type, [this, &x]<class T>(std::type_identity<T>) {
        for_each_element(x.layout.as<T>().in_memory_order(), [this](const T& value) {
            this->add(assay::detail::round_down(assay::detail::exact_value(value)));
        });
    });
}

assay::detail::magnitudes<> value_cells::magnitudes(assay::detail::element_type type) const {
    std::vector<magnitude_band> bands{{0, 0, static_cast<double>(zeros_), false}};
    bands.reserve(few_.size() + 1);
    for (const double value : few_) {
        bands.push_back({std::abs(value), std::abs(value), 1, value < 0});
    }
    for (const std::vector<magnitude_band>& cells : binades_) {
        std::ranges::copy_if(cells, std::back_inserter(bands),
                             [](const magnitude_band& cell) { return cell.count > 0; });
    }
    return {type, bands, nonfinite_};
}

}  // namespace program
