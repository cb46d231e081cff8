# Flags for the project's own tests, examples and benchmarks. None of this reaches a consumer.

set(ASSAY_ARCH_FLAGS "-march=native" CACHE STRING "Instruction set of the tests and examples")

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
                    $<$<BOOL:${ASSAY_WARNINGS_AS_ERRORS}>:-Werror>)

# assay_executable(NAME SOURCES ... [LIBRARIES ...] [FLAGS ...]); FLAGS replace ASSAY_ARCH_FLAGS.
function(assay_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;FLAGS")
  if(NOT arg_FLAGS)
    separate_arguments(arg_FLAGS UNIX_COMMAND "${ASSAY_ARCH_FLAGS}")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE assay::assay ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE ${arg_FLAGS})
endfunction()

# A doctest program. Its files compile as one, since parsing xtensor again for each would double the
# time; that is why each file has a namespace of its own.
function(assay_test name)
  assay_executable(${name} LIBRARIES assay_doctest_main ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(*-suspicious-include)")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

if(ASSAY_BUILD_TESTS OR ASSAY_BUILD_EXAMPLES)
  assay_require(doctest)
  add_library(assay_doctest_main OBJECT ${PROJECT_SOURCE_DIR}/tests/support/main.cpp)
  target_link_libraries(assay_doctest_main PUBLIC doctest::doctest)
  target_compile_definitions(assay_doctest_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_compile_options(assay_doctest_main PRIVATE -O0)
endif()
