// Each MISUSE_ macro turns on one mistake, whose message CMakeLists.txt looks for. Without any,
// the file compiles.

#include <list>
#include <vector>

#include <assay/assay.hpp>

void misuse([[maybe_unused]] const std::vector<float>& floats,
            [[maybe_unused]] const std::vector<double>& doubles) {
#if defined(MISUSE_element_type)
    assay::histogram<float>{1, 0, 1}.add(assay::scalar{}, doubles);
#elif defined(MISUSE_mixed_types)
    (void)assay::self_binning_histogram(assay::scalar{}, {.bins = 1}, floats, doubles);
#elif defined(MISUSE_irregular_self_binning)
    (void)assay::self_binning_histogram<assay::irregular>(assay::scalar{}, {.bins = 1}, floats);
#elif defined(MISUSE_not_a_tensor)
    (void)assay::summarize(assay::scalar{}, std::list<float>{});
#elif defined(MISUSE_no_inverse)
    struct half_a_spacing {
        static double forward(double x) { return x; }
    };
    assay::histogram<float, half_a_spacing> h{1, 0, 1};
#elif defined(MISUSE_uniform_integers)
    (void)assay::uniform<std::int32_t>(assay::scalar{}, {2, 3});
#elif defined(MISUSE_fill_const)
    assay::fill_uniform(assay::scalar{}, floats);
#endif
}
