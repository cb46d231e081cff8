// Lets gather_test.py gather rows of its own tensors.

#include <cstddef>
#include <cstdint>

#include <assay/gather.hpp>

/// A matrix of floats whose rows may be strided.
struct jagged_rows {
    const float* data;
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t row_stride;
};

namespace {

auto view_of(const jagged_rows& x) {
    return assay::view(x.data, {x.rows, x.columns}, {x.row_stride, 1});
}

}  // namespace

extern "C" {

/// Pads the `count` sequences that `offsets` bound into `out`, which is (count, width, columns).
void pad(float* out, const jagged_rows* x, const std::int64_t* offsets, std::size_t count,
         std::size_t width, float fill, bool pad_left) {
    const assay::dispatch exec;
    const auto ranges = assay::ranges_from_offsets(exec, assay::view(offsets, {count + 1}));
    auto lengths = xt::xtensor<std::int64_t, 2>::from_shape({count, 1});
    assay::gather_padded_into(exec, assay::view(out, {count, 1, width, x->columns}), lengths,
                              view_of(*x), ranges,
                              {.width = width, .fill = fill, .pad_left = pad_left});
}

/// Lays `count` (start, length) pairs end to end in `out`, which has `room` rows, and returns the
/// number of rows written.
std::uint64_t concatenate(float* out, std::size_t room, std::int64_t* lengths, const jagged_rows* x,
                          const std::int64_t* ranges, std::size_t count) {
    return assay::gather_ranges_into(assay::dispatch{}, assay::view(out, {room, x->columns}),
                                     assay::view(lengths, {count}), view_of(*x),
                                     assay::view(ranges, {count, 1, 2}));
}
}
