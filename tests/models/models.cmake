# Checks against real PyTorch and real models, which `./dev test models` installs and downloads.

assay_skip(real_models "./dev test models runs these, with PyTorch")
if(NOT TARGET eigen OR NOT TARGET assay_program)
  return()
endif()

assay_executable(minilm SOURCES ${PROJECT_SOURCE_DIR}/examples/minilm/main.cpp
                 LIBRARIES assay::io assay::dispatch eigen FLAGS -O1)
assay_executable(copy_tensors SOURCES models/copy_tensors.cpp LIBRARIES assay::io FLAGS -O0)
assay_executable(normal_sweep SOURCES models/normal_sweep.cpp)
assay_executable(bin_points SOURCES models/bin_points.cpp LIBRARIES assay::io assay::dispatch FLAGS -O0)
set_target_properties(bin_points minilm copy_tensors normal_sweep PROPERTIES EXCLUDE_FROM_ALL ON)

add_library(port_check MODULE EXCLUDE_FROM_ALL models/port_check.cpp)
target_link_libraries(port_check PRIVATE assay::io assay::dispatch)
target_compile_options(port_check PRIVATE -O0)

add_library(format_calls MODULE EXCLUDE_FROM_ALL models/format_calls.cpp)
target_link_libraries(format_calls PRIVATE assay::dispatch)

add_library(quantile_calls MODULE EXCLUDE_FROM_ALL models/quantile_calls.cpp)
target_link_libraries(quantile_calls PRIVATE assay::dispatch)
add_library(gather_calls MODULE EXCLUDE_FROM_ALL models/gather_calls.cpp)
target_link_libraries(gather_calls PRIVATE assay::dispatch)

# NAME is that of the script, or has a variant after a dot.
function(assay_python_test name)
  cmake_path(GET name STEM script)
  add_test(NAME ${name} CONFIGURATIONS models
           COMMAND ${CMAKE_CURRENT_LIST_DIR}/run.sh ${PROJECT_SOURCE_DIR}/build/python/bin/python
                   ${CMAKE_CURRENT_LIST_DIR}/${script}.py ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS models SKIP_RETURN_CODE 77 TIMEOUT 3000)
endfunction()

assay_python_test(formats_test $<TARGET_FILE:copy_tensors>)
assay_python_test(number_formats_test $<TARGET_FILE:format_calls> $<TARGET_FILE:assay_program>)
assay_python_test(gather_test $<TARGET_FILE:gather_calls>)
assay_python_test(joint_test $<TARGET_FILE:bin_points>)
assay_executable(write_uhi SOURCES models/write_uhi.cpp LIBRARIES assay::io assay::dispatch FLAGS -O0)
set_target_properties(write_uhi PROPERTIES EXCLUDE_FROM_ALL ON)
assay_python_test(uhi_test $<TARGET_FILE:write_uhi>)
assay_python_test(minilm_test $<TARGET_FILE:minilm>)
assay_python_test(quantiles_test $<TARGET_FILE:quantile_calls> ${ASSAY_REAL_DATA}/data)
assay_python_test(reference_test)
assay_python_test(onnx_test $<TARGET_FILE:assay_program>)
assay_python_test(onnx_clipping_test $<TARGET_FILE:assay_program>)
assay_python_test(normal_test $<TARGET_FILE:normal_sweep>)
add_test(NAME normal_sweep COMMAND normal_sweep CONFIGURATIONS models)
set_tests_properties(normal_sweep PROPERTIES LABELS models)
assay_python_test(noise_test $<TARGET_FILE:assay_program>)

# `./dev test models` installs llama.cpp with the libraries that it needs. Without them, the lint
# still finds its headers beside ggml's.
set(llama_example ${PROJECT_SOURCE_DIR}/examples/llama_cpp/main.cpp)
set(llama_folder ${PROJECT_SOURCE_DIR}/build/llama.cpp)
if(EXISTS ${llama_folder}/lib/libllama.so)
  assay_headers_target(llama ${llama_folder}/include)
  # That folder has an OpenMP runtime too, and as a link directory it would make CMake warn of that.
  target_link_options(llama INTERFACE -L${llama_folder}/lib LINKER:-rpath,${llama_folder}/lib)
  target_link_libraries(llama INTERFACE -lllama -lggml -lggml-base)
  assay_executable(llama_cpp SOURCES ${llama_example} LIBRARIES assay::io assay::dispatch llama FLAGS -O0)
  assay_executable(llama_faults SOURCES models/llama_faults.cpp LIBRARIES assay::io assay::dispatch llama FLAGS -O0)
  set_target_properties(llama_cpp llama_faults PROPERTIES EXCLUDE_FROM_ALL ON)
  add_custom_target(llama_programs DEPENDS llama_cpp llama_faults)
  assay_python_test(llama_test $<TARGET_FILE:llama_cpp> $<TARGET_FILE:llama_faults>
                    ${llama_folder}/bin/llama-quantize)
else()
  add_custom_target(llama_programs)
  assay_skip(llama_test "./dev test models installs llama.cpp with micromamba")
  set_tests_properties(llama_test PROPERTIES LABELS models)
  if(TARGET ggml AND EXISTS ${ASSAY_GGML_DIR}/llama.h)
    add_library(llama_sources OBJECT EXCLUDE_FROM_ALL ${llama_example} models/llama_faults.cpp)
    target_link_libraries(llama_sources PRIVATE assay::io assay::dispatch ggml)
  endif()
endif()
foreach(model smollm2 minilm resnet distilgpt2 dinov2 whisper)
  assay_python_test(port_test.${model} $<TARGET_FILE:port_check> ${model})
endforeach()
