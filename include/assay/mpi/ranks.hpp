#pragma once

// Wraps a communicator. All of assay's calls to MPI are in this file.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

// Leaves out Open MPI's old C++ bindings, which cause warnings and need another library at link
// time.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <assay/core/error.hpp>

namespace assay::detail {

/// An MPI communicator. `least`, `sum`, `from` and `visit_all` are collective, so every rank must
/// call them in the same order.
class ranks {
public:
    /// Throws `error` if MPI is not running, or if `comm` is null or an inter-communicator.
    explicit ranks(MPI_Comm comm) : comm_{comm} {
        int started = 0;
        int ended = 0;
        check(MPI_Initialized(&started));
        check(MPI_Finalized(&ended));
        if (started == 0 || ended != 0) {
            fail("mpi: this call must come between MPI_Init and MPI_Finalize");
        }
        if (comm == MPI_COMM_NULL) {
            fail("mpi: the communicator is MPI_COMM_NULL");
        }
        int joins_two_groups = 0;
        check(MPI_Comm_test_inter(comm, &joins_two_groups));
        if (joins_two_groups != 0) {
            fail("mpi: the communicator is an inter-communicator");
        }
        check(MPI_Comm_rank(comm, &own_));
        check(MPI_Comm_size(comm, &size_));
    }

    /// Returns the rank of this process.
    [[nodiscard]] int own() const { return own_; }
    [[nodiscard]] int size() const { return size_; }

    /// Returns the least `value` of any rank.
    [[nodiscard]] int least(int value) const {
        check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, comm_));
        return value;
    }

    /// Replaces each value with its sum over all ranks, modulo 2^64.
    void sum(std::span<std::uint64_t> values) const {
        for_each_piece(values, [&](std::uint64_t* first, int count) {
            check(MPI_Allreduce(MPI_IN_PLACE, first, count, MPI_UINT64_T, MPI_SUM, comm_));
        });
    }

    /// Broadcasts a string or a vector: every rank gets the `values` that rank `root` passed.
    template <class Sequence>
    [[nodiscard]] Sequence from(int root, Sequence values) const {
        std::uint64_t size = values.size();
        check(MPI_Bcast(&size, 1, MPI_UINT64_T, root, comm_));
        values.resize(size);
        for_each_piece(std::as_writable_bytes(std::span{values}), [&](std::byte* first, int count) {
            check(MPI_Bcast(first, count, MPI_BYTE, root, comm_));
        });
        return values;
    }

    /// Calls `visit(index, rank, value)` for every value of every rank. The calls for one index
    /// come in rank order. All ranks must pass the same number of values, which are gathered about
    /// 4 MiB at a time to limit the memory needed.
    template <class T, class Visit>
    void visit_all(std::span<const T> values, const Visit& visit) const {
        static_assert(std::is_trivially_copyable_v<T>);
        const auto count = static_cast<std::size_t>(size_);
        const std::size_t most = (std::size_t{1} << 22) / sizeof(T) / count + 1;
        std::vector<T> all(std::min(most, values.size()) * count);
        for (std::size_t done = 0; done < values.size(); done += most) {
            const std::size_t size = std::min(most, values.size() - done);
            const auto bytes = static_cast<int>(size * sizeof(T));
            check(
                MPI_Allgather(&values[done], bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, comm_));
            for (std::size_t i = 0; i < size * count; ++i) {
                visit(done + i % size, static_cast<int>(i / size), all[i]);
            }
        }
    }

private:
    /// Throws `error` if an MPI call failed. MPI returns a failure only under MPI_ERRORS_RETURN; by
    /// default it ends the job instead.
    static void check(int status) {
        if (status != MPI_SUCCESS) {
            std::array<char, MPI_MAX_ERROR_STRING> text{};
            int length = 0;
            MPI_Error_string(status, text.data(), &length);
            fail("mpi: ", text.data());
        }
    }

    /// Calls `send(pointer, count)` for consecutive pieces of `values`, since MPI's counts must fit
    /// in an int.
    template <class T, class Send>
    static void for_each_piece(std::span<T> values, const Send& send) {
        constexpr std::size_t most = std::size_t{1} << 24;
        for (std::size_t done = 0; done < values.size(); done += most) {
            send(&values[done], static_cast<int>(std::min(most, values.size() - done)));
        }
    }

    MPI_Comm comm_;
    int own_ = 0;
    int size_ = 1;
};

}  // namespace assay::detail
