#pragma once

// Takes what the sieve lets through to the histogram's counters, and to the list of candidates.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/simd/histogram/copied_counters.hpp>
#include <assay/backend/simd/quantiles/sieve.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The totals of a `candidate_list`, to which several threads add.
struct candidate_totals {
    std::atomic<std::uint64_t> size{0};
    std::array<std::atomic<std::uint64_t>, most_common> repeats{};
};

/// One thread's work on one bracket, for elements of 32 or 64 bits.
template <class Ordinal>
class bracket_counter {  // NOLINT(*-member-init): the arrays are written before they are read
public:
    /// The most elements that `add` takes at once.
    static constexpr std::size_t block = tuning::sieved_bytes / sizeof(Ordinal);

    /// Prepares to count about `size` elements. `slots` are this thread's, for all brackets.
    void start(const bracket_target<Ordinal>& target, std::span<std::uint64_t> slots,
               std::uint64_t size, candidate_totals& totals) {
        plan_ = target.plan;
        slots_ = slots.subspan(target.first_slot, plan_->slots());
        room_ = target.candidates->room;
        totals_ = &totals;
        uses_copies_ = copied_counters::are_worthwhile(size, plan_->bins);
        if (uses_copies_) {
            copies_.start(slots_.first(plan_->bins), size);
        }
    }

    void add(std::span<const Ordinal> run, const ordinal_rule<Ordinal>& rule) {
        const Ordinal* const end =
            sieve(run.data(), run.size(), rule, *plan_, counts_, &sieved_[waiting_]);
        waiting_ = static_cast<std::size_t>(end - sieved_.data());
        if (waiting_ >= tuning::least_sieved) {
            count_waiting();
        }
    }

    void finish() {
        count_waiting();
        if (uses_copies_) {
            copies_.finish();
        }
        slots_[plan_->nan_slot()] += counts_.nan;
        slots_[plan_->below_slot()] += counts_.below;
        for (std::size_t i = 0; i < plan_->common.size(); ++i) {
            if (std::uint32_t bin = 0; plan_->find_bin(plan_->common[i], bin)) {
                slots_[bin] += counts_.repeats[i];
                totals_->repeats[i] += counts_.repeats[i];
            }
        }
    }

private:
    [[gnu::noinline]] void count_waiting() {
        const Ordinal* positions = sieved_.data();
        Ordinal origin = sieve_origin<Ordinal>;
        for (const bin_packing& packing : plan_->packings) {
            waiting_ = pack(packing, plan_->moves.data(), positions, origin, waiting_,
                            packed_.data(), sieved_.data());
            positions = packed_.data();
            origin = 0;
        }
        const auto finder = any_finder::of<Ordinal, bin_finder<Ordinal>>(origin, plan_->shift);
        if (uses_copies_) {
            copies_.count(finder, positions, waiting_);
        } else {
            finder.count(positions, waiting_, {slots_});
        }
        if (const std::uint64_t first = totals_->size.fetch_add(waiting_);
            first + waiting_ <= room_.size()) {
            const batch<Ordinal> to_ordinal(plan_->low - sieve_origin<Ordinal>);
            for (std::size_t i = 0; i < waiting_; i += batch<Ordinal>::size) {
                store_anywhere(&sieved_[i], load<Ordinal>(&sieved_[i]) + to_ordinal);
            }
            std::copy_n(sieved_.data(), waiting_, room_.data() + first);
        }
        waiting_ = 0;
    }

    copied_counters copies_;
    /// The first `waiting_` of these positions have passed the sieve, and are not yet counted.
    alignas(64) std::array<Ordinal, block + tuning::least_sieved> sieved_;
    alignas(64) std::array<Ordinal, block + tuning::least_sieved> packed_;
    std::size_t waiting_ = 0;
    sieve_counts counts_;
    const bracket<Ordinal>* plan_ = nullptr;
    std::span<std::uint64_t> slots_;
    std::span<Ordinal> room_;
    candidate_totals* totals_ = nullptr;
    bool uses_copies_ = false;
};

}  // namespace assay::detail::inline ASSAY_TARGET
