#pragma once

// Everything that reads or writes files. It needs nlohmann/json, which the target assay::io brings.
//
// Some functions in io/ are declared `template <class = void>`, although they take no type. The
// templates that a plain inline function uses are instantiated in every file that includes it,
// whereas those that a function template uses are instantiated only in files that call it.

#include <assay/io/file_recorder.hpp>
#include <assay/io/histogram.hpp>
#include <assay/io/joint_histogram.hpp>
#include <assay/io/reference_check.hpp>
#include <assay/io/report.hpp>
#include <assay/io/save_tensors.hpp>
#include <assay/io/saving_guard.hpp>
#include <assay/io/tensor_file.hpp>
#include <assay/io/tolerance.hpp>
#include <assay/io/trace.hpp>
