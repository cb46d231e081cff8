#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>
#include <vector>

#include <assay/backend/simd.hpp>
#include <assay/core/view.hpp>
#include <assay/histogram/self_binning.hpp>
#include <assay/monitor/reporter.hpp>
#include <assay/summary/first_nonfinite.hpp>
#include <assay/summary/summarize.hpp>

#include "report.hpp"

namespace inspect {

template <class T>
assay::tensor_view<const T> view_of(const tensor& x) {
    // NOLINTNEXTLINE(*-reinterpret-cast): the bytes are elements, aligned as new aligns anything
    const auto* const data = reinterpret_cast<const T*>(x.bytes.data());
    if (!x.fortran_order) {
        return assay::view(data, x.shape);
    }
    const std::vector<std::size_t> reversed(x.shape.rbegin(), x.shape.rend());
    const assay::extents strides = assay::view(data, reversed).strides();
    return assay::view(data, x.shape,
                       std::vector<std::int64_t>(std::make_reverse_iterator(strides.end()),
                                                 std::make_reverse_iterator(strides.begin())));
}

/// Charts logarithmic bins over the range of the positive values alone. Zeros would otherwise
/// stretch the range down to log_start, and leave most rows empty.
template <class T>
std::string log_chart(assay::simd exec, const assay::tensor_view<const T>& x,
                      const assay::summary& summary, const settings& chosen) {
    const double most = chosen.abs ? std::max(-summary.min, summary.max) : summary.max;
    if (most <= 0) {
        return chosen.abs || summary.min == 0
                   ? "no logarithmic bins: every finite value is zero"
                   : "no logarithmic bins: no value is positive; try --abs";
    }
    double least = most;
    std::for_each(x.data(), x.data() + x.size(), [&](T element) {
        const auto value = static_cast<double>(element);
        const double binned = chosen.abs ? std::abs(value) : value;
        least = binned > 0 ? std::min(least, binned) : least;
    });
    double high = most;
    if (std::is_integral_v<T> && most >= 0x1p53) {  // these were rounded on conversion to double
        least = std::nextafter(least, 0.0);
        high = std::nextafter(most, 2 * most);
    }
    if (least == high) {
        return chosen.abs ? "no logarithmic bins: there is only one magnitude besides zero"
                          : "no logarithmic bins: there is only one positive value";
    }
    assay::histogram<T, assay::logarithmic> h{
        chosen.bins, least, high, {.include_high = true, .abs = chosen.abs}};
    std::string text = h.add(exec, x).to_string({.rows = chosen.bins});
    if (h.underflow() > (chosen.abs ? 0 : summary.neg_inf)) {
        text += chosen.abs ? "\n  zeros count as underflow"
                           : "\n  zeros and negative values count as underflow";
    }
    return text;
}

/// Summarises a tensor. If there is a `page`, it also adds the tensor to that as a step.
template <class T>
assay::summary summarize_onto(assay::trace* page, assay::simd exec,
                              const assay::tensor_view<const T>& x) {
    if (page == nullptr) {
        return assay::summarize(exec, x);
    }
    assay::reporter reporter;
    reporter.after(exec, {}, x);
    page->steps.push_back(reporter.trace().steps.front());
    return page->steps.back().output.summary;
}

template <class T>
std::string typed_report(const tensor& stored, const settings& chosen) {
    const assay::simd exec{.threads = chosen.threads};
    const auto x = view_of<T>(stored);
    const assay::summary summary = summarize_onto(chosen.page, exec, x);
    std::string text = summary.to_string() + '\n';
    if (const auto position = assay::first_nonfinite(exec, x)) {
        text +=
            assay::detail::joined("first NaN or infinity at ",
                                  assay::detail::coordinates_text(*position, stored.shape), "\n");
    }
    if (summary.finite() > 0 && chosen.log) {
        text += log_chart(exec, x, summary, chosen) + '\n';
    } else if (summary.finite() > 0) {
        const auto h =
            assay::self_binning_histogram(exec, {.bins = chosen.bins, .abs = chosen.abs}, x);
        text += h.to_string({.rows = chosen.bins}) + '\n';
    }
    return text;
}

}  // namespace inspect
