// Each MISUSE_ macro turns on one mistake, whose message CMakeLists.txt looks for. Without any,
// the file compiles.

#include <list>
#include <vector>

#include <assay/assay.hpp>

#pragma GCC diagnostic error "-Wdeprecated-declarations"

using namespace assay;

#ifdef MISUSE_missing_kernel
/// A backend with every kernel of the scalar one but the digest.
struct no_digest : scalar {};
template <>
inline constexpr bool detail::is_backend<no_digest> = true;
template <class T>
void compute_digest(const no_digest&, const detail::strided<T>&, std::uint64_t) = delete;
#endif

namespace {

struct opaque {};

[[maybe_unused]] const auto same = [](auto, int x) { return x; };

[[maybe_unused]] void misuse([[maybe_unused]] const std::vector<float>& floats,
                             [[maybe_unused]] const std::vector<double>& doubles) {
#if defined(MISUSE_element_type)
    assay::histogram<float>{1, 0, 1}.add(assay::scalar{}, doubles);
#elif defined(MISUSE_mixed_types)
    (void)assay::self_binning_histogram(assay::scalar{}, {.bins = 1}, floats, doubles);
#elif defined(MISUSE_irregular_self_binning)
    (void)assay::self_binning_histogram<assay::irregular>(assay::scalar{}, {.bins = 1}, floats);
#elif defined(MISUSE_not_a_tensor)
    (void)assay::summarize(assay::scalar{}, std::list<float>{});
#elif defined(MISUSE_missing_kernel)
    static_assert(assay::detail::complete_backend<no_digest>);
#elif defined(MISUSE_no_inverse)
    struct half_a_spacing {
        static double forward(double x) { return x; }
    };
    assay::histogram<float, half_a_spacing> h{1, 0, 1};
#elif defined(MISUSE_uniform_integers)
    (void)assay::uniform<std::int32_t>(assay::scalar{}, {2, 3});
#elif defined(MISUSE_fill_const)
    assay::fill_uniform(assay::scalar{}, floats);
#elif defined(MISUSE_unknown_name)
    assay::graph(input<"x">(), node<"y", "typo">(same));
#elif defined(MISUSE_duplicate_name)
    assay::graph(input<"x">(), node<"x">(same));
#elif defined(MISUSE_cycle)
    assay::graph(node<"after", "a">(same), node<"a", "b">(same), node<"b", "a">(same));
#elif defined(MISUSE_update_of_input)
    assay::graph(input<"x">(), assay::update<"x", "x">());
#elif defined(MISUSE_truncating_update)
    assay::graph(input<"x">(), assay::state<"s">(0), assay::update<"s", "x">())
        .run(assay::scalar{}, 0.5);
#elif defined(MISUSE_input_count)
    assay::graph(input<"x">()).run(assay::scalar{});
#elif defined(MISUSE_node_arguments)
    assay::graph(input<"x">(), node<"y", "x">([](int x) { return x; })).run(assay::scalar{}, 1);
#elif defined(MISUSE_hook_arguments)
    assay::monitored(assay::graph(input<"x">(), node<"y", "x">(same)),
                     assay::after([](const assay::step&, int) {}))
        .run(assay::scalar{}, 1);
#elif defined(MISUSE_unread_pointer)
    assay::probe{assay::scalar{}, assay::nan_guard{}}("y", floats.data());
#elif defined(MISUSE_unread_member)
    assay::recorder recorder;
    assay::probe{assay::scalar{}, assay::only({"y"}, recorder)}("y", 1, std::pair{1, opaque{}});
#else
    assay::probe{assay::scalar{}, assay::profiler{}, assay::after([](const auto&...) {})}("y",
                                                                                          opaque{});
#endif
}

}  // namespace
