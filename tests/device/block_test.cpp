// Runs the histogram and reduction kernels with a host thread for each GPU thread, so that
// ThreadSanitizer can find races in them.

#include <atomic>
#include <barrier>
#include <deque>
#include <thread>
#include <utility>

#include "../support/common.hpp"

using namespace support;

namespace {

using plan_type = assay::detail::bin_plan<float, assay::linear>;
using channel_counts = assay::detail::channel_counts<plan_type>;

struct block_state {
    block_state(std::uint32_t threads, std::size_t words)
        : all_threads{threads}, memory(words, 0xdeadbeef) {}

    std::barrier<> all_threads;
    /// The block's shared memory. It starts with junk, as on a GPU.
    std::vector<std::uint32_t> memory;
};

/// The `thread_block` that one host thread sees.
struct threaded_block {
    block_state& state;
    std::uint32_t number, blocks, thread_index, thread_count;

    [[nodiscard]] std::uint32_t index() const { return number; }
    [[nodiscard]] std::uint32_t count() const { return blocks; }
    [[nodiscard]] std::uint32_t thread() const { return thread_index; }
    [[nodiscard]] std::uint32_t threads() const { return thread_count; }
    [[nodiscard]] std::uint32_t* shared() const { return state.memory.data(); }
    void barrier() const { state.all_threads.arrive_and_wait(); }
    // These are relaxed, as CUDA's atomics are, so that only barriers order the threads.
    // NOLINTBEGIN(*-non-const-parameter)
    static void increment(std::uint32_t* count) {
        std::atomic_ref{*count}.fetch_add(1, std::memory_order_relaxed);
    }
    static void add(std::uint64_t* total, std::uint64_t more) {
        std::atomic_ref{*total}.fetch_add(more, std::memory_order_relaxed);
    }
    // NOLINTEND(*-non-const-parameter)
};

template <class Kernel>
void run_blocks(const Kernel& kernel, std::uint32_t blocks, std::uint32_t thread_count) {
    std::deque<block_state> states;
    std::vector<std::jthread> threads;
    for (std::uint32_t number = 0; number < blocks; ++number) {
        block_state& state = states.emplace_back(thread_count, kernel.shared_words());
        for (std::uint32_t thread_index = 0; thread_index < thread_count; ++thread_index) {
            threads.emplace_back(kernel,
                                 threaded_block{state, number, blocks, thread_index, thread_count});
        }
    }
}

}  // namespace

TEST_CASE("the histogram kernel counts correctly, with no race, for any launch size") {
    engine random{1};
    auto values = values_between<float>(random, 5003, -1.2, 1.2);
    std::fill_n(values.begin() + 100, 2000, 0);
    values[7] = quiet_nan<float>;
    const auto memory = assay::to_device(values);
    const auto x =
        assay::detail::memory_of(assay::device_view(memory.data() + 1, {values.size() - 1}));

    for (const int bins : {5, 2048, 12285, 12286}) {  // eight copies, four, one, and none
        const assay::histogram<float> expected =
            assay::histogram<float>{bins, -1, 1}.add(assay::scalar{}, std::span{values}.subspan(1));
        const plan_type plan{{to_vector(expected.edges())}};
        for (const auto& size : {std::pair{1U, 1U}, {1U, 33U}, {3U, 8U}, {7U, 5U}}) {
            INFO(bins, " bins on ", size.first, " blocks of ", size.second);
            const auto launch = [&](const auto& kernel, auto, auto) {
                run_blocks(kernel, size.first, size.second);
            };
            counts slots(plan.rule.slot_count());
            count_with(assay::device{}, x, channel_counts{&plan, slots}, launch);
            CHECK(slots == slots_of(expected));
        }
    }
}

TEST_CASE("the channel kernel counts correctly, with no race, for one or many channels per block") {
    engine random{2};
    const auto values = values_between<float>(random, std::size_t{11} * 4200, -1.2, 1.2);
    const auto memory = assay::to_device(values);
    for (const int bins : {5, 2048, 12286}) {
        const assay::histogram<float> like{bins, -1, 1};
        const plan_type plan{{to_vector(like.edges())}};
        for (const auto& shape : {std::pair{assay::extents{4200, 11}, 1}, {{3, 900}, 0}}) {
            const assay::detail::channel_input<assay::detail::on_device<float>> x{
                "", assay::device_view(memory.data(), shape.first), shape.second};
            const auto expected = histogram_per_channel(
                assay::scalar{}, like, assay::view(values.data(), shape.first), shape.second);
            for (const std::uint32_t thread_count : {2U, 32U}) {
                std::vector<counts> slots(x->count, counts(plan.rule.slot_count()));
                std::vector<channel_counts> targets(x->count);
                std::ranges::transform(slots, targets.begin(),
                                       [&](counts& own) { return channel_counts{&plan, own}; });
                count_with(assay::device{}, *x, std::span<const channel_counts>{targets},
                           [&](const auto& kernel, std::uint64_t blocks, auto) {
                               run_blocks(kernel, static_cast<std::uint32_t>(blocks), thread_count);
                           });
                CHECK(
                    std::ranges::equal(slots, expected, {}, {}, slots_of<assay::histogram<float>>));
            }
        }
    }
}

TEST_CASE("each channel reads its own cuts and search table") {
    using irregular_plan = assay::detail::bin_plan<float, assay::irregular>;
    constexpr std::size_t length = 500;
    engine random{3};
    const auto values = values_between<float>(random, 3 * length, -1.2, 1.2);
    const auto memory = assay::to_device(values);
    const assay::detail::channel_input<assay::detail::on_device<float>> x{
        "", assay::device_view(memory.data(), {3, length}), 0};

    std::deque<irregular_plan> plans;
    std::deque<counts> slots;
    std::vector<assay::detail::channel_counts<irregular_plan>> targets;
    for (const std::size_t edge_count : {4U, 90U, 20U}) {
        doubles edges = values_between<double>(random, edge_count, -1, 1);
        std::ranges::sort(edges);
        const irregular_plan& plan = plans.emplace_back(assay::detail::bin_rule{edges});
        targets.push_back({&plan, slots.emplace_back(plan.rule.slot_count())});
    }
    count_with(assay::device{}, *x, std::span{std::as_const(targets)},
               [&](const auto& kernel, std::uint64_t blocks, auto) {
                   run_blocks(kernel, static_cast<std::uint32_t>(blocks), 2);
               });

    for (std::size_t channel = 0; channel < plans.size(); ++channel) {
        counts expected(slots[channel].size());
        for (const float value : std::span{values}.subspan(channel * length, length)) {
            ++expected[plans[channel].slot_of(value)];
        }
        CHECK(slots[channel] == expected);
    }
}

TEST_CASE("the reduction kernel adds up correctly, with no race, for any launch size and layout") {
    using namespace assay::detail;
    engine random{4};
    auto values = values_between<float>(random, 30'000, -1.2, 1.2);
    values[7] = quiet_nan<float>;
    const auto memory = assay::to_device(values);
    for (const auto& [shape, strides] : {std::pair<assay::extents, assay::extents>{{5003}, {1}},
                                         {{3, 4500}, {9000, 2}},
                                         {{300, 2, 3}, {1, 900, 300}},
                                         {{2, 3, 2, 3, 2, 3}, {1, 2, 6, 12, 36, 72}}}) {
        const auto x = memory_of(assay::device_view(memory.data() + 1, shape, strides));
        const auto same = assay::view(values.data() + 1, shape, strides);
        const uploaded_axes axes{assay::device{}, x};
        for (const auto& [blocks, thread_count] : {std::pair{1U, 1U}, {2U, 33U}, {1U, 150U}}) {
            std::vector<inspection<float>> sums(blocks);
            const device_buffer<inspection<float>> results{assay::device{}, blocks};
            run_blocks(
                reduction_kernel<inspection<float>, inspection_share<float, true>>{
                    {axes.elements(x.data())}, results.data()},
                blocks, thread_count);
            results.read(assay::device{}, sums);
            const inspection<float> found = blocks == 1 ? sums[0] : sums[0] += sums[1];
            CHECK(found.digest == assay::digest(assay::scalar{}, same));
            CHECK(found.values.range.finite == assay::summarize(assay::scalar{}, same).finite());
            CHECK(found.values.spread.mean() ==
                  doctest::Approx(assay::summarize(assay::scalar{}, same).mean).epsilon(1e-12));
        }
    }
}
