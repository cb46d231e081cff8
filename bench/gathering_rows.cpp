// Pads sequences of embeddings that lie end to end. Times are per value of the output.

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "backend.hpp"
#include "measure.hpp"

namespace gathering_rows_bench {
namespace {

constexpr std::size_t sequences = 256;
constexpr std::size_t width = 64;

/// The lengths are each of 1 to `width` equally often. python_peers.py has the same.
struct padded_batch {
    std::size_t row;
    xt::xtensor<int, 3> ranges;
    xt::xtensor<float, 2> data;
    xt::xtensor<float, 4> values;
    xt::xtensor<int, 2> lengths;

    explicit padded_batch(std::size_t floats)
        : row{floats},
          ranges{assay::ranges_from_lengths(bench::one_thread,
                                            1 + xt::arange<int>(sequences) * 37 % int{width})},
          data{xt::ones<float>({assay::gathered_size(bench::one_thread, ranges), row})},
          values{xt::zeros<float>({sequences, std::size_t{1}, width, row})},
          lengths{xt::zeros<int>({sequences, std::size_t{1}})} {}
};

void measure_rows(std::size_t row) {
    const std::string name = "gathering/padded, rows of " + std::to_string(row) + "/";
    const std::size_t size = sequences * width * row;
    const auto measure = [&](const char* contender, auto work) {
        bench::measure(name + contender, size, [row, work] {
            return [batch = padded_batch{row}, work]() mutable { return work(batch); };
        });
    };
    measure("assay", [](padded_batch& batch) {
        assay::gather_padded_into(bench::one_thread, batch.values, batch.lengths, batch.data,
                                  batch.ranges, {.width = width});
        return batch.values.data();
    });
    // This one allocates its result, as the Python peers do.
    measure("assay_new", [](const padded_batch& batch) {
        return assay::gather_padded(bench::one_thread, batch.data, batch.ranges, {.width = width});
    });
    measure("loop", [](padded_batch& batch) {
        for (std::size_t i = 0; i < sequences; ++i) {
            float* const to = &batch.values(i, 0, 0, 0);
            const std::size_t kept = static_cast<std::size_t>(batch.ranges(i, 0, 1)) * batch.row;
            std::memcpy(to, &batch.data(batch.ranges(i, 0, 0), 0), kept * sizeof(float));
            std::memset(to + kept, 0, (width * batch.row - kept) * sizeof(float));
        }
        return batch.values.data();
    });
    bench::measure(name + "one_memcpy", size, [size] {
        return [from = std::vector<float>(size, 1), to = std::vector<float>(size)]() mutable {
            return std::memcpy(to.data(), from.data(), from.size() * sizeof(float));
        };
    });
}

const bool registered = [] {
    for (const std::size_t row : {16U, 64U, 256U}) {
        measure_rows(row);
    }
    return true;
}();

}  // namespace
}  // namespace gathering_rows_bench
