find_package(benchmark REQUIRED)
find_package(Boost REQUIRED)
assay_require_random123()

# The library and its peers share each program, and so its flags. With a LIMIT, the program times
# the dispatch backend up to that instruction set, and otherwise simd.
function(assay_benchmark build)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIMIT" "FLAGS")
  assay_executable(bench_${build} SOURCES histogram.cpp histogram_peers.cpp summary.cpp sampling.cpp
                   gathering.cpp monitors.cpp calibration.cpp sweep.cpp images.cpp tiny_calls.cpp
                   comparison.cpp formats.cpp normal.cpp masks.cpp joint.cpp quantiles.cpp
                   gathering_rows.cpp
                   LIBRARIES benchmark::benchmark_main Boost::headers Random123 FLAGS ${arg_FLAGS})
  if(arg_LIMIT)
    target_link_libraries(bench_${build} PRIVATE assay::dispatch)
    target_compile_definitions(bench_${build} PRIVATE BENCH_LIMIT=${arg_LIMIT})
  endif()
  if(NOT build STREQUAL "dispatch")  # clang-tidy reads each file once
    set_target_properties(bench_${build} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  elseif(CMAKE_EXPORT_COMPILE_COMMANDS)  # and reads these as one, to parse the library only once
    assay_compile_as_one(bench_${build})
  endif()
endfunction()

assay_benchmark(native FLAGS -O3 -march=native)
assay_benchmark(dispatch FLAGS -O2 LIMIT avx512)
assay_benchmark(plain FLAGS -O2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  assay_benchmark(avx2 FLAGS -O3 -march=x86-64-v3 LIMIT avx2)
endif()

assay_executable(random_words SOURCES random_words.cpp)
assay_executable(one_histogram SOURCES one_histogram.cpp)
assay_executable(large_graph SOURCES large_graph.cpp)
