#pragma once

// Everything that reads or writes files. It needs nlohmann/json, which the target assay::io brings.

#include <assay/core/natural_order.hpp>
#include <assay/core/table.hpp>
#include <assay/histogram.hpp>
#include <assay/io/diff.hpp>
#include <assay/io/file_kind.hpp>
#include <assay/io/file_recorder.hpp>
#include <assay/io/histogram.hpp>
#include <assay/io/histogram_report.hpp>
#include <assay/io/json_writer.hpp>
#include <assay/io/limits.hpp>
#include <assay/io/output_file.hpp>
#include <assay/io/reference_check.hpp>
#include <assay/io/report.hpp>
#include <assay/io/save_tensors.hpp>
#include <assay/io/saving_guard.hpp>
#include <assay/io/tensor_file.hpp>
#include <assay/io/trace.hpp>
#include <assay/io/uhi.hpp>
#include <assay/monitor/probe.hpp>
#include <assay/monitor/reporter.hpp>
