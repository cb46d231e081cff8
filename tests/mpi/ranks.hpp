#pragma once

// What the MPI tests share. They use only CHECK: a rank that left a test early would leave the
// others waiting.

#include <assay/mpi.hpp>

#include "../conformance/tested.hpp"

namespace support {

inline MPI_Comm world() { return MPI_COMM_WORLD; }

inline int rank() { return assay::detail::ranks{world()}.own(); }
inline int ranks() { return assay::detail::ranks{world()}.size(); }
inline bool is_last() { return rank() == ranks() - 1; }

struct shard {
    std::int64_t first;
    std::int64_t size;
};

/// This rank's rows under several splits: uneven, and with each rank in turn left empty.
inline std::vector<shard> shards(std::int64_t rows) {
    std::vector<shard> all;
    for (int empty = -1; empty < (ranks() > 1 ? ranks() : 0); ++empty) {
        const auto weight_before = [&](int end) {
            std::int64_t sum = 0;
            for (int i = 0; i < end; ++i) {
                sum += i == empty ? 0 : 1 + 5 * i;
            }
            return sum;
        };
        const std::int64_t first = rows * weight_before(rank()) / weight_before(ranks());
        all.push_back({first, rows * weight_before(rank() + 1) / weight_before(ranks()) - first});
    }
    return all;
}

/// `work` must fail on every rank, blaming the last.
template <class Work>
void check_fails_on_all(const std::string& text, const Work& work) {
    const auto thrown = error_of<assay::mpi::rank_error>(work);
    CHECK(thrown.rank() == ranks() - 1);
    CHECK_HOLDS(thrown.what(), text);
}

}  // namespace support
