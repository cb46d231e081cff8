#pragma once

// Keeps the results of reductions on the device, so that a monitor can read many with one wait.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <assay/backend/device/summary/shares.hpp>
#include <assay/rules/summary/result_queue.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// The results that were queued on one stream of one GPU.
class device_result_queue final : public result_queue {
public:
    explicit device_result_queue(const device& exec) : exec_{exec}, gpu_{current_device()} {}

    /// Returns the queue for the backend's stream, which it adds to `queues` if there is none.
    static device_result_queue& among(result_queues& queues, const device& exec) {
        for (const auto& each : queues) {
            if (each->kind() == &kind_marker) {
                auto& own = static_cast<device_result_queue&>(*each);
                if (own.exec_.stream == exec.stream && own.gpu_ == current_device()) {
                    return own;
                }
            }
        }
        auto made = std::make_unique<device_result_queue>(exec);
        device_result_queue& own = *made;
        queues.push_back(std::move(made));
        return own;
    }

    /// Queues what `sum_over_tensor` would return. It allocates only if more results are waiting
    /// than ever before.
    template <class Share, class T, class... Members>
    queued<typename Share::partial> push(const strided<on_device<T>>& x,
                                         const Members&... members) {
        using partial = typename Share::partial;
        static_assert(sizeof(partial) <= sizeof(result_slot) &&
                      alignof(partial) <= alignof(result_slot));
        if (x.size() == 0) {
            return {};
        }
        if (size_ == capacity_) {
            grow();
        }
        const uploaded_elements<T> elements{exec_, x};
        const worker_grid grid = reduction_grid<Share>({x.size()});
        make_meeting_place(grid.teams);
        const auto as_partials = [](void* slots) {
            return static_cast<on_device<partial>*>(slots);
        };
        launch_blocks(exec_.stream,
                      reduction_kernel<Share>{{{{}, elements.get()}, members...},
                                              grid,
                                              {as_partials(partials_.data()), arrivals_.data()},
                                              as_partials(memory_.data() + size_)},
                      grid.blocks());
        return {this, size_++};
    }

    void fetch() override {
        results.resize(size_);
        if (std::exchange(size_, 0) > 0) {
            const gpu_scope on_own_gpu{gpu_};
            memory_.read(exec_, results);
        }
    }

    [[nodiscard]] const void* kind() const override { return &kind_marker; }

private:
    static constexpr char kind_marker = 0;

    void grow() {
        const std::size_t capacity = std::max<std::size_t>(2 * capacity_, 1024);
        device_buffer<result_slot> larger{exec_, capacity, memory_use::results};
        if (size_ > 0) {
            copy_bytes(exec_.stream, larger.data(), memory_.data(), size_ * sizeof(result_slot));
        }
        memory_ = std::move(larger);
        capacity_ = capacity;
    }

    /// The stream runs one reduction at a time, so all of them can meet in the same memory.
    void make_meeting_place(std::size_t teams) {
        if (teams > most_teams_) {
            const std::size_t most = std::max(teams, resident_blocks(tuning::reduction_shape, 0));
            partials_ = {exec_, most, memory_use::results};
            arrivals_ = {exec_, 1, memory_use::results};
            clear_bytes(exec_.stream, arrivals_.data(), sizeof(std::uint32_t));
            most_teams_ = most;
        }
    }

    device exec_;
    int gpu_;
    /// Room for `capacity_` results.
    device_buffer<result_slot> memory_;
    std::size_t capacity_ = 0;
    std::size_t size_ = 0;
    device_buffer<result_slot> partials_;
    device_buffer<std::uint32_t> arrivals_;
    std::size_t most_teams_ = 0;
};

/// Queues the passes that `wanted` names, with the same kernels as the calls that wait.
template <class T>
queued_inspection<T> queue_inspection(const device& exec, result_queues& queues,
                                      const strided<on_device<T>>& x, const wanted_passes& wanted) {
    queued_inspection<T> results;
    if (x.size() == 0) {
        return results;
    }
    device_result_queue& queue = device_result_queue::among(queues, exec);
    if (wanted.summary && wanted.digest && x.is_contiguous()) {
        results.all = queue.push<inspection_share<T, true>>(x);
        return results;
    }
    if (wanted.summary) {
        const bad_value_rule rule =
            wanted.rule != nullptr && x.is_contiguous() ? *wanted.rule : no_bad_values;
        results.all = queue.push<inspection_share<T, false>>(x.in_memory_order(), rule);
    }
    if (wanted.digest) {
        results.digest = queue.push<digest_share<T>>(x, std::uint64_t{0});
    }
    if constexpr (real_element<T>) {
        if (wanted.rule != nullptr && !x.is_contiguous()) {
            results.first_bad = queue.push<bad_value_share<T>>(x, *wanted.rule);
        }
    }
    return results;
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
