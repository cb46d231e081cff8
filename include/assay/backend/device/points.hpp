#pragma once

// How the device backend launches joint and weighted histograms. backend/kernels.hpp has the
// contract, and the folder points/ has the code that runs on the device.

#include <cstddef>
#include <cstdint>
#include <span>

#include <assay/backend/device/histogram.hpp>
#include <assay/backend/device/points/weights.hpp>

namespace assay::detail::inline ASSAY_SYSTEM {

/// Owns the device memory that a `device_coordinates` points to.
template <class T, class Plan>
class uploaded_coordinates {
public:
    uploaded_coordinates(const device& on, const coordinates<on_device<T>, Plan>& given)
        : given_{&given},
          target_{given.plan, {}},
          axes_{on, given.values},
          plans_{on, {&target_, 1}} {}

    [[nodiscard]] device_coordinates<T, typename uploaded_plans<Plan>::locator> get() const {
        return {{given_->values.data(), axes_.get()},
                plans_.locators.front(),
                static_cast<std::int32_t>(given_->plan->bins())};
    }

private:
    const coordinates<on_device<T>, Plan>* given_;
    channel_counts<Plan> target_;
    uploaded_axes axes_;
    uploaded_plans<Plan> plans_;
};

template <class Search>
void count_points(const device& exec, const point_target<on_device<std::byte>>& to,
                  const Search& search) {
    const auto layout = counting_layout::of(channel_work{to.part.size()},
                                            static_cast<std::uint32_t>(to.sums.cells));
    workspace memory{exec};
    count_source(exec, memory, layout, to.part.size(),
                 point_source<Search>{{}, {search, {}, to.part}},
                 [&](std::size_t) { return std::span{to.sums.limbs, to.sums.cells}; });
}

template <class Search, class Weights>
void add_weights(const device& exec, const point_target<on_device<std::byte>>& to,
                 const Search& search, const Weights& weights) {
    const auto layout = weight_layout::of(to.sums, to.squares, to.part.size());
    workspace memory{exec};
    const device_points<Search, Weights> points{search, weights, to.part};
    const std::span<const std::uint64_t> totals = totals_of<std::uint64_t>(
        exec, memory, to.sums.size() + to.squares.size(), [&](on_device<std::uint64_t>* limbs) {
            launch_blocks(exec.stream, weight_kernel<Search, Weights>{points, layout, limbs},
                          layout.grid.blocks());
        });
    add_totals({to.sums.limbs, to.sums.size()}, totals.data());
    add_totals({to.squares.limbs, to.squares.size()}, totals.data() + to.sums.size());
}

template <class W>
real_weights<W> real_weights_of(const strided<on_device<std::byte>>& weights,
                                const uploaded_axes& layout) {
    return {point_values<W>{weights.as<on_device<W>>().data(), layout.get()}};
}

template <class... T, class... Plans>
void add_points(const device& exec, const point_target<on_device<std::byte>>& to,
                const coordinates<on_device<T>, Plans>&... axes) {
    const auto add = [&](const auto& search) {
        if (to.weights == nullptr) {
            count_points(exec, to, search);
            return;
        }
        const auto& [type, weights] = *to.weights;
        const uploaded_axes layout{exec, weights};
        if (is_integer(type)) {
            const auto bytes = static_cast<std::uint32_t>(size_of_element(type));
            add_weights(exec, to, search,
                        integer_weights{weights.data(), layout.get(), bytes, type});
        } else if (type == element_type::float64) {
            add_weights(exec, to, search, real_weights_of<double>(weights, layout));
        } else {
            add_weights(exec, to, search, real_weights_of<float>(weights, layout));
        }
    };
    add(search_of(uploaded_coordinates<T, Plans>{exec, axes}.get()...));
}

}  // namespace assay::detail::inline ASSAY_SYSTEM
