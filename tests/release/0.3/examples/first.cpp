// NOLINTBEGIN(*-exception-escape): short enough for the README
// [first]
#include <iostream>

#include <assay/assay.hpp>
#include <assay/backend/dispatch.hpp>

int main() {
    const assay::dispatch exec{};  // the widest vectors that this processor has
    const auto x = assay::uniform<float>(exec, {1000, 784}, {.low = -5, .high = 10, .seed = 10});
    std::cout << exec.name() << '\n' << assay::self_binning_histogram(exec, {.bins = 5}, x) << '\n';

    assay::probe probe{exec, assay::nan_guard{}};
    probe("x", x);  // throws at the first NaN or infinity, and says where
}
// [end]
// NOLINTEND(*-exception-escape)
