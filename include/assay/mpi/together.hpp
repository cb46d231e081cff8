#pragma once

// Turns an exception on one rank into an exception on all, so that no rank is left waiting for one
// that failed.

#include <concepts>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <assay/core/error.hpp>
#include <assay/mpi/ranks.hpp>

namespace assay {
namespace mpi {

/// Reports that a collective call failed on some rank, or that the ranks made different calls. It
/// is thrown on every rank with the same message, and the communicator can be used again
/// afterwards.
class rank_error : public error {
public:
    /// Makes an error whose message names the `rank` and gives the `cause`.
    rank_error(int rank, const std::string& cause)
        : error{detail::joined("rank ", rank, ": ", cause)}, rank_{rank} {}

    /// Returns the lowest rank that failed.
    [[nodiscard]] int rank() const { return rank_; }

private:
    int rank_;
};

}  // namespace mpi

namespace detail {

/// Runs `work()` and returns its result. If it throws on any rank, every rank throws `rank_error`
/// with the message of the lowest rank that failed. Every rank must call this.
template <class Work>
auto on_all(const ranks& all, Work&& work) {
    using result = std::remove_cvref_t<std::invoke_result_t<Work&>>;
    std::optional<std::conditional_t<std::is_void_v<result>, bool, result>> own;
    std::string cause = "an exception that is no std::exception";
    try {
        if constexpr (std::is_void_v<result>) {
            std::invoke(work);
            own = true;
        } else {
            own.emplace(std::invoke(work));
        }
    } catch (const std::exception& thrown) {
        cause = thrown.what();
    } catch (...) {  // NOLINT(*-empty-catch): `cause` already describes this case
    }
    if (const int failed = all.least(own ? all.size() : all.own()); !own || failed < all.size()) {
        throw mpi::rank_error{failed, all.from(failed, cause)};
    }
    if constexpr (!std::is_void_v<result>) {
        return std::move(*own);
    }
}

/// Starts a collective operation, so that ranks that make different calls throw instead of hanging.
/// `call` describes this rank's call, and must equal rank 0's. Returns the result of `work()`,
/// which runs before that comparison because its errors are more specific.
template <class Work>
auto begin_call(const ranks& all, const std::string& call, const Work& work) {
    const std::string first = all.from(0, call);
    return on_all(all, [&] {
        auto result = work();
        if (call != first) {
            fail("it called ", call, ", but rank 0 called ", first);
        }
        return result;
    });
}

inline void begin_call(const ranks& all, const std::string& call) {
    begin_call(all, call, [] { return true; });
}

}  // namespace detail

namespace mpi {

/// Runs `work()` on this rank and returns its result. If it throws on any rank, this throws
/// `rank_error` on all. Every rank of `comm` must call it, and `work` must not wait for other
/// ranks.
template <std::invocable Work>
auto together(MPI_Comm comm, Work&& work) {
    const detail::ranks all{comm};
    detail::begin_call(all, "together");
    return detail::on_all(all, std::forward<Work>(work));
}

}  // namespace mpi
}  // namespace assay
