#pragma once

// Everything that a backend must supply: a tag type for which `is_backend` is true, and one
// overload of each kernel below, whose first parameter is that tag. backend/scalar/ has the
// plainest form of each. A backend with memory of its own also needs the hooks in
// backend/device/tag.hpp, tensor.hpp, transfer.hpp and deferred/, and a `wait()` on its tag.
//
// A call passes three layers. The entry point checks the arguments and finds their memory. It then
// calls the backend's overload, which splits the work among threads or launches. That calls the
// loops that do the work. Entry points find the overloads by argument-dependent lookup, so an
// overload goes in `assay::detail` or in the namespace of its tag, and no entry point includes a
// backend.
//
// These rules hold for all kernels:
// - The arguments have been checked. A tensor may be empty, and may have any strides, but no two
//   elements of an output share an address.
// - A kernel reports bad data in its result. It throws only if the backend itself fails, as when
//   memory runs out or the tag has an invalid setting.
// - The results have the same bits as the scalar backend's, except where a contract says otherwise.
// - A kernel that computes with floats is called in the standard floating-point mode. It must start
//   any threads in a `callers_mode_scope`, and run their work `in_standard_mode`. See
//   core/float_mode.hpp.
// - Histograms and summaries get no complex elements. A complex tensor comes as its real numbers.
// - Gathers copy the bits of rows, which may have no bytes; see rules/gather/rows.hpp. Their
// indices
//   are signed integers of 32 or 64 bits, and their outputs do not overlap their inputs.
// - A device backend gets each tensor as a pointer to `on_device<T>`. All else, such as plans,
//   slots and results, is in host memory, which the kernel must have finished with when it returns.
//   A kernel that only writes tensors may return before that work is done.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/core/channels.hpp>
#include <assay/core/position_map.hpp>
#include <assay/core/side.hpp>
#include <assay/core/untyped.hpp>
#include <assay/core/writable.hpp>
#include <assay/rules/formats/format_rule.hpp>
#include <assay/rules/gather/plans.hpp>
#include <assay/rules/histogram/bin_plan.hpp>
#include <assay/rules/histogram/cells.hpp>
#include <assay/rules/histogram/channel_counts.hpp>
#include <assay/rules/histogram/points.hpp>
#include <assay/rules/sample/draws.hpp>
#include <assay/rules/sample/fill_plan.hpp>
#include <assay/rules/sample/permutation.hpp>
#include <assay/rules/summary/bad_values.hpp>
#include <assay/rules/summary/brackets.hpp>
#include <assay/rules/summary/exact_numbers.hpp>
#include <assay/rules/summary/row_differences.hpp>
#include <assay/rules/summary/statistics.hpp>
#include <assay/rules/summary/value_range.hpp>

namespace assay::detail {

/// The types with which the concepts below try each kernel. A backend must also supply the kernel
/// for every other element type and index type that its contract allows.
template <class Backend>
using stored_float = stored_on_t<Backend, float>;
template <class Backend>
using stored_index = stored_on_t<Backend, std::int32_t>;

// Sampling.

/// Gives element i of `out`, in row-major order, the sample `plan.value_at(first + i)`. An output
/// may come in several pieces, and `first` is the flat index at which this one starts. A device
/// tensor always comes whole, with a `first` of 0. The plan is a `permutation_plan`, or a
/// `fill_plan` with any of the draws in rules/sample/. A host backend allocates nothing.
template <class Backend>
concept has_fill_samples = requires(
    const Backend& exec, const strided_output<stored_float<Backend>>& out, std::uint64_t first,
    const fill_plan<real_draw<float>>& plan, const strided_output<stored_index<Backend>>& entries,
    const permutation_plan<std::int32_t>& order) {
    { fill_samples(exec, out, first, plan) } -> std::same_as<void>;
    { fill_samples(exec, entries, first, order) } -> std::same_as<void>;
};

// Histograms.

/// Adds 1 to `slots[plan.slot_of(value)]` for each value of `x`, in any order. The plan is a
/// `bin_plan` or a `cell_rule`, and there is a slot for each result that it can give. 16-bit floats
/// come with a `bin_plan` for float. A backend that sets `takes_even_bins` may also get
/// `even_bins` or `even_log_bins`. If a `cell_rule` has `bounds`, the finite values are also added
/// to those. The caller has checked that no count can wrap. If this throws, it must leave the slots
/// as they were.
template <class Backend>
concept has_count_slots =
    requires(const Backend& exec, const strided<stored_float<Backend>>& x,
             const bin_plan<float, linear>& plan, const cell_rule<logarithmic>& cells,
             std::span<std::uint64_t> slots) {
        { count_slots(exec, x, plan, slots) } -> std::same_as<void>;
        { count_slots(exec, x, cells, slots) } -> std::same_as<void>;
    };

/// Does what `count_slots` does for each channel, with the target of the same index. The channels
/// may differ in their numbers of slots. A device backend gets no rule with `bounds`. If this
/// throws, it must leave the slots of all channels as they were.
template <class Backend>
concept has_count_slots_per_channel =
    requires(const Backend& exec, const channels<stored_float<Backend>>& x,
             const std::vector<channel_counts<bin_plan<float, linear>>>& targets) {
        { count_slots_per_channel(exec, x, targets) } -> std::same_as<void>;
    };

/// Adds the points `to.part`, of which there is at least one, to the tables of `to`. A point has a
/// coordinate in each of 1 to 4 tensors of one size, and `next_cell` gives its cell from their
/// slots. The tables have the planes and the room for the weights; for a device backend, that is as
/// `device_carry_planes` says. Backends may leave different
/// limbs, but with the same sums. If this throws, it must leave the tables as they were.
template <class Backend>
concept has_add_points =
    requires(const Backend& exec, const point_target<stored_on_t<Backend, std::byte>>& to,
             const coordinates<stored_float<Backend>, bin_plan<float, linear>>& along) {
        { add_points(exec, to, along, along) } -> std::same_as<void>;
    };

// Summaries.

/// Returns what `value_range::add` gives for all values of `x` under the filter. Backends may
/// differ in the sign of a bound that is zero.
template <class Backend>
concept has_find_value_range =
    requires(const Backend& exec, const strided<stored_float<Backend>>& x, range_filter filter) {
        { find_value_range(exec, x, filter) } -> std::same_as<value_range<float>>;
    };

/// Returns what `find_value_range` does for each channel, even if the channels are empty.
template <class Backend>
concept has_find_value_range_per_channel =
    requires(const Backend& exec, const channels<stored_float<Backend>>& x, range_filter filter) {
        {
            find_value_range_per_channel(exec, x, filter)
        } -> std::same_as<std::vector<value_range<float>>>;
    };

/// Returns the unfiltered `value_range` of `x`, and the `moments` of its
/// finite values. The moments need to agree with those of other backends only to rounding, but must
/// not overflow or underflow for any finite values (see `moment_scale`). Backends may differ in the
/// sign of a bound that is zero.
template <class Backend>
concept has_compute_statistics =
    requires(const Backend& exec, const strided<stored_float<Backend>>& x) {
        { compute_statistics(exec, x) } -> std::same_as<statistics<float>>;
    };

/// Returns what `compute_statistics` does for each channel, even if the channels are empty.
template <class Backend>
concept has_compute_statistics_per_channel =
    requires(const Backend& exec, const channels<stored_float<Backend>>& x) {
        { compute_statistics_per_channel(exec, x) } -> std::same_as<std::vector<statistics<float>>>;
    };

/// Returns the total of a `digest_sum` to which element i of `x`, in row-major order, is added at
/// `positions(first + i)`. It is called in any floating-point mode, and must not depend on it.
template <class Backend>
concept has_compute_digest = requires(const Backend& exec, const strided<stored_float<Backend>>& x,
                                      std::uint64_t first, const position_map& positions) {
    { compute_digest(exec, x, first, positions) } -> std::same_as<std::uint64_t>;
};

/// Returns what `compute_statistics` does, and what `compute_digest` does from position 0. `x` is
/// contiguous. A backend can save a pass over memory by computing both together.
template <class Backend>
concept has_compute_statistics_and_digest =
    requires(const Backend& exec, const strided<stored_float<Backend>>& x) {
        { compute_statistics_and_digest(exec, x) } -> std::same_as<statistics_and_digest<float>>;
    };

/// Returns the row-major position of the first NaN or infinity, if there is one. It is called only
/// for floating-point types, but in any floating-point mode, and must not depend on the mode.
template <class Backend>
concept has_find_nonfinite =
    requires(const Backend& exec, const strided<stored_float<Backend>>& x) {
        { find_nonfinite(exec, x) } -> std::same_as<std::optional<std::uint64_t>>;
    };

/// Returns the kind and the row-major position of the first value for which `rule.kind_of` is not
/// `none`, or the kind `none` if there is no such value. It is called only for floating-point
/// types, and only to describe a value that is known to be there, so it need not be fast.
template <class Backend>
concept has_find_bad_value = requires(const Backend& exec, const strided<stored_float<Backend>>& x,
                                      const bad_value_rule& rule) {
    { find_bad_value(exec, x, rule) } -> std::same_as<bad_value>;
};

/// Returns what a `difference_meter` gives for the pairs of elements at each row-major position.
/// The tensors have the same size, and any two types. For a device backend they also have one
/// shape, or one of them is flat. The sums need to agree with those of other backends only to
/// rounding.
template <class Backend>
concept has_compute_differences =
    requires(const Backend& exec, const untyped<stored_on_t<Backend, std::byte>>& x) {
        { compute_differences(exec, x, x) } -> std::same_as<differences>;
    };

/// Returns what `compute_differences` does for the same tensors, and from the same pass what
/// `row_sums::add` gives for each row and for the masked pairs. The norms of rows need to agree
/// with those of other backends only to 6 digits, but at any magnitude, and one of errors is 0 only
/// if all its pairs are equal. `complete_backend` does not ask for this kernel, so that a backend
/// written for release 0.3 still compiles.
template <class Backend>
concept has_compute_row_differences = requires(
    const Backend& exec, const untyped<stored_on_t<Backend, std::byte>>& x, const row_rule& rule) {
    { compute_row_differences(exec, x, x, rule) } -> std::same_as<differences_by_row>;
};

/// Any tag converts to this. An overload that takes it is therefore chosen only if there is none
/// for the tag or for a base of the tag.
struct any_tag {
    template <backend Backend>
    any_tag(const Backend& /*exec*/) {}  // NOLINT(*-explicit-constructor)
};

/// A host backend that lacks this kernel gets the plain loop.
template <std::same_as<std::byte> Byte>
differences_by_row compute_row_differences(any_tag /*exec*/, const untyped<Byte>& expected,
                                           const untyped<Byte>& got, const row_rule& rule) {
    return exact_differences_by_row<std::void_t<Byte>>(expected, got, rule);
}

// Exact quantiles.

/// Counts the ordinal of each element for each of the pass's brackets, which may overlap. It adds 1
/// to the bracket's slot for NaN, to its slot for ordinals below it, or to the bin that `find_bin`
/// gives, if any. It also fills each bracket's `candidate_list`. The elements are unsigned
/// integers, which stand for all types of their size. If this throws, the slots are unspecified.
///
/// Elements of 8 or 16 bits come with one bracket, which has a bin for each ordinal. A device
/// backend gets one bracket, and need not count what is below it. In both cases, the list may be
/// left as it is.
template <class Backend>
concept has_count_ordinals =
    requires(const Backend& exec, const strided<stored_on_t<Backend, std::uint32_t>>& x,
             const ordinal_pass<std::uint32_t>& pass) {
        { count_ordinals(exec, x, pass) } -> std::same_as<void>;
    };

// Gathering.

/// Returns the first range, in row-major order, that fails `is_valid(data_size)`, or if none does,
/// the sum of all lengths. `data_size` may be `range::any_size`. The other kernels that take a
/// table of ranges are called only once it has passed this check.
template <class Backend>
concept has_validate_ranges = requires(
    const Backend& exec, const range_table<stored_index<Backend>>& ranges, std::int64_t data_size) {
    { validate_ranges(exec, ranges, data_size) } -> std::same_as<range_validation>;
};

/// Returns the first example whose lengths add up to more than `limit`, with that sum, or a default
/// `long_example` if there is none. The lengths of all examples together fit 64 bits.
template <class Backend>
concept has_find_long_example = requires(
    const Backend& exec, const range_table<stored_index<Backend>>& ranges, std::uint64_t limit) {
    { find_long_example(exec, ranges, limit) } -> std::same_as<long_example>;
};

/// Returns the first range of `feature` that is neither empty nor `length` long, with its number in
/// the whole table, or a default `bad_range` if there is none.
template <class Backend>
concept has_find_mismatch =
    requires(const Backend& exec, const range_table<stored_index<Backend>>& ranges,
             std::uint64_t feature, std::int64_t length) {
        { find_mismatch(exec, ranges, feature, length) } -> std::same_as<bad_range>;
    };

/// Writes range i, from `offsets(i)` to `offsets(i + 1)`, as a start in `ranges[2 * i]` and a
/// length in `ranges[2 * i + 1]`, and returns a default `bad_range`. There is at least one offset.
///
/// If some `offsets(i)` is negative or above the next, it returns the first such i, with those two
/// offsets as the start and the length. The contents of `ranges` are then unspecified.
template <class Backend>
concept has_ranges_between =
    requires(const Backend& exec, const array_view<const stored_index<Backend>, 1>& offsets,
             stored_index<Backend>* ranges) {
        { ranges_between(exec, offsets, ranges) } -> std::same_as<bad_range>;
    };

/// Writes a range for each of `lengths`, in row-major order, so that the first starts at 0 and each
/// other starts where the one before it ends. It stores them as `ranges_between` does, and returns
/// a default `bad_range`.
///
/// If a length is negative, or a range ends past the greatest value of the index type, it returns
/// the first such range. The contents of `ranges` are then unspecified.
template <class Backend>
concept has_ranges_end_to_end =
    requires(const Backend& exec, const array_view<const stored_index<Backend>, 2>& lengths,
             stored_index<Backend>* ranges) {
        { ranges_end_to_end(exec, lengths, ranges) } -> std::same_as<bad_range>;
    };

/// Copies all ranges, in row-major order, end to end to `plan.values`, and writes the total length
/// of each example to `plan.lengths`, whose type is known to hold it. Either output may be longer
/// than it needs to be, and its further entries must not be written.
template <class Backend>
concept has_gather_flat =
    requires(const Backend& exec,
             const flat_plan<stored_index<Backend>, array_view<stored_index<Backend>, 1>>& plan) {
        { gather_flat(exec, plan) } -> std::same_as<void>;
    };

/// Copies the part `plan.kept(range)` of each range to its segment of `plan.values`, from the row
/// `plan.first_row_of(part)` on. It sets each other element of the segment to `plan.fill`, and
/// writes the range's full length to `plan.lengths`. The segments may have a width of 0.
template <class Backend>
concept has_gather_padded_rows =
    requires(const Backend& exec, const padded_plan<stored_index<Backend>>& plan) {
        { gather_padded_rows(exec, plan) } -> std::same_as<void>;
    };

/// Copies each range that has its feature's length to its example's segment of that feature. If the
/// plan has keys, which may be of any integer type, its rows are sorted stably by ascending key.
/// Any other range gets a segment of zero bytes, and adds 1 to the feature's count of `empty` or
/// `mismatched` ranges. Every feature's length is at least 1.
template <class Backend>
concept has_gather_dense = requires(
    const Backend& exec, const dense_plan<stored_index<Backend>, no_keys>& plan,
    const dense_plan<stored_index<Backend>, array_view<const stored_index<Backend>, 1>>& keyed) {
    { gather_dense(exec, plan) } -> std::same_as<void>;
    { gather_dense(exec, keyed) } -> std::same_as<void>;
};

// Formats. The tensors of these three kernels hold floating-point values, and are not empty.

/// Returns the `greater_magnitude` of all elements, each read by `as_float`.
template <class Backend>
concept has_find_greatest_magnitude =
    requires(const Backend& exec, const untyped<stored_on_t<Backend, std::byte>>& x) {
        { find_greatest_magnitude(exec, x) } -> std::same_as<float>;
    };

/// Sets each element of `out` to the `as_element` of what the rule restores of that of `x`. The two
/// may be the same memory.
template <class Backend>
concept has_restore_values =
    requires(const Backend& exec, const untyped_output<stored_on_t<Backend, std::byte>>& out,
             const format_rule& rule) {
        { restore_values(exec, out, out.elements, rule) } -> std::same_as<void>;
    };

/// Returns, for each rule, the sums that `add_error` gives for all elements, which are finite.
template <class Backend>
concept has_measure_formats =
    requires(const Backend& exec, const untyped<stored_on_t<Backend, std::byte>>& x,
             std::span<const format_rule> rules) {
        { measure_formats(exec, x, rules) } -> std::same_as<std::vector<format_sums>>;
    };

/// A backend that has every kernel. Each backend's header ends by asserting this, and if that
/// fails, the compiler names the `has_` concept of the kernel that is missing.
template <class Backend>
concept complete_backend =
    backend<Backend> && has_fill_samples<Backend> && has_count_slots<Backend> &&
    has_count_slots_per_channel<Backend> && has_add_points<Backend> &&
    has_find_value_range<Backend> && has_find_value_range_per_channel<Backend> &&
    has_compute_statistics<Backend> && has_compute_statistics_per_channel<Backend> &&
    has_compute_digest<Backend> && has_compute_statistics_and_digest<Backend> &&
    has_find_nonfinite<Backend> && has_find_bad_value<Backend> &&
    has_compute_differences<Backend> && has_validate_ranges<Backend> &&
    has_find_long_example<Backend> && has_find_mismatch<Backend> && has_ranges_between<Backend> &&
    has_ranges_end_to_end<Backend> && has_gather_flat<Backend> && has_gather_padded_rows<Backend> &&
    has_gather_dense<Backend> && has_find_greatest_magnitude<Backend> &&
    has_restore_values<Backend> && has_measure_formats<Backend> && has_count_ordinals<Backend>;

}  // namespace assay::detail
