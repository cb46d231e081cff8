#pragma once

// How the device backend adds points to a joint or weighted histogram. All additions are of
// integers, so the order in which the atomic ones happen changes nothing. backend/kernels.hpp has
// the contract.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <assay/backend/device/histogram/kernel.hpp>
#include <assay/backend/device/histogram/plans.hpp>
#include <assay/backend/device/runtime/elements.hpp>
#include <assay/backend/device/runtime/launch.hpp>
#include <assay/rules/histogram/points.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// The coordinates along one axis, as a kernel reads them.
template <class T>
struct device_coordinates {
    const on_device<T>* data;
    device_axes axes;
    plan_locator<widened_t<T>> locator;
    std::int32_t bins;

    [[nodiscard]] ASSAY_DEVICE std::int32_t follow(std::int32_t cell,
                                                   std::uint64_t position) const {
        return next_cell(cell, locator.slot_of(raw(data)[axes.offset_of(position)]), bins);
    }
};

/// Owns the device memory that a `device_coordinates` points to.
template <class T, class Plan>
class uploaded_coordinates {
public:
    uploaded_coordinates(const device& on, const coordinates<on_device<T>, Plan>& given)
        : given_{&given},
          target_{given.plan, {}},
          axes_{on, given.values},
          plans_{on, {&target_, 1}} {}

    [[nodiscard]] device_coordinates<T> get() const {
        return {given_->values.data(), axes_.get(), plans_.locators.front(),
                static_cast<std::int32_t>(given_->plan->bins())};
    }

private:
    const coordinates<on_device<T>, Plan>* given_;
    channel_counts<Plan> target_;
    uploaded_axes axes_;
    uploaded_plans<Plan> plans_;
};

/// Finds the cell of a point from all its coordinates.
template <class... T>
struct cell_search {
    [[nodiscard]] ASSAY_DEVICE static std::int32_t follow(std::int32_t cell,
                                                          std::uint64_t /*position*/) {
        return cell;
    }
};

template <class T, class... Rest>
struct cell_search<T, Rest...> {
    device_coordinates<T> first;
    cell_search<Rest...> rest{};

    [[nodiscard]] ASSAY_DEVICE std::int32_t follow(std::int32_t cell,
                                                   std::uint64_t position) const {
        return rest.follow(first.follow(cell, position), position);
    }
};

inline cell_search<> search_of() { return {}; }

template <class T, class... Rest>
cell_search<T, Rest...> search_of(const device_coordinates<T>& first,
                                  const device_coordinates<Rest>&... rest) {
    return {first, search_of(rest...)};
}

/// Counts go to shared memory if they fit there. Other additions go to global memory, where the
/// blocks take turns among `copies` of the tables, so that fewer of them wait for one address.
template <class Search>
struct point_kernel {
    Search search;
    interval part;
    /// The limbs of these are in device memory, with each copy of the squares after its sums.
    cell_table sums;
    cell_table squares;
    std::uint32_t copies = 1;
    const on_device<std::byte>* weights = nullptr;
    device_axes weight_axes{};
    bool has_doubles = false;

    [[nodiscard]] ASSAY_HOST_DEVICE std::size_t shared_words() const {
        return weights == nullptr && sums.cells <= tuning::most_shared_counts ? sums.cells : 0;
    }

    template <thread_block Block>
    ASSAY_DEVICE void operator()(const Block& block) const {
        cell_table own_sums = sums;
        cell_table own_squares = squares;
        own_sums.limbs += block.index() % copies * (sums.size() + squares.size());
        own_squares.limbs = own_sums.limbs + sums.size();
        const auto add_to = [&](std::uint64_t* limb, std::uint64_t more) { block.add(limb, more); };
        for (std::size_t i = block.thread(); i < shared_words(); i += block.threads()) {
            block.shared()[i] = 0;
        }
        block.barrier();
        const worker own = worker_of(block);
        for (std::uint64_t at = part.begin + own.index; at < part.end; at += own.count) {
            const std::int32_t cell = search.follow(0, at);
            if (shared_words() > 0) {
                block.increment(block.shared() + (cell + 1));
            } else if (weights == nullptr) {
                add_to(own_sums.limbs + (cell + 1), 1);
            } else if (const void* const data = raw(weights); has_doubles) {
                add_point(own_sums, own_squares, cell,
                          static_cast<const double*>(data)[weight_axes.offset_of(at)], add_to);
            } else {
                add_point(own_sums, own_squares, cell,
                          static_cast<const float*>(data)[weight_axes.offset_of(at)], add_to);
            }
        }
        block.barrier();
        for (std::size_t i = block.thread(); i < shared_words(); i += block.threads()) {
            if (block.shared()[i] > 0) {
                add_to(own_sums.limbs + i, block.shared()[i]);
            }
        }
    }
};

template <class Search>
void launch_points(const device& exec, const point_target<on_device<std::byte>>& to,
                   const Search& search) {
    const std::size_t size = to.sums.size() + to.squares.size();
    const std::size_t copies =
        std::clamp<std::size_t>(std::min(tuning::most_copied_limbs, to.part.size() / 16) / size, 1,
                                tuning::most_count_copies);
    std::vector<std::uint64_t> found(copies * size);
    const device_buffer<std::uint64_t> limbs{exec, found.size()};
    clear_bytes(exec.stream, limbs.data(), found.size() * sizeof(std::uint64_t));
    point_kernel<Search> kernel{search, to.part, to.sums, to.squares,
                                static_cast<std::uint32_t>(copies)};
    kernel.sums.limbs = thrust::raw_pointer_cast(limbs.begin());
    const uploaded_axes weight_axes{exec, to.weights != nullptr
                                              ? to.weights->layout
                                              : strided<on_device<std::byte>>{nullptr, 0}};
    if (to.weights != nullptr) {
        kernel.weights = to.weights->layout.data();
        kernel.weight_axes = weight_axes.get();
        kernel.has_doubles = to.weights->type == element_type::float64;
    }
    launch_blocks(exec.stream, kernel, to.part.size() / most_per_block + 1,
                  to.part.size() / (tuning::block_threads * tuning::least_per_worker) + 1);
    limbs.read(exec, found);
    for (const std::uint64_t* next = found.data(); next != found.data() + found.size();) {
        for (const cell_table& table : {to.sums, to.squares}) {
            std::transform(table.limbs, table.limbs + table.size(), next, table.limbs, std::plus{});
            next += table.size();
        }
    }
}

template <class... T, class... Plans>
void add_points(const device& exec, const point_target<on_device<std::byte>>& to,
                const coordinates<on_device<T>, Plans>&... axes) {
    launch_points(exec, to, search_of(uploaded_coordinates<T, Plans>{exec, axes}.get()...));
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
