// Every contender checks its ranges and writes into memory that exists. Times are per value of
// data.

#include <cstring>
#include <memory>
#include <stdexcept>

#include "backend.hpp"
#include "gathering_workloads.hpp"
#include "measure.hpp"

namespace gathering_bench {
namespace {

using bench::ragged_batch;
using dense_rows = assay::dense_rows<float, bench::backend>;

constexpr std::size_t padded_width = 12;

/// The outputs of every form, shared by all contenders.
struct outputs {
    std::vector<float> values;
    std::vector<std::int32_t> lengths;
    dense_rows rows;

    explicit outputs(const ragged_batch& batch)
        : values(std::max(batch.data.size(), batch.ranges.size() / 2 * padded_width)),
          lengths(batch.ranges.size() / 2) {
        for (const int length : batch.lengths) {
            rows.emplace_back(xt::zeros<float>({batch.examples, static_cast<std::size_t>(length)}));
        }
    }
};

/// Calls `visit(example, feature, start, length)`, having checked that range.
template <class Visit>
void for_each_checked(const ragged_batch& batch, Visit visit) {
    const std::int32_t* pair = batch.ranges.data();
    const std::int64_t size = std::ssize(batch.data);
    const std::size_t examples = batch.examples;
    const std::size_t features = batch.lengths.size();
    for (std::size_t example = 0; example < examples; ++example) {
        for (std::size_t feature = 0; feature < features; ++feature, pair += 2) {
            if (pair[0] < 0 || pair[1] < 0 || std::int64_t{pair[0]} + pair[1] > size) {
                throw std::out_of_range{"range"};
            }
            visit(example, feature, static_cast<std::size_t>(pair[0]),
                  static_cast<std::size_t>(pair[1]));
        }
    }
}

void flat_loop(const ragged_batch& batch, outputs& out) {
    const float* const data = batch.data.data();
    float* next = out.values.data();
    const float* row = next;
    const std::size_t last = batch.lengths.size() - 1;
    for_each_checked(batch, [&](auto example, auto feature, auto start, auto length) {
        std::memcpy(next, data + start, length * sizeof(float));
        next += length;
        if (feature == last) {
            out.lengths[example] = static_cast<std::int32_t>(next - std::exchange(row, next));
        }
    });
}

void padded_loop(const ragged_batch& batch, outputs& out) {
    const float* const data = batch.data.data();
    float* next = out.values.data();
    std::int32_t* lengths = out.lengths.data();
    for_each_checked(batch, [&](auto, auto, auto start, auto length) {
        std::fill_n(next, padded_width, 0);
        std::memcpy(next, data + start, std::min(length, padded_width) * sizeof(float));
        next += padded_width;
        *lengths++ = static_cast<std::int32_t>(length);
    });
}

template <class Copy>
std::size_t dense_loop(const ragged_batch& batch, outputs& out, Copy copy) {
    std::size_t odd = 0;
    for_each_checked(batch, [&](auto example, auto feature, auto start, auto length) {
        const auto width = static_cast<std::size_t>(batch.lengths[feature]);
        float* const row = out.rows[feature].data() + example * width;
        if (length == width) {
            copy(row, start, length);
        } else {
            ++odd;
            std::memset(row, 0, width * sizeof(float));
        }
    });
    return odd;
}

std::size_t copying_loop(const ragged_batch& batch, outputs& out) {
    return dense_loop(batch, out, [data = batch.data.data()](float* row, auto start, auto length) {
        std::memcpy(row, data + start, length * sizeof(float));
    });
}

/// Sorts by key alone, which is quicker than a stable order.
std::size_t sorting_loop(const ragged_batch& batch, outputs& out) {
    static std::vector<std::pair<std::int64_t, float>> pairs(4096);
    return dense_loop(batch, out, [&](float* row, std::size_t start, std::size_t length) {
        for (std::size_t i = 0; i < length; ++i) {
            pairs[i] = {batch.keys[start + i], batch.data[start + i]};
        }
        std::sort(pairs.data(), pairs.data() + length,
                  [](const auto& a, const auto& b) { return a.first < b.first; });
        for (std::size_t i = 0; i < length; ++i) {
            row[i] = pairs[i].second;
        }
    });
}

class workload {
public:
    workload(std::string name, const bench::ragged_shape& shape)
        : name_{std::move(name)},
          batch_{std::make_shared<ragged_batch>(shape)},
          out_{std::make_shared<outputs>(*batch_)} {}

    void measure_flat() const {
        measure("flat", "loop", flat_loop);
        measure("flat", "one_memcpy", [](const ragged_batch& batch, outputs& out) {
            std::memcpy(out.values.data(), batch.data.data(), batch.data.size() * sizeof(float));
        });
        measure_assay("flat", [](bench::backend exec, const ragged_batch& batch, outputs& out,
                                 const auto& ranges) {
            assay::gather_ranges_into(exec, out.values, out.lengths, batch.data, ranges);
        });
    }

    void measure_padded() const {
        measure("padded", "loop", padded_loop);
        measure_assay("padded", [](bench::backend exec, const ragged_batch& batch, outputs& out,
                                   const auto& ranges) {
            const std::size_t features = batch.lengths.size();
            assay::gather_padded_into(
                exec, assay::view(out.values.data(), {batch.examples, features, padded_width}),
                assay::view(out.lengths.data(), {batch.examples, features}), batch.data, ranges,
                {.width = padded_width});
        });
    }

    void measure_dense() const {
        measure("dense", "loop", copying_loop);
        measure_assay("dense", [gather = assay::dense_gatherer{batch_->lengths}](
                                   bench::backend exec, const ragged_batch& batch, outputs& out,
                                   const auto& ranges) mutable {
            gather.into(exec, out.rows, batch.data, ranges);
        });
    }

    void measure_sorted() const {
        measure("sorted", "loop", sorting_loop);
        measure_assay("sorted", [gather = assay::dense_gatherer{batch_->lengths}](
                                    bench::backend exec, const ragged_batch& batch, outputs& out,
                                    const auto& ranges) mutable {
            gather.into(exec, out.rows, batch.data, ranges, batch.keys);
        });
    }

private:
    template <class Work>
    void measure(const char* form, const char* contender, const Work& work) const {
        const std::string name = std::string{"gathering/"} + form + ", " + name_ + "/" + contender;
        bench::measure(name, batch_->data.size(), [work, batch = batch_, out = out_] {
            return [own = work, batch, out]() mutable {
                own(*batch, *out);
                return out.get();
            };
        });
    }

    template <class Work>
    void measure_assay(const char* form, const Work& work) const {
        for (const int threads : {1, 2}) {
            measure(form, threads == 1 ? "assay" : "assay_2_threads",
                    [own = work, threads](const ragged_batch& batch, outputs& out) mutable {
                        const auto ranges = assay::view(batch.ranges.data(),
                                                        {batch.examples, batch.lengths.size(), 2});
                        own(bench::on_threads(threads), batch, out, ranges);
                    });
        }
    }

    std::string name_;
    std::shared_ptr<ragged_batch> batch_;
    std::shared_ptr<outputs> out_;
};

const bool registered = [] {
    const workload small{"512 examples", {}};
    const workload many{"32768 examples", {.examples = 32768}};
    for (const workload& load :
         {small, many,
          workload{"long ranges", {.examples = 64, .features = 8, .shortest = 1000}}}) {
        load.measure_flat();
        load.measure_dense();
        load.measure_sorted();
    }
    // These outgrow the last level of the cache.
    const workload uncached{"16384 long ranges",
                            {.examples = 2048, .features = 8, .shortest = 1000}};
    uncached.measure_flat();
    uncached.measure_dense();
    small.measure_padded();
    many.measure_padded();
    workload{"random lengths", {.random_lengths = true}}.measure_flat();
    workload{"64-bit keys", {.key_bits = 64}}.measure_sorted();
    return true;
}();

}  // namespace
}  // namespace gathering_bench
