#pragma once

// All that reads or writes files. It needs nlohmann/json, which the target assay::io brings.

#include <assay/io/file_recorder.hpp>
#include <assay/io/histogram.hpp>
#include <assay/io/report.hpp>
#include <assay/io/saving_guard.hpp>
#include <assay/io/tolerance.hpp>
#include <assay/io/trace.hpp>
