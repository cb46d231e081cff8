#pragma once

// Finds the slots of the values whose estimates lie near an edge, for bins that have no table of
// edges.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <assay/core/element.hpp>
#include <assay/core/exact_value.hpp>
#include <assay/core/numbers.hpp>
#include <assay/rules/histogram/estimate.hpp>

namespace assay::detail {

/// Asks one `even_bins` or `even_log_bins` on which side of an edge a value lies. That is slow, and
/// round numbers that lie on an edge tend to recur, so it remembers some answers.
template <element T>
class doubtful_values {  // NOLINT(*-member-init): `known_` says which answers have been written
public:
    /// Replaces the estimate of each of the elements at `values` by its slot. The result for a NaN
    /// is meaningless.
    template <class Bins, std::size_t count>
    [[gnu::noinline]] void correct(const Bins& bins, const T* values,
                                   std::array<std::int32_t, count>& estimates) {
        const estimate_format format = bins.estimate.format;
        // Constant data that lies on an edge comes here every time, and needs only one answer.
        const auto* const bytes = static_cast<const std::byte*>(static_cast<const void*>(values));
        const bool is_constant =
            std::memcmp(bytes, bytes + sizeof(T), (count - 1) * sizeof(T)) == 0;
        const bool abs = bins.abs;
        for (std::size_t i = 0; i < (is_constant ? 1 : count); ++i) {
            T value{};
            std::memcpy(static_cast<void*>(&value), values + i, sizeof value);
            const std::int32_t slot = estimates[i] >> format.fraction_bits;
            estimates[i] = format.is_near_edge(estimates[i]) && !is_nan(value)
                               ? slot_of(bins, exact_value(value, abs), slot)
                               : slot;
        }
        if (is_constant) {
            estimates.fill(estimates[0]);
        }
    }

private:
    static constexpr std::size_t places = 64;

    template <class Bins>
    std::int32_t slot_of(const Bins& bins, exact_t<T> value, std::int32_t estimated) {
        // Round numbers often lie on every 2^k-th edge, which this hash spreads over the places.
        const std::size_t place = static_cast<std::uint32_t>(estimated) * 0x9e3779b1U >> 26;
        if ((known_ >> place & 1) == 0 || values_[place] != value) {
            known_ |= std::uint64_t{1} << place;
            values_[place] = value;
            slots_[place] = bins.is_before(value, estimated) ? estimated - 1 : estimated;
        }
        return slots_[place];
    }

    std::uint64_t known_ = 0;
    std::array<exact_t<T>, places> values_;
    std::array<std::int32_t, places> slots_;
};

}  // namespace assay::detail
