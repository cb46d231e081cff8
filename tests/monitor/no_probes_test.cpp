#define ASSAY_NO_PROBES

#include <limits>

#include <doctest/doctest.h>

#include <assay/backend/scalar.hpp>
#include <assay/monitor/nan_guard.hpp>
#include <assay/monitor/probe.hpp>
#include <assay/monitor/recorder.hpp>

TEST_CASE("ASSAY_NO_PROBES compiles probes away, beside files that keep them") {
    assay::recorder recorder;
    assay::probe probe{assay::scalar{}, assay::nan_guard{}, recorder};
    CHECK_NOTHROW(probe("x", std::numeric_limits<float>::quiet_NaN()));
    CHECK(recorder.trace().size() == 0);
}
