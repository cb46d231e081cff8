set(ASSAY_TEST_SCOPE host CACHE STRING
    "flags; kernels; library (also entry points); host; device; gpu; all; or adoption")
option(ASSAY_SLOW_TESTS "Add the slow checks that seldom find anything" OFF)
set(ASSAY_REAL_DATA "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH "Optional folder of real tensors")

set(conformance conformance/bools_test.cpp conformance/calibration_test.cpp conformance/complex_test.cpp
    conformance/float8_test.cpp conformance/float_mode_test.cpp conformance/formats_test.cpp
    conformance/gathering_test.cpp conformance/histograms_test.cpp
    conformance/points_test.cpp conformance/sampling_test.cpp conformance/summaries_test.cpp
    conformance/gathered_rows_test.cpp conformance/quantiles_test.cpp)
set(monitor_conformance conformance/deferred_test.cpp conformance/monitors_test.cpp)

# One example, whose output must be the same from each build.
set(any_backend ${PROJECT_SOURCE_DIR}/examples/any_backend.cpp)
function(assay_expect_any_backend name backend)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${backend}.*digest 11785699768783919052"
                       SKIP_REGULAR_EXPRESSION "no usable GPU")
endfunction()

include(mpi/mpi.cmake)
if(NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit QUIET)
endif()
include(optional_libraries.cmake)
if(ASSAY_TEST_SCOPE STREQUAL "adoption")
  include(consumer/ways.cmake)
  include(report/browser.cmake)
  include(release/release.cmake)
  return()
endif()
set(device_suite ${conformance} ${monitor_conformance} device/capture_test.cpp device/replay_test.cpp
    device/tensor_test.cpp)
set(device_kernels device/counting_test.cpp device/points_test.cpp device/reduce_test.cpp
    device/segments_test.cpp device/whole_packs_test.cpp device/widening_test.cpp)
if(TARGET dlpack)
  list(APPEND device_suite device/adapter_test.cpp)
  set(device_suite_libraries dlpack)
elseif(ASSAY_TEST_SCOPE MATCHES "device|gpu")
  assay_skip(device_adapters "the library dlpack is not installed")
endif()
if(ASSAY_TEST_SCOPE STREQUAL "gpu")
  include(device/on_cuda.cmake)
  return()
endif()
if(ASSAY_TEST_SCOPE MATCHES "device|all")
  include(device/on_cuda.cmake)
  include(device/on_host.cmake)
endif()
if(ASSAY_TEST_SCOPE STREQUAL "device")
  return()
endif()

assay_require_random123()

# Files that use the same templates go in one program, which then compiles them once.

set(kernel_suite backend/histogram_floats_test.cpp backend/histogram_signed_test.cpp
    backend/histogram_unsigned_test.cpp backend/channels_test.cpp backend/half_test.cpp
    backend/streaming_test.cpp backend/gather_test.cpp backend/summary_test.cpp backend/sample_test.cpp
    backend/compare_test.cpp backend/normal_test.cpp backend/permutation_test.cpp
    backend/points_test.cpp backend/quantiles_test.cpp backend/fork_test.cpp)
separate_arguments(arch_flags UNIX_COMMAND "${ASSAY_ARCH_FLAGS}")

# The kernels through simd, for a build in which compiling all of dispatch would take too long.
if(ASSAY_TEST_SCOPE STREQUAL "kernels")
  assay_test(kernels SOURCES ${kernel_suite} backend/intrinsics_test.cpp LIBRARIES Random123)
  set_target_properties(kernels PROPERTIES UNITY_BUILD_BATCH_SIZE 5)
  return()
endif()

# What depends on the flags that choose an instruction set.
assay_test(intrinsics SOURCES backend/intrinsics_test.cpp backend/tag_test.cpp)
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  assay_test(flags_fast_math SOURCES flags/fast_math_test.cpp flags/fast_math_monitors_test.cpp
             FLAGS ${arch_flags} -ffast-math)
  set_target_properties(flags_fast_math PROPERTIES UNITY_BUILD OFF)
  target_link_options(flags_fast_math PRIVATE -ffast-math)  # flushes subnormals, as for users
endif()
if(ASSAY_TEST_SCOPE STREQUAL "flags")
  return()
endif()

include(dispatch/dispatch.cmake)

# The rest is there for its logic, and would spend most of its time in the optimiser.
set(unoptimised FLAGS ${arch_flags} -O0)
add_compile_definitions(ASSAY_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

set(same_bits flags/same_bits_test.cpp flags/same_calibration_test.cpp flags/same_samples_test.cpp)
assay_test(flags_fused SOURCES ${same_bits} conformance/float_mode_test.cpp conformance/formats_test.cpp
           FLAGS -O3 ${arch_flags} -ffp-contract=fast)
assay_test(histograms SOURCES core/tensor_test.cpp core/view_test.cpp rules/bin_plan_test.cpp
           rules/edges_test.cpp histogram/caffe2_test.cpp histogram/histogram_test.cpp
           histogram/self_binning_test.cpp summary/digest_test.cpp summary/summarize_test.cpp
           LIBRARIES nlohmann_json::nlohmann_json FLAGS ${arch_flags} $<IF:$<BOOL:${ASSAY_SLOW_TESTS}>,-O2,-Og>)
assay_test(entry_points SOURCES core/float8_test.cpp core/half_test.cpp calibrate/formats_test.cpp
           calibrate/thresholds_test.cpp calibrate/calibrate_test.cpp
           calibrate/value_tally_test.cpp histogram/dynamic_test.cpp
           histogram/joint_test.cpp histogram/per_channel_test.cpp histogram/streaming_test.cpp
           sample/bernoulli_test.cpp sample/permutation_test.cpp
           sample/normal_test.cpp sample/uniform_test.cpp sample/uniform_int_test.cpp gather/caffe2_test.cpp gather/dense_test.cpp
           gather/flat_test.cpp gather/make_ranges_test.cpp gather/padded_test.cpp gather/overlap_test.cpp gather/row_arguments_test.cpp
           LIBRARIES nlohmann_json::nlohmann_json ${unoptimised})
if(CMAKE_CROSSCOMPILING)  # under an emulator, running it takes far longer than optimising it
  target_compile_options(entry_points PRIVATE -Og)
endif()

# Graphs, monitors and adapters, and then files and the program. CI also runs these under sanitizers.
assay_test(monitors SOURCES compare/noise_rule_test.cpp compare/row_errors_test.cpp
           compare/run_judge_test.cpp graph/graph_test.cpp graph/hooks_test.cpp
           monitor/components_test.cpp monitor/histogram_monitor_test.cpp
           monitor/nan_guard_test.cpp monitor/no_probes_test.cpp monitor/one_pass_test.cpp
           monitor/profiler_test.cpp monitor/replay_test.cpp monitor/verdict_test.cpp ${unoptimised})
target_compile_definitions(monitors PRIVATE ASSAY_NO_UNREAD_WARNING)
set_source_files_properties(monitor/no_probes_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
assay_sanitize(monitors)
include(adapt/adapters.cmake)
if(TARGET assay_commands)
  assay_test(files SOURCES io/earlier_results_test.cpp io/histogram_test.cpp io/report_test.cpp io/trace_test.cpp
             io/kept_tensors_test.cpp io/settings_test.cpp io/damage_test.cpp io/tensor_file_test.cpp
             io/reference_test.cpp io/resync_test.cpp io/joint_test.cpp io/output_file_test.cpp core/text_test.cpp
             io/uhi_test.cpp program/show_test.cpp program/traces_test.cpp
             program/compare_test.cpp program/calibrate_test.cpp program/formats_test.cpp
             program/output_files_test.cpp
             program/unread_test.cpp release/files_test.cpp ${monitor_conformance}
             LIBRARIES assay::io assay::dispatch assay_commands ${unoptimised})
  target_compile_definitions(files PRIVATE ASSAY_NO_UNREAD_WARNING)
  assay_sanitize(files assay_commands assay_io)
  include(io/locale.cmake)
  if(EXISTS "${ASSAY_REAL_DATA}/data")
    target_sources(files PRIVATE program/real_data_test.cpp gather/click_log_test.cpp
                   histogram/activations_test.cpp)
    target_compile_definitions(files PRIVATE ASSAY_REAL_DATA="${ASSAY_REAL_DATA}")
  else()
    assay_skip(real_data "no real tensors")
  endif()
else()
  target_sources(monitors PRIVATE ${monitor_conformance})
  assay_skip(files_and_program "ASSAY_BUILD_PROGRAM is off; it needs libzip and protozero")
endif()
if(ASSAY_TEST_SCOPE STREQUAL "library")
  return()
endif()

# Only for clang-tidy: `adoption` builds these as users would.
add_library(adoption_sources OBJECT EXCLUDE_FROM_ALL consumer/options.cpp report/pages.cpp
            consumer/main.cpp consumer/native_part.cpp)
target_link_libraries(adoption_sources PRIVATE assay::io)
target_compile_options(adoption_sources PRIVATE -O0)

if(TARGET assay_program)
  add_test(NAME program_closed_output COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program/closed_output.sh
           $<TARGET_FILE:assay_program> ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/histogram_v2.json)
endif()
if(TARGET assay_program AND ASSAY_INSTALL)
  add_test(NAME program_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program/package.sh ${PROJECT_BINARY_DIR}
           ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/two_steps.npz)
  set_tests_properties(program_package PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK build_folder)
endif()
include(models/models.cmake)
include(release/release.cmake)
assay_test(file_limits SOURCES io/limits_test.cpp io/sync_test.cpp LIBRARIES assay::io FLAGS -O1)
assay_mpi_test(mpi)
if(TARGET mpi)
  assay_executable(sharded_init SOURCES ${PROJECT_SOURCE_DIR}/examples/sharded_init.cpp LIBRARIES assay::mpi FLAGS -O0)
  assay_test_on_ranks(sharded_init "9 weights, digest 12929326585185780435")
  assay_executable(sharded_shuffle SOURCES ${PROJECT_SOURCE_DIR}/examples/sharded_shuffle.cpp LIBRARIES assay::mpi FLAGS -O0)
  assay_test_on_ranks(sharded_shuffle "80 steps, digest 8378918114006846708.*step 53, digest 8378918114006846708")
else()
  assay_skip(sharded_init "no MPI")
  assay_skip(sharded_shuffle "no MPI")
endif()
assay_test(allocations SOURCES core/allocations_test.cpp FLAGS ${arch_flags} -Og)

# clang-tidy reads each file once. It sees each width of vector in src/dispatch/.
set_target_properties(flags_fused PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
if(ASSAY_SLOW_TESTS)
  target_sources(histograms PRIVATE histogram/past_32_bits_test.cpp)
  target_sources(monitors PRIVATE graph/large_graph_test.cpp)
  assay_test(flags_O0 SOURCES ${same_bits} FLAGS -O0 ${arch_flags})
  assay_test(flags_plain SOURCES ${same_bits} FLAGS -O2)
  assay_test(flags_unfused SOURCES ${same_bits} FLAGS -O3 ${arch_flags} -ffp-contract=off)
  set_target_properties(flags_O0 flags_unfused PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
  foreach(name past_32_bits large_graph flags_O0 flags_plain flags_unfused)
    assay_skip(${name} "it is slow, and runs in ./dev test all")
  endforeach()
endif()

if(CUDAToolkit_FOUND AND TARGET CUDA::curand)
  target_sources(entry_points PRIVATE sample/curand_test.cpp)
  target_link_libraries(entry_points PRIVATE CUDA::toolkit)
else()
  assay_skip(curand "no CUDA toolkit")
endif()

assay_expect_compile_errors(misuse compile_fail/misuse.cpp assay::assay)
