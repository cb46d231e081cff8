#pragma once

// How a failure on one rank becomes a failure on all.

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

/// Thrown on every rank, with the same message.
class rank_error : public error {
public:
    rank_error(int rank, const std::string& cause)
        : error{detail::joined("rank ", rank, ": ", cause)}, rank_{rank} {}

    /// The lowest rank that failed.
    [[nodiscard]] int rank() const { return rank_; }

private:
    int rank_;
};

}  // namespace mpi

namespace detail {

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
    } catch (...) {  // NOLINT(*-empty-catch): the cause is set
    }
    if (const int failed = all.least(own ? all.size() : all.own()); !own || failed < all.size()) {
        throw mpi::rank_error{failed, all.from(failed, cause)};
    }
    if constexpr (!std::is_void_v<result>) {
        return std::move(*own);
    }
}

/// Every collective starts here, so ranks that make different calls find out instead of hanging.
/// `call` says what this rank was asked for; `work` runs first, since its errors say more.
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

/// Runs `work()`, which must not wait for other ranks, and returns its result. If it throws on any
/// rank, this throws `rank_error` on all.
template <std::invocable Work>
auto together(MPI_Comm comm, Work&& work) {
    const detail::ranks all{comm};
    detail::begin_call(all, "together");
    return detail::on_all(all, std::forward<Work>(work));
}

}  // namespace mpi
}  // namespace assay
