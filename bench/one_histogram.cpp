// Only the time that this takes to compile is of interest.

#include <exception>
#include <vector>

#include <assay/assay.hpp>

int main() try {
    assay::histogram<float> h{10, 0, 1};
    return h.add(assay::simd{}, std::vector{0.5F}).total() == 1 ? 0 : 1;
} catch (const std::exception&) {
    return 1;
}
