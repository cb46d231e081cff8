#pragma once

// How a monitor holds results that a device has not computed yet, without knowing the backend.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include <assay/rules/summary/inspection.hpp>

namespace assay::detail {

/// Room for the result of any one reduction.
struct alignas(16) result_slot {
    std::array<std::byte, 192> bytes;
};

/// The results that were queued on one stream.
class result_queue {
public:
    /// What the last `fetch` read.
    std::vector<result_slot> results;

    result_queue() = default;
    result_queue(const result_queue&) = delete;
    result_queue& operator=(const result_queue&) = delete;
    virtual ~result_queue() = default;

    /// Waits once, unless nothing is queued, and reads all results. The queue then starts afresh.
    virtual void fetch() = 0;

    /// Returns an address that is the same for all queues of one class.
    [[nodiscard]] virtual const void* kind() const = 0;
};

using result_queues = std::vector<std::unique_ptr<result_queue>>;

/// Refers to a result that can be read once its queue has been fetched. Without a queue, it stands
/// for the result of no values.
template <class Result>
struct queued {
    const result_queue* queue = nullptr;
    std::size_t index = 0;

    [[nodiscard]] Result get() const {
        Result result{};
        if (queue != nullptr) {
            std::memcpy(static_cast<void*>(&result), &queue->results[index], sizeof result);
        }
        return result;
    }
};

/// What a monitor wants to know of a tensor. With a `rule`, that includes its first bad value, and
/// `summary` must be true.
struct wanted_passes {
    bool digest = true;
    bool summary = true;
    const bad_value_rule* rule = nullptr;
};

/// The passes over one tensor. Each field of the result comes from one of them.
template <element T>
struct queued_inspection {
    queued<inspection<T>> all;
    queued<std::uint64_t> digest;
    queued<bad_value> first_bad;

    [[nodiscard]] inspection<T> get() const {
        return all.get() += {{}, digest.get(), first_bad.get()};
    }
};

}  // namespace assay::detail
