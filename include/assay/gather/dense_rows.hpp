#pragma once

// The result of a dense gather.

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <assay/core/backend.hpp>
#include <assay/gather/result_rank.hpp>

namespace assay {
namespace detail {

/// A list of xarrays. It converts to a list of xtensors, as one xarray converts to an xtensor.
template <class T>
struct xarray_list : std::vector<xt::xarray<T>> {
    /// Throws `error` if the tensors have another rank.
    template <std::size_t rank>
    operator std::vector<xt::xtensor<T, rank>>() && {
        std::vector<xt::xtensor<T, rank>> fixed;
        fixed.reserve(this->size());
        for (xt::xarray<T>& each : *this) {
            fixed.push_back(with_fixed_rank<rank>(std::move(each)));
        }
        return fixed;
    }

    template <std::size_t rank>
    operator std::vector<xt::xtensor<T, rank>>() const& {
        return xarray_list{*this};
    }
};

}  // namespace detail

/// The result of a dense gather: a std::vector that has, for each feature, a tensor of the shape
/// (examples, length, D...). `data_rank` is as for `gathered`, and a result with `any_rank`
/// converts in the same way.
template <detail::viewable T, backend Backend, std::size_t data_rank = 1>
using dense_rows =
    std::conditional_t<data_rank == any_rank && detail::host_backend<Backend>,
                       detail::xarray_list<T>,
                       std::vector<result_tensor<T, Backend, detail::rank_plus(data_rank, 1)>>>;

}  // namespace assay
