#include <cub/device/device_memcpy.cuh>
#include <string>
#include <vector>

#include "../gathering_workloads.hpp"
#include "timing.cuh"

namespace bench {
namespace {

/// CUB is spared the checks and the sums: it gets its addresses ready made.
double time_of_batched_copy(const ragged_batch& batch, const float* data, float* out) {
    std::vector<const void*> sources;
    std::vector<void*> targets;
    std::vector<unsigned> sizes;
    for (std::size_t i = 0; i < batch.ranges.size(); i += 2) {
        sources.push_back(data + batch.ranges[i]);
        targets.push_back(out);
        sizes.push_back(4 * static_cast<unsigned>(batch.ranges[i + 1]));
        out += batch.ranges[i + 1];
    }
    const auto from = assay::to_device(sources);
    const auto to = assay::to_device(targets);
    const auto bytes_each = assay::to_device(sizes);
    return time_of_cub([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceMemcpy::Batched(scratch, bytes, from.data().get(), to.data().get(),
                                          bytes_each.data().get(),
                                          static_cast<std::int64_t>(sizes.size()));
    });
}

struct gather_targets {
    double flat = no_target;
    double dense = no_target;
    double keyed = no_target;
};

void time_ranges(const std::string& work, std::size_t examples, int shortest,
                 const gather_targets& targets = {}) {
    const ragged_batch batch{{.examples = examples, .shortest = shortest, .has_empty = false}};
    const auto data = assay::uniform<float>(gpu, {batch.data.size()});
    const auto keys = assay::to_device(batch.keys);
    const auto ranges = assay::to_device(
        assay::view(batch.ranges.data(), {batch.examples, batch.lengths.size(), 2}));
    auto out = assay::gather_ranges(gpu, data, ranges);
    print_row(work + ": flat", time_of([&] {
                  return assay::gather_ranges_into(gpu, out.values, out.lengths, data, ranges);
              }),
              targets.flat,
              {{"CUB, unchecked,",
                time_of_batched_copy(batch, data.data().get(), out.values.data().get())}});
    const assay::padding<float> padding{.width = shortest + 15};
    auto padded = assay::gather_padded(gpu, data, ranges, padding);
    print_row(work + ": padded", time_of([&] {
                  assay::gather_padded_into(gpu, padded.values, padded.lengths, data, ranges,
                                            padding);
              }));
    assay::dense_gatherer gather{batch.lengths};
    auto rows = gather(gpu, data, ranges);
    print_row(work + ": dense", time_of([&] { gather.into(gpu, rows, data, ranges); }),
              targets.dense);
    print_row(work + ": keyed", time_of([&] { gather.into(gpu, rows, data, ranges, keys); }, 7),
              targets.keyed);
}

/// Times sequences of 1 to 64 rows of `row` floats, which have about 2^26 floats in all.
void time_rows(std::size_t row) {
    std::vector<int> lengths((std::size_t{1} << 21) / row);
    for (std::size_t i = 0; i < lengths.size(); ++i) {
        lengths[i] = static_cast<int>(1 + i * 37 % 64);
    }
    const auto ranges = assay::ranges_from_lengths(gpu, assay::to_device(lengths));
    const auto data = assay::uniform<float>(gpu, {assay::gathered_size(gpu, ranges), row});
    const std::string work = "2^26 floats in rows of " + std::to_string(row);
    auto flat = assay::gather_ranges(gpu, data, ranges);
    const double copy = time_of([&] {
        cudaMemcpyAsync(flat.values.data().get(), data.data().get(), data.size() * sizeof(float),
                        cudaMemcpyDeviceToDevice, gpu.stream);
    });
    print_row(work + ": flat", time_of([&] {
                  return assay::gather_ranges_into(gpu, flat.values, flat.lengths, data, ranges);
              }),
              no_target, {{"one copy", copy}});
    auto padded = assay::gather_padded(gpu, data, ranges, {.width = 64});
    print_row(work + ": padded to 64", time_of([&] {
                  assay::gather_padded_into(gpu, padded.values, padded.lengths, data, ranges,
                                            {.width = 64});
              }));
}

}  // namespace

void time_gathers() {
    time_ranges("2^23 ranges of 1 to 16", 1 << 18, 1, {.flat = 600});
    time_ranges("2^19 ranges of about 128", 1 << 14, 120);
    time_ranges("2^16 ranges of about 1000", 1 << 11, 1000, {.dense = 220, .keyed = 2500});
    time_ranges("2^14 ranges of 1 to 16", 512, 1);
    for (const std::size_t row : {16U, 64U, 256U}) {
        time_rows(row);
    }
}

}  // namespace bench
