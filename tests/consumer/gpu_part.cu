#include <iostream>

#include <assay/assay.hpp>

int main() {
    if (!assay::device::available()) {
        std::cout << "skipped: there is no GPU\n";
        return 0;
    }
    const cudaStream_t stream = nullptr;
    assay::histogram<float> h{10, 0, 1};
    // [device]
    const assay::device gpu{stream};                         // {} is the default stream
    const auto w = assay::uniform<float>(gpu, {1000, 784});  // an assay::device_tensor<float>
    h.add(gpu, assay::device_view(w.data(), {10, 784}));     // its first rows
    const xt::xarray<float> copy = assay::to_host(gpu, w);
    // [end]
    return h.total() == 7840 && copy.size() == 784'000 ? 0 : 1;
}
