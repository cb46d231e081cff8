#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include <assay/core/backend.hpp>
#include <assay/core/hooks.hpp>
#include <assay/core/step.hpp>
#include <assay/monitor/bad_values.hpp>

namespace assay {

class numeric_error : public step_error {
public:
    numeric_error(const std::string& message, owned_step where, std::uint64_t position)
        : step_error{message, std::move(where)}, position_{position} {}

    /// Of the first bad value: flat and row-major, within its own tensor.
    [[nodiscard]] std::uint64_t position() const { return position_; }

private:
    std::uint64_t position_;
};

struct guard_options {
    bool nan = true;
    /// Infinities of either sign.
    bool inf = true;
    /// A finite magnitude greater than this is bad too.
    double above = std::numeric_limits<double>::max();
    /// False lets -inf pass, as a mask of attention scores needs, while +inf is still bad.
    bool neg_inf = true;
};

/// Throws `numeric_error` at the first step whose output holds a bad floating-point value.
class nan_guard {
public:
    nan_guard() = default;

    explicit nan_guard(const guard_options& options)
        : rule_{options.nan, options.inf, options.inf && options.neg_inf, options.above} {
        if (detail::is_nan(options.above) || options.above < 0) {
            detail::fail("nan_guard: above is ", options.above, ", but must be at least 0");
        }
    }

    template <backend Backend, class Output, class... Inputs>
    void after(const Backend& exec, const step& at, const Output& output,
               const Inputs&... inputs) const {
        if (const auto found = detail::first_bad_value(exec, output, rule_)) [[unlikely]] {
            throw numeric_error{
                detail::report_bad_value("nan_guard", exec, rule_, at, *found, output, inputs...),
                {std::string{at.name}, at.index},
                found->position};
        }
    }

private:
    detail::bad_value_rule rule_;
};

template <>
inline constexpr bool detail::judges_values<nan_guard> = true;

}  // namespace assay
