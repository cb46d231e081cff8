find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
assay_require_random123()

# The library and its peers share each program, and so its flags.
function(assay_benchmark build)
  assay_executable(bench_${build} SOURCES histogram.cpp histogram_peers.cpp summary.cpp sampling.cpp
                   gathering.cpp monitors.cpp calibration.cpp sweep.cpp
                   LIBRARIES benchmark::benchmark_main Boost::headers Random123 FLAGS ${ARGN})
  if(NOT build STREQUAL "native")  # clang-tidy reads each file once
    set_target_properties(bench_${build} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

assay_benchmark(native -O3 -march=native)
assay_benchmark(plain -O2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  assay_benchmark(avx2 -O3 -march=x86-64-v3)
endif()

assay_executable(random_words SOURCES random_words.cpp)
assay_executable(one_histogram SOURCES one_histogram.cpp)
assay_executable(large_graph SOURCES large_graph.cpp)
