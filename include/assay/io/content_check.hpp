#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <assay/backend/scalar.hpp>
#include <assay/io/json_fields.hpp>
#include <assay/summary/digest.hpp>

namespace assay::detail {

/// A digest of what some JSON means, so that damage which leaves it valid still shows.
class content_check {
public:
    void add(std::initializer_list<std::uint64_t> words) { words_.insert(words_.end(), words); }

    /// Text too.
    void add_list(const numeric_tensor auto& numbers) {
        add({numbers.size(), digest(scalar{}, numbers)});
    }

    /// With +0 for -0, which some tools do not write back.
    void add_reals(std::vector<double> reals) {
        for (double& real : reals) {
            real = step_float(real, 0);
        }
        add_list(reals);
    }

    [[nodiscard]] std::uint64_t value() const { return digest(scalar{}, words_); }

private:
    std::vector<std::uint64_t> words_;
};

inline void require_check(const field& object, std::uint64_t check) {
    if (object["check"].bits() != check) {
        fail("its fields do not match its \"check\", so it was changed after it was written");
    }
}

}  // namespace assay::detail
