find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)

# The library and its peers share each program, and so its flags.
function(assay_benchmark build)
  assay_executable(bench_${build} SOURCES histogram.cpp peers.cpp summary.cpp
                   LIBRARIES benchmark::benchmark_main Boost::headers FLAGS ${ARGN})
endfunction()

assay_benchmark(native -O3 -march=native)
assay_benchmark(plain -O2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  assay_benchmark(avx2 -O3 -march=x86-64-v3)
endif()
