// Lets gather_test.py gather rows of its own tensors.

#include <cstddef>
#include <cstdint>

#include <assay/gather.hpp>

namespace {

/// `layout` has the matrix's rows, its columns, and the stride of its rows.
auto view_of(const float* data, const std::int64_t* layout) {
    return assay::view(data, {layout[0], layout[1]}, {layout[2], 1});
}

}  // namespace

extern "C" {

/// Pads the `count` sequences that `offsets` bound into `out`, which is (count, width, columns).
void pad(float* out, const float* data, const std::int64_t* layout, const std::int64_t* offsets,
         std::size_t count, std::size_t width, float fill, bool pad_left) {
    const assay::dispatch exec;
    const auto ranges = assay::ranges_from_offsets(exec, assay::view(offsets, {count + 1}));
    auto lengths = xt::xtensor<std::int64_t, 2>::from_shape({count, 1});
    assay::gather_padded_into(exec, assay::view(out, {count, 1, width, layout[1]}), lengths,
                              view_of(data, layout), ranges,
                              {.width = width, .fill = fill, .pad_left = pad_left});
}

/// Lays `count` (start, length) pairs end to end in `out`, which has `room` rows, and returns the
/// number of rows written.
std::uint64_t concatenate(float* out, std::size_t room, std::int64_t* lengths, const float* data,
                          const std::int64_t* layout, const std::int64_t* ranges,
                          std::size_t count) {
    return assay::gather_ranges_into(assay::dispatch{}, assay::view(out, {room, layout[1]}),
                                     assay::view(lengths, {count}), view_of(data, layout),
                                     assay::view(ranges, {count, 1, 2}));
}
}
