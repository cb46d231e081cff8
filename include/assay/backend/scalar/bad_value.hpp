#pragma once

#include <concepts>
#include <cstddef>

#include <assay/backend/scalar/tag.hpp>
#include <assay/core/runs.hpp>
#include <assay/rules/bad_values.hpp>

namespace assay::detail {

template <real_element T>
bad_value find_bad_value(scalar /*exec*/, const strided<T>& x, const flaw_rule& rule) {
    run_reader<T> reader{x, {0, x.size()}, x.size()};
    for (auto run = reader.next(); !run.empty(); run = reader.next()) {
        for (std::size_t i = 0; i < run.size(); ++i) {
            if (const flaw kind = rule.flaw_of(run[i]); kind != flaw::none) {
                return {kind, reader.position() + i};
            }
        }
    }
    return {};
}

}  // namespace assay::detail
