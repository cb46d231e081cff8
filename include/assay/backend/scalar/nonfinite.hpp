#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/numbers.hpp>
#include <assay/core/runs.hpp>

namespace assay::detail {

template <real_element T>
std::optional<std::uint64_t> find_nonfinite(scalar /*exec*/, const strided<T>& x) {
    run_reader<T> reader{x, {0, x.size()}, x.size()};
    for (auto run = reader.next(); !run.empty(); run = reader.next()) {
        const auto found = std::find_if_not(run.begin(), run.end(), is_finite<T>);
        if (found != run.end()) {
            return reader.position() + static_cast<std::uint64_t>(found - run.begin());
        }
    }
    return std::nullopt;
}

}  // namespace assay::detail
