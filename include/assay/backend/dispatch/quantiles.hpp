#pragma once

// How the dispatch backend passes exact quantiles to its table. backend/kernels.hpp has the
// contract.

#include <assay/backend/dispatch/tag.hpp>

namespace assay::detail {

template <class Bits>
void count_ordinals(dispatch exec, const strided<Bits>& x,
                    const ordinal_pass<ordinal_t<Bits>>& pass) {
    call_kernel(exec, &quantile_kernels<Bits>::count_ordinals, x, pass);
}

}  // namespace assay::detail
