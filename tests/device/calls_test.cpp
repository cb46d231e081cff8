// What the device backend asks of the runtime, which Thrust's host system counts.

#include "../conformance/tested.hpp"

namespace calls_test {

using namespace support;

namespace {

constexpr assay::device gpu{};

/// The waits, copies, launches and allocations of `work`.
template <class Work>
counts calls_of(const Work& work) {
    const assay::detail::runtime_calls& calls = assay::detail::calls_so_far = {};
    static_cast<void>(work());
    return {calls.waits, calls.copies, calls.launches, calls.allocations};
}

}  // namespace

TEST_CASE("a reduction takes one wait, and a fill none") {
    auto x = assay::uniform<float>(gpu, {100'000});
    CHECK(calls_of([&] { return assay::summarize(gpu, x); }) == counts{1, 1, 2, 1});
    CHECK(calls_of([&] { return assay::compare(gpu, x, x); }) == counts{1, 1, 2, 1});
    CHECK(calls_of([&] {
              return assay::digest(gpu, assay::device_view(x.data(), {9, 9}, {1, 9}));
          }) == counts{1, 1, 1, 1});
    CHECK(calls_of([&] { assay::fill_uniform(gpu, x); }) == counts{0, 0, 1, 0});
}

TEST_CASE("deferred monitors only launch, and a whole run costs each one wait") {
    const auto x = assay::uniform<float>(gpu, {20'000});
    assay::deferred_guard guard;
    assay::deferred_recorder recorder;
    assay::probe probe{gpu, guard, recorder};
    const auto run = [&] {
        probe("large", x);
        for (int step = 0; step < 1100; ++step) {
            probe("small", assay::device_view(x.data() + step, {7}));
        }
        probe("transposed", assay::device_view(x.data(), {2, 3, 4, 5}, {1, 2, 6, 24}));
    };
    CHECK(calls_of(run)[0] == 0);  // the queues grow here
    CHECK(calls_of([&] { guard.check(); }) == counts{1, 1, 0, 0});
    CHECK(calls_of([&] { return recorder.trace().size(); }) == counts{1, 1, 0, 0});
    CHECK(recorder.trace().steps.at(5).output.digest ==
          assay::digest(gpu, assay::device_view(x.data() + 4, {7})));
    CHECK(calls_of(run) == counts{0, 0, 2UL * (2 + 1100 + 2), 0});
    guard.check();
    CHECK(calls_of([&] { guard.check(); }) == counts{0, 0, 0, 0});
}

TEST_CASE("a tensor on another GPU is refused, and is freed on its own") {
    assay::detail::calls_so_far = {};
    std::optional x = assay::uniform<float>(gpu, {4, 4});
    const auto ranges = assay::to_device(xt::xarray<int>{{{0, 2}}});
    const assay::detail::gpu_scope other{1};
    const auto row = assay::device_view(x->data() + 4, {4});
    CHECK_REFUSED("is on GPU 0, but the current GPU is 1", assay::summarize(gpu, row));
    CHECK_REFUSED("is on GPU 0", assay::fill_uniform(gpu, *x));
    CHECK_REFUSED("is on GPU 0", assay::histogram<float>{2, 0, 1}.add(gpu, row));
    CHECK_REFUSED("is on GPU 0", assay::gather_ranges(gpu, row, assay::to_device(ranges)));
    CHECK(assay::digest(gpu, assay::to_device(*x)) == assay::digest(reference, assay::to_host(*x)));
    x.reset();
    CHECK(assay::detail::calls_so_far.frees_on_another_gpu == 0);
}

}  // namespace calls_test
