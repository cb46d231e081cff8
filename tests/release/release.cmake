# The promises to users of release 0.2: their programs still build and pass, and their files open.
# The folder 0.2 holds what that release shipped and wrote, so none of this needs git.

set(release ${CMAKE_CURRENT_LIST_DIR}/0.2)

if(ASSAY_TEST_SCOPE STREQUAL "adoption")
  foreach(program first story report any_backend)
    assay_executable(release_${program} SOURCES ${release}/examples/${program}.cpp
                     LIBRARIES assay::io FLAGS -O0)
  endforeach()
  add_test(NAME release_first COMMAND release_first)
  add_test(NAME release_story COMMAND release_story)
  add_test(NAME release_report COMMAND release_report release.html)
  assay_expect_any_backend(release_any_backend simd)
  return()
endif()

set(tutorials histograms custom_spacing summaries sampling gathering debugging calibration graphs)
list(TRANSFORM tutorials REPLACE ".+" "${release}/examples/\\0.cpp")
assay_test(release_tutorials SOURCES ${tutorials} LIBRARIES assay::io FLAGS -O0)
set_target_properties(release_tutorials PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # they cannot be mended

add_test(NAME release_headers
         COMMAND ${CMAKE_COMMAND} -DINCLUDE=${PROJECT_SOURCE_DIR}/include -DLIST=${release}/headers.txt
                 -P ${CMAKE_CURRENT_LIST_DIR}/headers.cmake)

# One file that includes each of those headers and uses each name. It passes by compiling.
file(STRINGS ${release}/headers.txt rows)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${release}/headers.txt)
set(libraries assay::io)
if(TARGET assay::mpi)
  list(APPEND libraries assay::mpi)
else()
  list(FILTER rows EXCLUDE REGEX "^assay/mpi")
  assay_skip(release_names_mpi "no MPI")
endif()
if(TARGET openmp_thrust)
  list(APPEND libraries openmp_thrust)
else()
  list(FILTER rows EXCLUDE REGEX "^assay/backend/device")
  assay_skip(release_names_device "no Thrust, or no OpenMP")
endif()
set(source "")
foreach(row IN LISTS rows)
  string(REPLACE " " ";" names ${row})
  list(POP_FRONT names header)
  list(TRANSFORM names REPLACE ".+" "using assay::\\0@end@")
  string(JOIN " " names ${names})
  string(APPEND source "#include <${header}>\nnamespace used { ${names} }\n")
endforeach()
set(end ";")  # a semicolon would have split CMake's lists
file(CONFIGURE OUTPUT release_names.cpp CONTENT "${source}int main() {}\n" @ONLY)
assay_executable(release_names SOURCES ${CMAKE_CURRENT_BINARY_DIR}/release_names.cpp
                 LIBRARIES ${libraries} FLAGS -O0)
set_target_properties(release_names PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME release_names COMMAND release_names)
