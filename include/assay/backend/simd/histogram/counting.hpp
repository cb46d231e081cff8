#pragma once

// The histogram's inner loop, in which vector code finds the slots of some elements while scalar
// code increments the counters for earlier ones. The slots wait in a ring buffer in between.
//
// The slots come from a finder: a function object that takes a pointer to `lane_count` elements and
// returns a vector of their slots. A finder may also take note of the values, and then has a
// `finish()`. It may be shown a value twice, but never one that is not in the tensor.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <assay/backend/simd/tuning.hpp>
#include <assay/backend/simd/vector/lanes.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// The elements in one step of the loop. It is one cache line of floats, whatever the vector width.
inline constexpr std::size_t count_step = 16;

/// The layout of the narrow counters that `copied_counters` holds.
struct copy_layout {
    using counter = tuning::copied_counter<has_mask_registers>;
    static constexpr std::size_t copies = tuning::copied_bytes_per_slot / sizeof(counter);
    /// The distance between copies. It is an odd multiple of 256 counters, which spreads the copies
    /// evenly over the cache's sets.
    static constexpr std::size_t stride = (tuning::most_copied_slots + 255) / 512 * 512 + 256;
};

/// The counters that the loop increments.
struct count_target {
    /// The histogram's own counts. If there are none, the loop only lists the slots that it finds.
    std::span<std::uint64_t> slots{};
    /// If this is not null, whole steps are counted in these copies instead.
    copy_layout::counter* copies = nullptr;
    /// Whether the copies have a counter for each pair of slots, so that one increment counts two
    /// elements. The counter for the slots a and b is a * slots.size() + b.
    bool in_pairs = false;
    /// If there are any, these are added in a cycle to the slots of successive elements. Their
    /// number and that of the elements must be multiples of `count_step`.
    std::span<const std::int32_t> offsets{};
};

/// Goes round the `offsets` of a `count_target`.
class offset_cycle {
public:
    explicit offset_cycle(const count_target& target)
        : offsets_{&target.offsets}, next_{target.offsets.data()} {}

    /// Adds the next offsets, if there are any, to the slots of the next `lane_count` elements.
    words add_to(const words& slots) {
        if (next_ == nullptr) [[likely]] {
            return slots;
        }
        const words sum = slots + load<std::int32_t>(next_);
        next_ += lane_count;
        next_ = next_ == offsets_->data() + offsets_->size() ? offsets_->data() : next_;
        return sum;
    }

private:
    const std::span<const std::int32_t>* offsets_;
    const std::int32_t* next_;
};

/// Counts the `count_step` slots listed at `found`, of which the j-th goes to copy j % `copies`.
template <std::size_t copies, class Counter>
[[gnu::always_inline]] inline void count_singly(const std::int32_t* found, Counter* counters) {
    // Loading two slots at a time, before the increments, keeps the load ports free for the
    // counters.
#pragma GCC unroll 2
    for (std::size_t j = 0; j < count_step; j += 8) {
        std::uint64_t pairs[4];  // NOLINT(*-c-arrays): this is compiled for every finder
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            std::memcpy(&pairs[k], found + j + 2 * k, sizeof pairs[k]);
        }
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            ++(counters + (j + 2 * k) % copies * copy_layout::stride)[pairs[k] & 0xffffffffU];
            ++(counters + (j + 2 * k + 1) % copies * copy_layout::stride)[pairs[k] >> 32];
        }
    }
}

/// Counts the `count_step` slots listed at `found`.
[[gnu::always_inline]] inline void count_found(const std::int32_t* found, const count_target& to) {
    if (to.copies == nullptr) {
        count_singly<1>(found, to.slots.data());
    } else if (!to.in_pairs) {
        count_singly<copy_layout::copies>(found, to.copies);
    } else {
        // The high word of (a + 2^32 * b) * (1 + 2^32 * slots) is a * slots + b.
        const std::uint64_t factor = (std::uint64_t{to.slots.size()} << 32) + 1;
#pragma GCC unroll 8
        for (std::size_t k = 0; k < count_step / 2; ++k) {
            std::uint64_t pair = 0;
            std::memcpy(&pair, found + 2 * k, sizeof pair);
            ++(to.copies + k % copy_layout::copies * copy_layout::stride)[pair * factor >> 32];
        }
    }
}

/// The slots that have been found but not counted. That of element i is at i % `size`.
struct alignas(64) slot_ring {
    /// How many elements the counting is behind.
    static constexpr std::size_t lag = tuning::count_lag(has_mask_registers);
    static constexpr std::size_t size = 2 * lag;

    std::int32_t slots[size];  // NOLINT(*-c-arrays): this is compiled for every finder
};

/// Counts the elements from `begin` to `end`, which are multiples of `count_step`, from the ring.
[[gnu::noinline]] inline void count_from_ring(const std::int32_t* ring, std::size_t begin,
                                              std::size_t end, const count_target& target) {
    const count_target to = target;
    for (std::size_t i = begin; i < end; i += count_step) {
        count_found(&ring[i % slot_ring::size], to);
    }
}

/// The addresses of the parts of a plan, which are the arguments of its finder's constructor.
using plan_parts = std::array<const void*, 3>;

/// A finder may declare a type of `notes` that it changes out of line. Its constructor then gets
/// one as a last argument. Were the notes a member, the whole finder would have to stay in memory.
template <class Finder>
struct notes_of {
    struct type {};
};

template <class Finder>
    requires requires { typename Finder::notes; }
struct notes_of<Finder> {
    using type = typename Finder::notes;
};

template <class Finder, class... Parts>
struct finder_maker {
    using notes = typename notes_of<Finder>::type;

    static Finder make(const plan_parts& parts, [[maybe_unused]] notes& own) {
        return [&]<std::size_t... i>(std::index_sequence<i...>) {
            if constexpr (std::is_empty_v<notes>) {
                return Finder{*static_cast<const Parts*>(parts[i])...};
            } else {
                return Finder{*static_cast<const Parts*>(parts[i])..., own};
            }
        }(std::index_sequence_for<Parts...>{});
    }
};

template <class Finder>
void finish_finder([[maybe_unused]] const Finder& finder) {
    if constexpr (requires { finder.finish(); }) {
        finder.finish();
    }
}

/// Finds the slots of `size` elements, a multiple of `count_step`, and counts all but the last
/// `slot_ring::lag`, which it leaves in the ring at `found`. If `target` is empty, it lists them
/// all there instead. `Maker` makes the finder. This is the only part of the loop that is compiled
/// again for each type of element and of finder.
template <class T, class Maker>
[[gnu::flatten]] void find_and_count(const plan_parts& plan, const void* first, std::size_t size,
                                     std::int32_t* found, const count_target& target) {
    typename Maker::notes notes;
    // The finder and this copy stay in registers, since no increment can change them.
    auto find_slots = Maker::make(plan, notes);
    const count_target to = target;
    const T* const values = static_cast<const T*>(first);
    offset_cycle cycle{target};
    const std::size_t lag = to.slots.empty() ? size : slot_ring::lag;
    for (std::size_t i = 0; i < size; i += count_step) {
        prefetch_ahead<count_step>(values + i);
        const std::size_t place = i % slot_ring::size;
#pragma GCC unroll 4
        for (std::size_t j = 0; j < count_step; j += lane_count) {
            store_anywhere(&found[place + j], cycle.add_to(find_slots(values + i + j)));
        }
        if (i >= lag) [[likely]] {
            count_found(&found[place ^ slot_ring::lag], to);
        } else if (place + count_step == slot_ring::size) {  // a list does not wrap around
            found += slot_ring::size;
        }
    }
    finish_finder(find_slots);
}

/// Does what `find_and_count` does, but finds and counts in turns. That is a little slower, and
/// much quicker to compile.
template <class T, class Maker>
[[gnu::flatten]] void find_then_count(const plan_parts& plan, const void* first, std::size_t size,
                                      std::int32_t* found, const count_target& target) {
    const std::size_t lag = target.slots.empty() ? size : slot_ring::lag;
    typename Maker::notes notes;
    auto find_slots = Maker::make(plan, notes);
    const T* const values = static_cast<const T*>(first);
    offset_cycle cycle{target};
    for (std::size_t begin = 0; begin < size; begin += lag) {
        const std::size_t end = size - begin < lag ? size : begin + lag;
        std::int32_t* const turn = &found[begin % slot_ring::size];
        for (std::size_t i = begin; i < end; i += lane_count) {
            prefetch_ahead<lane_count>(values + i);
            store_anywhere(&turn[i - begin], cycle.add_to(find_slots(values + i)));
        }
        if (begin > 0) {
            count_from_ring(found, begin - lag, end - lag, target);
        }
    }
    finish_finder(find_slots);
}

/// Stands for a finder of any type, and refers to its plan, which must outlive it. One indirect
/// call for each run has no measurable cost, and saves compiling the surrounding loops for each
/// finder.
class any_finder {
public:
    any_finder() = default;

    /// Stands for `Finder{parts...}`, a finder for elements of type T. Set `is_rare` if few
    /// programs give it long inputs. That is so of any finder for bytes, which are then counted by
    /// value.
    template <class T, class Finder, bool is_rare = false, class... Parts>
    static any_finder of(const Parts&... parts) {
        using maker = finder_maker<Finder, Parts...>;
        if constexpr (is_rare || sizeof(T) == 1) {
            return {find_then_count<T, maker>, {&parts...}, sizeof(T)};
        } else {
            return {find_and_count<T, maker>, {&parts...}, sizeof(T)};
        }
    }

    /// Converts elements to floats, and pads them to a multiple of `lane_count`.
    using float_maker = void (*)(const void*, std::size_t, void*);

    /// Returns a finder for bytes that `convert` turns into floats, for this finder of floats.
    [[nodiscard]] any_finder after(float_maker convert) const {
        any_finder finder = *this;
        finder.convert_ = convert;
        return finder;
    }

    /// Whether both stand for the same finder of the very same plan, and take any `count_target`.
    [[nodiscard]] bool is_same_as(const any_finder& other) const {
        return kernel_ == other.kernel_ && plan_ == other.plan_ && convert_ == nullptr;
    }

    /// Returns the slots of the `count_step` elements at `values`.
    [[nodiscard]] std::array<std::int32_t, count_step> slots_of(const void* values) const {
        slot_ring ring;  // NOLINT(*-member-init): written before it is read
        find_slots(values, 0, count_step, ring);
        std::array<std::int32_t, count_step> found;  // NOLINT(*-member-init): written next
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count_step; i += lane_count) {
            store_anywhere(&found[i], load<std::int32_t>(&ring.slots[i]));
        }
        return found;
    }

    /// Writes the slots of `size` elements, from the one with the index `first`, to the start of
    /// `ring`. `size` is a multiple of `count_step`, and at most `slot_ring::lag`.
    void find_slots(const void* values, std::size_t first, std::size_t size,
                    slot_ring& ring) const {
        list_slots(values, first, size, ring.slots);
    }

    /// The most slots that `list_slots` can find in one call.
    static constexpr std::size_t most_listed = std::max<std::size_t>(slot_ring::lag, 256);

    /// Does the same for up to `most_listed` elements, whose slots it writes to `found`.
    void list_slots(const void* values, std::size_t first, std::size_t size,
                    std::int32_t* found) const {
        const auto* const bytes = static_cast<const std::byte*>(values);
        if (convert_ == nullptr) [[likely]] {
            kernel_(plan_, bytes + first * element_size_, size, found, {});
            return;
        }
        std::array<float, most_listed> floats;  // NOLINT(*-member-init): written next
        convert_(bytes + first, size, floats.data());
        kernel_(plan_, floats.data(), size, found, {});
    }

    /// Counts the `size` contiguous elements at `values`.
    // NOLINTNEXTLINE(misc-no-recursion): `count_converted` calls it only for floats
    [[gnu::noinline]] void count(const void* values, std::size_t size,
                                 const count_target& to) const {
        if (convert_ != nullptr) [[unlikely]] {
            count_converted(static_cast<const std::byte*>(values), size, to);
            return;
        }
        const std::size_t partial = count_partial_step(values, size, to);
        if (const std::size_t whole = size - partial; whole > 0) {
            slot_ring ring;  // NOLINT(*-member-init): written before it is read
            kernel_(plan_, static_cast<const std::byte*>(values) + partial * element_size_, whole,
                    ring.slots, to);
            count_from_ring(ring.slots, whole - std::min(whole, slot_ring::lag), whole, to);
        }
    }

private:
    using kernel = void (*)(const plan_parts&, const void*, std::size_t, std::int32_t*,
                            const count_target&);

    any_finder(kernel find, const plan_parts& plan, std::size_t element_size)
        : kernel_{find}, plan_{plan}, element_size_{element_size} {}

    // NOLINTNEXTLINE(misc-no-recursion)
    [[gnu::noinline]] void count_converted(const std::byte* values, std::size_t size,
                                           const count_target& to) const {
        std::array<float, 1024> floats;  // NOLINT(*-member-init): written first
        for (std::size_t done = 0; done < size; done += floats.size()) {
            const std::size_t part = std::min(size - done, floats.size());
            convert_(values + done, part, floats.data());
            after(nullptr).count(floats.data(), part, to);
        }
    }

    /// Returns 8 bytes that are filled with copies of the first element.
    [[nodiscard]] std::uint64_t first_repeated(const void* values) const {
        const auto repeated = [values]<class Bits>(Bits bits) {
            std::memcpy(&bits, values, sizeof bits);
            return ~std::uint64_t{0} / static_cast<Bits>(~Bits{0}) * bits;
        };
        switch (element_size_) {
            case 1: return repeated(std::uint8_t{});
            case 2: return repeated(std::uint16_t{});
            case 4: return repeated(std::uint32_t{});
            default: return repeated(std::uint64_t{});
        }
    }

    /// Counts the first elements, so that whole steps remain, and returns how many it took.
    std::size_t count_partial_step(const void* values, std::size_t size,
                                   const count_target& to) const {
        const std::size_t partial = size % count_step;
        if (partial == 0) {
            return 0;
        }
        std::array<std::uint64_t, count_step> padded;  // NOLINT(*-member-init): filled if used
        if (size < count_step) {
            const wide_words filler(first_repeated(values));
#pragma GCC unroll 8
            for (std::size_t i = 0; i < count_step; i += wide_words::size) {
                store_anywhere(&padded[i], filler);
            }
            copy_few_bytes(padded.data(), values, size * element_size_);
            values = padded.data();
        }
        const std::array<std::int32_t, count_step> found = slots_of(values);
        for (std::size_t j = 0; j < partial; ++j) {
            ++to.slots[static_cast<std::size_t>(found[j])];
        }
        return partial;
    }

    kernel kernel_ = nullptr;
    plan_parts plan_{};
    std::size_t element_size_ = 0;
    float_maker convert_ = nullptr;
};

}  // namespace assay::detail::inline ASSAY_TARGET
