// Compiles the code that reads and writes files, for the target assay::io. All that reads JSON
// is in this one file, since nlohmann/json's parser takes seconds to compile.

#include <assay/io/diff_inl.hpp>
#include <assay/io/file_kind_inl.hpp>
#include <assay/io/histogram_inl.hpp>
#include <assay/io/reference_check_inl.hpp>
#include <assay/io/save_tensors_inl.hpp>
#include <assay/io/tensor_file_inl.hpp>
#include <assay/io/trace_inl.hpp>
#include <assay/io/uhi_inl.hpp>
