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
    compute_digest(gpu, x, 0);
    compute_statistics_and_digest(gpu, x);
    compute_differences(gpu, untyped_of(x), untyped_of(x));
}

template void use_scans<float>(const device&, const strided<on_device<float>>&,
                               const bin_plan<float, linear>&);
template void use_scans<bfloat16>(const device&, const strided<on_device<bfloat16>>&,
                                  const bin_plan<float, linear>&);

void use_fill(const device& gpu, const output<on_device<float>>& out,
              const fill_plan<real_draw<float>>& plan) {
    fill_samples(gpu, out, 0, plan);
}

}  // namespace assay::detail
