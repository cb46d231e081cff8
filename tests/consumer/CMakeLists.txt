# A project that uses assay as a subdirectory, with no flags of its own.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

add_subdirectory(../.. assay)
if(TARGET inspect OR TARGET assay_doctest_main)
  message(FATAL_ERROR "assay built its own examples or tests inside another project")
endif()

add_library(native_part STATIC native_part.cpp)
target_link_libraries(native_part PRIVATE assay::native)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE assay::assay native_part)
