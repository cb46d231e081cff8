// Makes nvcc compile the kernels whose instructions count_instructions.py counts. It is never run.

#include <assay/backend/device.hpp>
#include <assay/rules/histogram/bin_plan.hpp>

namespace assay::detail {

template <class T>
void use_scans(const device& gpu, const strided<on_device<T>>& x,
               const bin_plan<float, linear>& plan) {
    count_slots(gpu, x, plan, {});
    count_slots(gpu, x, cell_rule<linear>{}, {});
    find_nonfinite(gpu, x);
    compute_statistics(gpu, x);
    compute_statistics_per_channel(gpu, channels<on_device<T>>{x, 1, 1});
    count_slots_per_channel<T, cell_rule<linear>>(gpu, {x, 1, 1}, {});
    compute_digest(gpu, x, 0, {});
    compute_statistics_and_digest(gpu, x);
    device_searches searches;
    searches.queue(searches.lane_of(gpu), x, {}, {}, 0);
    device_results results{1};
    results.queue(results.lane_of(gpu), x, {}, true);
    device_counts<linear> counts{2048, false};
    counts.queue(counts.lane_of(gpu), 0, channels<on_device<T>>{x, 1, 1}, {});
    compute_differences(gpu, untyped_of(x), untyped_of(x));
    compute_row_differences(gpu, untyped_of(x), untyped_of(x), {});
}

template void use_scans<float>(const device&, const strided<on_device<float>>&,
                               const bin_plan<float, linear>&);
template void use_scans<bfloat16>(const device&, const strided<on_device<bfloat16>>&,
                                  const bin_plan<float, linear>&);

void use_points(const device& gpu, const point_target<on_device<std::byte>>& to,
                const coordinates<on_device<float>, bin_plan<float, linear>>& along) {
    add_points(gpu, to, along);
    add_points(gpu, to, along, along);
}

void use_gathers(const device& gpu,
                 const flat_plan<on_device<int>, array_view<on_device<int>, 1>>& flat,
                 const padded_plan<on_device<int>>& padded,
                 const keyed_plan<int, std::int64_t>& keyed) {
    gather_flat(gpu, flat);
    gather_padded_rows(gpu, padded);
    gather_dense(gpu, keyed);
}

template <class Draw>
struct use_fill {
    static void of(const device& gpu,
                   const strided_output<on_device<typename Draw::value_type>>& out,
                   const fill_plan<Draw>& plan) {
        fill_samples(gpu, out, 0, plan);
    }
};

template struct use_fill<real_draw<float>>;
template struct use_fill<half_draw<bfloat16>>;
template struct use_fill<normal_draw<float>>;
template struct use_fill<half_normal_draw<bfloat16, normal_draw<float>>>;

}  // namespace assay::detail
