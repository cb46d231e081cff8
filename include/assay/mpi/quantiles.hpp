#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include <assay/mpi/together.hpp>
#include <assay/summary/quantiles.hpp>

namespace assay {
namespace detail {

/// Throws `rank_error` on every rank if any rank's `q` differs from rank 0's, which is as long.
inline void check_same_quantiles(const ranks& all, const std::vector<double>& q) {
    const std::vector<double> first = all.from(0, q);
    on_all(all, [&] {
        for (std::size_t i = 0; i < q.size(); ++i) {
            if (in_standard_mode([&] { return q[i] != first[i]; })) {
                fail("quantiles: q[", i, "] is ", q[i], ", but rank 0 has ", first[i]);
            }
        }
    });
}

/// Returns `work(sum)`, where `sum` is a `shard_sum` that all ranks call alike. If `work` throws on
/// any rank, every rank throws `rank_error`. That rank calls `on_all` in place of its next sum, and
/// so meets the call of `on_all` that the others make before each sum, and at the end.
template <class Work>
auto with_shard_sum(const ranks& all, const Work& work) {
    const auto meet = [&] { on_all(all, [] {}); };
    try {
        auto result = work([&](std::span<std::uint64_t> counts) {
            meet();
            all.sum(counts);
        });
        meet();
        return result;
    } catch (const mpi::rank_error&) {
        throw;
    } catch (...) {
        on_all(all, [] { throw; });
        throw;
    }
}

}  // namespace detail

namespace mpi {

/// Returns, on every rank, the `assay::quantiles` of all the ranks' shards together. Every rank of
/// `comm` must call it, and a shard may be empty. Only counts pass between the ranks.
///
/// Throws `rank_error` on all ranks if one fails, if they differ in element type, `q` or options,
/// or if no rank has a value that is not NaN.
template <backend Backend, numeric_tensor X>
[[nodiscard]] std::vector<element_t<X>> quantiles(const Backend& exec, MPI_Comm comm,
                                                  const X& shard, std::span<const double> q,
                                                  const quantile_options& options = {}) {
    detail::check_side<Backend, X>();
    const detail::ranks all{comm};
    std::vector<double> own;
    const auto input = detail::begin_call(
        all,
        detail::joined(detail::counted(q.size(), "quantile"), " of ",
                       detail::type_name<element_t<X>>(), options.abs ? " with abs" : ""),
        [&] {
            detail::in_standard_mode([&] { detail::check_quantiles(q); });
            own.assign(q.begin(), q.end());
            return detail::stored_input<detail::stored_t<X>>{shard};
        });
    detail::check_same_quantiles(all, own);
    return detail::with_shard_sum(all, [&](const detail::shard_sum& sum) {
        return detail::quantiles_of(exec, input.memory, q, options.abs, sum);
    });
}

/// Does the same for a list in braces, such as `{0.5, 0.999}`.
template <backend Backend, numeric_tensor X>
[[nodiscard]] std::vector<element_t<X>> quantiles(const Backend& exec, MPI_Comm comm,
                                                  const X& shard, std::initializer_list<double> q,
                                                  const quantile_options& options = {}) {
    return mpi::quantiles(exec, comm, shard, std::span<const double>{q.begin(), q.size()}, options);
}

}  // namespace mpi
}  // namespace assay
