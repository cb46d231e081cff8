#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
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

inline void require_check(const field& object, std::uint64_t check, const char* name = "check") {
    if (object[name].bits() != check) {
        fail("its fields do not match its \"", name, "\", so it was changed after it was written");
    }
}

inline std::uint64_t check_of(const std::vector<std::string>& texts) {
    content_check check;
    for (const std::string& text : texts) {
        check.add_list(text);
    }
    return check.value();
}

inline std::uint64_t check_of(const std::vector<std::uint64_t>& words) {
    return digest(scalar{}, words);
}

/// `read` of each item of an optional list. The list has a check of its own, so that older releases
/// can ignore both. Either field without the other is damage.
template <class Item>
std::vector<Item> checked_list(const field& object, const char* name, const char* check_name,
                               Item (field::*read)() const) {
    if (!object.has(name) && !object.has(check_name)) {
        return {};
    }
    std::vector<Item> items = object[name].each(read);
    require_check(object, check_of(items), check_name);
    return items;
}

}  // namespace assay::detail
