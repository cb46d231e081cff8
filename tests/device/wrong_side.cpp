// Each MISUSE_ macro turns on one mistake, whose message on_host.cmake looks for.

#include <vector>

#include <assay/backend/device.hpp>
#include <assay/backend/scalar.hpp>
#include <assay/summary/digest.hpp>

#if defined(MISUSE_host_memory)
const auto digest = assay::digest(assay::device{}, std::vector<float>{});
#elif defined(MISUSE_device_memory)
const auto digest = assay::digest(assay::scalar{}, assay::device_tensor<float>{});
#endif
