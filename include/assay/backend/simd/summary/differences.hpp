#pragma once

// Compares two tensors a block at a time. The first pass over a block assumes finite values whose
// squares fit a double, and reads each floating-point type as it is. Only a block that breaks those
// assumptions is read again, from cache. Masks of -inf recur, so after one such block the next few
// are cleared first.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <assay/backend/simd/summary/block_scan.hpp>
#include <assay/backend/simd/summary/pair_scans.hpp>
#include <assay/rules/summary/exact_numbers.hpp>

namespace assay::detail::inline ASSAY_TARGET {

/// Compares the blocks of two tensors. It holds the buffers for one thread.
template <class = void>
class pair_scanner {
public:
    // NOLINTNEXTLINE(*-member-init): the buffers are written before they are read
    pair_scanner(const untyped<>& expected, const untyped<>& got) : sides_{&expected, &got} {}

    /// Returns the `differences` at the positions `part`.
    differences scan(interval part) {
        const bool converts = !is_scanned_as_it_is(0) || !is_scanned_as_it_is(1);
        for_each_block(part, converts ? tuning::converted_block : capacity, [&](interval block) {
            differences found{.finite = block.size(), .worst = block.begin};
            const bool is_plain =
                scan_plainly({run_of(0, block), run_of(1, block)}, block.size(), found);
            if (!is_plain) {
                found = exact_differences(*sides_[0], *sides_[1], block);
            }
            add_block(block, found, is_plain);
        });
        return total();
    }

protected:
    static constexpr std::size_t capacity = tuning::compared_block;

    /// Adds the results of a block. A plain scan gives the block's start as its `worst`.
    void add_block(interval block, const differences& found, bool is_plain) {
        if (total_.yields_to(found)) {
            unsearched_ = is_plain ? block : interval{};
        }
        total_ += found;
    }

    /// Returns the sum of the blocks.
    differences total() {
        differences sum = total_;
        if (unsearched_.size() > 0) {
            sum.worst += first_at_distance(unsearched_, sum.greatest);
        }
        return sum;
    }

    using run = compared_run;
    using scanner = plain_differences (*)(const run&, const run&, std::size_t);

    /// Small floats are not meant here, and are converted as integers are.
    static bool is_float(element_type type) { return type >= element_type::float16; }

    /// The place of a run's floating-point type in the order float16, bfloat16, float and double.
    static std::size_t rank(const run& x) {
        return static_cast<std::size_t>(x.type) - static_cast<std::size_t>(element_type::float16);
    }

    /// Returns the scan for two runs of this integer type, or null if it has none. Bytes have one,
    /// and so have the commonest index types.
    static scanner integer_scanner(element_type type) {
        switch (type) {
            case element_type::boolean:
            case element_type::uint8: return scan_byte_pairs<std::uint8_t>;
            case element_type::int8: return scan_byte_pairs<std::int8_t>;
            case element_type::int32: return scan_pairs<std::int32_t, std::int32_t>;
            case element_type::int64: return scan_pairs<std::int64_t, std::int64_t>;
            default: return nullptr;
        }
    }

    /// Whether one side needs no conversion to doubles first.
    [[nodiscard]] bool is_scanned_as_it_is(std::size_t side) const {
        const element_type type = sides_[side]->type;
        return is_float(type) ||
               (type == sides_[1 - side]->type && integer_scanner(type) != nullptr);
    }

    run run_of(std::size_t side, interval block) {
        return {sides_[side]->type, contiguous_part(*sides_[side], block, copies_[side].data())};
    }

    /// Converts a run to doubles, unless it is in the buffer for them already.
    [[gnu::noinline]] run as_doubles(std::size_t side, const run& x, std::size_t size) {
        if (x.values != doubles_[side].data()) {
            with_number_type(x.type, [&]<class T>(std::type_identity<T>) {
                convert_to_doubles<T>(x.values, size, doubles_[side].data());
            });
        }
        return {element_type::float64, doubles_[side].data()};
    }

    /// Only one order of each pair of floating-point types is compiled.
    [[gnu::noinline]] static plain_differences scan_runs(const run& e, const run& g,
                                                         std::size_t size) {
        static constexpr std::array<scanner, 10> scanners{
            scan_pairs<float16, float16>,   scan_pairs<bfloat16, float16>,
            scan_pairs<bfloat16, bfloat16>, scan_pairs<float, float16>,
            scan_pairs<float, bfloat16>,    scan_pairs<float, float>,
            scan_pairs<double, float16>,    scan_pairs<double, bfloat16>,
            scan_pairs<double, float>,      scan_pairs<double, double>};
        if (!is_float(e.type)) {
            return integer_scanner(e.type)(e, g, size);
        }
        const bool swaps = e.type < g.type;
        const run& wider = swaps ? g : e;
        const run& narrower = swaps ? e : g;
        plain_differences found =
            scanners[rank(wider) * (rank(wider) + 1) / 2 + rank(narrower)](wider, narrower, size);
        if (swaps) {
            std::swap(found.sums.expected, found.sums.got);
        }
        return found;
    }

    /// Returns copies of two runs of one floating-point type, with zeros for the pairs that are not
    /// finite, which it counts in `found`. A scan of the copies prefetches what follows the runs.
    [[gnu::noinline]] std::array<run, 2> finite_pairs(std::array<run, 2> runs, std::size_t size,
                                                      differences& found) {
        static constexpr std::array clearers{clear_nonfinite<float16>, clear_nonfinite<bfloat16>,
                                             clear_nonfinite<float>, clear_nonfinite<double>};
        const std::array<void*, 2> copies{doubles_[0].data(), doubles_[1].data()};
        clearers[rank(runs[0])](runs[0].values, runs[1].values, size, copies, found);
        for (std::size_t side = 0; side < 2; ++side) {
            run& x = runs[side];
            x.ahead = std::bit_cast<std::uintptr_t>(x.values) + size * size_of_element(x.type) -
                      std::bit_cast<std::uintptr_t>(copies[side]);
            x.values = copies[side];
        }
        return runs;
    }

    /// Fills in `found`, but not its `worst`. Returns false if plain doubles cannot give the
    /// result.
    bool scan_plainly(std::array<run, 2> runs, std::size_t size, differences& found) {
        const std::size_t padded = (size + lane_count - 1) / lane_count * lane_count;
        const bool fills_registers =
            padded == size && (runs[0].type != runs[1].type ||
                               size * size_of_element(runs[0].type) % sizeof(words) == 0);
        for (std::size_t side = 0; side < 2; ++side) {
            if (!fills_registers || !is_scanned_as_it_is(side)) {
                runs[side] = as_doubles(side, runs[side], size);
            }
        }
        const std::uint64_t pairs = found.finite;
        if (wary_blocks_ > 0) {
            --wary_blocks_;
            runs = finite_pairs(runs, padded, found);
        }
        plain_differences plain = scan_runs(runs[0], runs[1], padded);
        if (!is_finite_value(plain.sums.expected + plain.sums.got)) {
            if (runs[0].type != runs[1].type) {
                runs = {as_doubles(0, runs[0], size), as_doubles(1, runs[1], size)};
            }
            runs = finite_pairs(runs, padded, found);
            plain = scan_runs(runs[0], runs[1], padded);
        }
        if (found.finite < pairs && sides_[0]->type == sides_[1]->type) {
            wary_blocks_ = tuning::wary_blocks;
        }
        found.greatest = plain.greatest;
        found.sums += plain.sums;
        return is_exact(0, runs[0], size, plain.sums.expected) &&
               is_exact(1, runs[1], size, plain.sums.got) &&
               (plain.greatest == 0 || plain.greatest >= least_plain_magnitude);
    }

    /// Whether a run whose squares add up to `squares` was neither rounded nor out of range.
    [[nodiscard]] bool is_exact(std::size_t side, const run& x, std::size_t size,
                                double squares) const {
        const element_type type = sides_[side]->type;
        if (type != element_type::float64) {
            return size_of_element(type) < 8 || squares < 0x1p106;
        }
        if (squares == 0) {
            const std::span values{static_cast<const double*>(x.values), size};
            const auto range = scan_block<scan_for::range>(values, false).range;
            return range.zeros == range.finite;
        }
        return is_finite_value(squares) &&
               squares >= least_plain_magnitude * least_plain_magnitude &&
               squares <= most_plain_magnitude * most_plain_magnitude;
    }

    /// Returns the index in `block` of the first pair that is `distance` apart.
    std::size_t first_at_distance(interval block, double distance) {
        as_doubles(0, run_of(0, block), block.size());
        as_doubles(1, run_of(1, block), block.size());
        std::size_t i = 0;
        while (i + 1 < block.size() && std::abs(doubles_[1][i] - doubles_[0][i]) != distance) {
            ++i;
        }
        return i;
    }

    std::array<const untyped<>*, 2> sides_;
    differences total_;
    /// The block that holds the greatest difference, if `total_.worst` is only its start.
    interval unsearched_;
    /// How many more blocks are cleared of NaN and infinities before their first scan. Only two
    /// tensors of one floating-point type get any.
    int wary_blocks_ = 0;
    /// Each buffer has room for a register after its last value.
    alignas(64) std::array<std::array<std::byte, 8 * (capacity + lane_count)>, 2> copies_;
    alignas(64) std::array<std::array<double, capacity + lane_count>, 2> doubles_;
};

}  // namespace assay::detail::inline ASSAY_TARGET
