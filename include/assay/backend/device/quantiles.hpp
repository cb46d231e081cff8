#pragma once

// How the device backend counts ordinals for exact quantiles, with the kernel of its histograms.
// backend/kernels.hpp has the contract.

#include <array>
#include <cstddef>
#include <cstdint>

#include <assay/backend/device/histogram.hpp>
#include <assay/rules/summary/brackets.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// A source for `counting_kernel`. After the first pass most values are in no bin, and those cost
/// no atomic addition.
template <class Bits>
struct ordinal_source : plain_source {
    device_elements<Bits> x;
    ordinal_rule<ordinal_t<Bits>> rule;
    bracket_bins<ordinal_t<Bits>> plan;
    const on_device<bin_packing>* packings;
    std::size_t depth;
    const on_device<ordinal_t<Bits>>* moves;

    ASSAY_DEVICE static bool is_quick(const worker& /*own*/) { return true; }

    template <reading how, class Count>
    [[nodiscard]] ASSAY_DEVICE nothing read(const worker& own, const Count& count) const {
        x.template for_each_in_share<how>(own, [&](Bits bits, std::uint64_t /*position*/) {
            const auto ordinal = rule.ordinal_of(bits);
            std::uint32_t slot = plan.nan_slot();
            // Narrow elements take one pass, so their bracket has no packing.
            if (ordinal > rule.greatest ||
                plan.find_bin(ordinal, raw(packings), sizeof(Bits) < 4 ? 0 : depth, raw(moves),
                              slot)) {
                count(slot_array<1>{slot});
            }
        });
        return {};
    }
};

template <class Bits>
void count_ordinals(const device& exec, const strided<on_device<Bits>>& x,
                    const ordinal_pass<ordinal_t<Bits>>& pass) {
    if (x.size() == 0) {
        return;
    }
    const auto& plan = *pass.targets.front().plan;
    const uploaded_elements<Bits> elements{exec, x};
    const device_buffer<bin_packing> packings{exec, plan.packings};
    const device_buffer<ordinal_t<Bits>> moves{exec, plan.moves};
    const ordinal_source<Bits> source{
        {}, elements.get(), pass.rule, plan, packings.data(), plan.packings.size(), moves.data()};
    workspace memory{exec};
    count_source(exec, memory, counting_layout::of(channel_work{x.size()}, plan.slots()), x.size(),
                 source, [&](std::size_t) {
                     return pass.slots.subspan(pass.targets.front().first_slot, plan.slots());
                 });
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
