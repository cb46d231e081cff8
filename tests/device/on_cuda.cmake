# The device backend through nvcc. Without a GPU it is compiled and linked, and its tests are skips.

if(NOT TARGET assay::cuda)
  assay_skip(conformance_cuda "ASSAY_WITH_CUDA is off")
  return()
endif()

add_executable(conformance_cuda device/suite.cu device/main.cpp)
target_link_libraries(conformance_cuda PRIVATE assay::cuda doctest::doctest CUDA::toolkit)
target_compile_definitions(conformance_cuda PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(device/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_test(NAME conformance_cuda COMMAND conformance_cuda)
add_test(NAME cuda_without_gpu COMMAND conformance_cuda --no-gpu)
set_tests_properties(conformance_cuda cuda_without_gpu PROPERTIES SKIP_RETURN_CODE 77)

add_executable(bench_device ${PROJECT_SOURCE_DIR}/bench/device/main.cu)
target_link_libraries(bench_device PRIVATE assay::cuda CUDA::curand)

# CMake picks a compiler by the file's name, so the same source gets a second one.
configure_file(${any_backend} any_backend.cu COPYONLY)
add_executable(any_backend_cuda ${CMAKE_CURRENT_BINARY_DIR}/any_backend.cu)
target_link_libraries(any_backend_cuda PRIVATE assay::cuda)
assay_expect_any_backend(any_backend_cuda device)
if(ASSAY_NEWER_HEADERS)
  target_include_directories(any_backend_cuda SYSTEM BEFORE PRIVATE ${ASSAY_NEWER_HEADERS})
endif()
