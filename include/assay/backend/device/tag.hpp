#pragma once

#include <string>

#include <assay/backend/device/runtime/cuda.hpp>
#include <assay/backend/device/runtime/host.hpp>
#include <assay/core/backend.hpp>
#include <assay/core/side.hpp>
#include <assay/core/strided.hpp>
#include <assay/core/text.hpp>

namespace assay {
inline namespace ASSAY_SYSTEM {

/// Thrust on the current GPU. A fill never waits; any other call waits only for this stream, and
/// only for what it must return.
struct device {
    detail::stream_handle stream = nullptr;

    /// Whether there is a GPU. Without one, any call that has work to do is an error.
    [[nodiscard]] static bool available() { return detail::has_device(); }

    [[nodiscard]] static std::string name() {
        return detail::joined("device (", detail::device_name(), ")");
    }

    /// Returns once the stream's work is done.
    void wait() const { detail::wait_for(stream); }
};

}  // namespace ASSAY_SYSTEM

namespace detail {

template <>
inline constexpr bool is_backend<device> = true;
template <>
inline constexpr bool is_device_backend<device> = true;

inline namespace ASSAY_SYSTEM {

/// For memory whose stream is not known: the default stream, once all have finished.
template <class T>
device idle_device(const strided<on_device<T>>& /*x*/) {
    wait_for_all();
    return {};
}

}  // namespace ASSAY_SYSTEM
}  // namespace detail
}  // namespace assay
