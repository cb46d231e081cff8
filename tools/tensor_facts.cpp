#include "tensor_facts.hpp"

#include <complex>
#include <cstdint>
#include <type_traits>

#include "histograms.hpp"

namespace program {
namespace {

/// The type of the real numbers in an element. The bools of a file are bytes that hold 0 or 1.
template <class T>
struct number_in : std::conditional<std::is_same_v<T, bool>, std::uint8_t, T> {};
template <class T>
struct number_in<std::complex<T>> : std::type_identity<T> {};

/// Calls `work` with the real numbers of `x` as they lie in memory. A file's tensor has no gaps.
template <class Work>
void with_reals(const assay::any_view& x, const Work& work) {
    x.visit([&]<class T>(const assay::tensor_view<const T>& typed) {
        using number = typename number_in<T>::type;
        const auto* const first =
            static_cast<const number*>(static_cast<const void*>(typed.data()));
        work(assay::view(first, {x.size() * sizeof(T) / sizeof(number)}));
    });
}

template <class T>
void set_quantiles(tensor_facts& facts, const assay::dispatch& exec,
                   const assay::tensor_view<const T>& x) {
    facts.quantiles.reserve(shown_quantiles.size());
    for (const T value : assay::quantiles(exec, x, shown_quantiles)) {
        const auto nearest = static_cast<double>(value);
        assay::json_writer json;
        if constexpr (std::is_integral_v<T>) {
            json.count(value);
        } else {
            json.real(nearest);
        }
        facts.quantiles.push_back({nearest, json.take()});
    }
}

template <class Histogram>
void set_chart(tensor_facts& facts, const Histogram& h) {
    facts.chart = h.to_string({.rows = h.bins()});
    assay::json_writer json;
    write_counts(json.open('{'), h);
    facts.chart_json = json.close('}').take();
}

/// Charts logarithmic bins over the range of the positive values alone. Zeros would otherwise
/// stretch the range down to log_start, and leave most rows empty.
template <class T>
void set_log_chart(tensor_facts& facts, const assay::dispatch& exec,
                   const assay::tensor_view<const T>& x, const chart_options& chart) {
    const auto range = assay::positive_range(exec, x, {.abs = chart.abs});
    if (!range) {
        facts.chart = chart.abs || facts.summary.min == 0
                          ? "no logarithmic bins: every finite value is zero"
                          : "no logarithmic bins: no value is positive; try --abs";
        return;
    }
    const auto [low, high] = *range;
    if (low == high) {
        facts.chart = chart.abs ? "no logarithmic bins: there is only one magnitude besides zero"
                                : "no logarithmic bins: there is only one positive value";
        return;
    }
    assay::histogram<T, assay::logarithmic> h{
        chart.bins, low, high, {.include_high = true, .abs = chart.abs}};
    set_chart(facts, h.add(exec, x));
    if (h.underflow() > (chart.abs ? 0 : facts.summary.neg_inf)) {
        facts.chart += chart.abs ? "\n  zeros count as underflow"
                                 : "\n  zeros and negative values count as underflow";
    }
}

}  // namespace

tensor_facts facts_of(const assay::dispatch& exec, const assay::any_view& x,
                      const chart_options* chart) {
    tensor_facts facts;
    with_reals(x, [&](const auto& reals) {
        facts.summary = assay::summarize(exec, reals);
        if (facts.summary.count > facts.summary.nan) {
            set_quantiles(facts, exec, reals);
        }
        if (chart == nullptr || facts.summary.finite() == 0) {
            return;
        }
        if (chart->log) {
            set_log_chart(facts, exec, reals, *chart);
        } else {
            set_chart(facts, assay::self_binning_histogram(
                                 exec, {.bins = chart->bins, .abs = chart->abs}, reals));
        }
    });
    if (facts.summary.finite() < facts.summary.count) {
        facts.first_nonfinite = assay::first_nonfinite(exec, x);
    }
    return facts;
}

assay::recorded_step report_step(const assay::dispatch& exec, const std::string& name,
                                 const assay::any_view& x) {
    assay::reporter reporter;
    reporter.after(exec, {name}, x);
    assay::recorded_step step = reporter.trace().steps.front();
    step.output.type = x.type();  // which a monitor does not see if the elements were widened
    if (step.details) {
        step.details->seconds.reset();
    }
    return step;
}

}  // namespace program
