#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <assay/rules/histogram/bin_plan.hpp>
#include <assay/rules/histogram/cells.hpp>
#include <assay/rules/histogram/even_bins.hpp>
#include <assay/rules/histogram/even_log_bins.hpp>

namespace assay::detail {

/// Refers to any plan of a histogram whose keys have the type `Key`. The plan must outlive it. Its
/// type does not depend on the spacing, so kernels that were compiled in advance can take the plan
/// of a spacing that a user wrote.
template <class Key>
class any_plan {
public:
    explicit any_plan(const even_bins& bins) : even_{&bins} {}
    explicit any_plan(const even_log_bins& bins) : even_log_{&bins} {}
    explicit any_plan(const cell_rule<linear>& cells) : linear_cells_{&cells} {}
    explicit any_plan(const cell_rule<logarithmic>& cells) : log_cells_{&cells} {}

    template <class Number, class Spacing>
    explicit any_plan(const bin_plan<Number, Spacing>& plan)
        : rule_{&plan.rule}, cuts_{&plan.cuts} {
        plan.method.visit([this](const auto& method) { this->set(method); });
    }

    /// Returns the number of bins. It must refer to a `bin_plan`.
    [[nodiscard]] std::size_t bins() const { return rule_->bins(); }

    /// Calls `whole(plan)` for `even_bins`, `even_log_bins` or a `cell_rule`, and
    /// `parts(rule, method, cuts)` for a `bin_plan`.
    template <class Whole, class Parts>
    void visit(const Whole& whole, const Parts& parts) const {
        if (even_ != nullptr) {
            whole(*even_);
        } else if (even_log_ != nullptr) {
            whole(*even_log_);
        } else if (linear_cells_ != nullptr) {
            whole(*linear_cells_);
        } else if (log_cells_ != nullptr) {
            whole(*log_cells_);
        } else if (kind_ == kind::estimate) {
            parts(*rule_, *static_cast<const linear_estimate*>(method_), *cuts_);
        } else if (kind_ == kind::log) {
            parts(*rule_, *static_cast<const log_estimate*>(method_), *cuts_);
        } else if (kind_ == kind::fine_log) {
            parts(*rule_, *static_cast<const fine_log_estimate*>(method_), *cuts_);
        } else if (kind_ == kind::search) {
            parts(*rule_, *static_cast<const search_table*>(method_), *cuts_);
        } else if constexpr (!std::same_as<Key, double>) {
            parts(*rule_, *static_cast<const exact_formula*>(method_), *cuts_);
        }
    }

private:
    enum class kind : std::uint8_t { formula, estimate, log, fine_log, search };

    void set(const exact_formula& method) { set(kind::formula, &method); }
    void set(const linear_estimate& method) { set(kind::estimate, &method); }
    void set(const log_estimate& method) { set(kind::log, &method); }
    void set(const fine_log_estimate& method) { set(kind::fine_log, &method); }
    void set(const search_table& method) { set(kind::search, &method); }

    void set(kind which, const void* method) {
        kind_ = which;
        method_ = method;
    }

    const even_bins* even_ = nullptr;
    const even_log_bins* even_log_ = nullptr;
    const cell_rule<linear>* linear_cells_ = nullptr;
    const cell_rule<logarithmic>* log_cells_ = nullptr;
    const bin_rule* rule_ = nullptr;
    const cut_list<Key>* cuts_ = nullptr;
    const void* method_ = nullptr;
    kind kind_ = kind::search;
};

}  // namespace assay::detail
