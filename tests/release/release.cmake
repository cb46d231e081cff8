# The promises to users of release 0.2: their programs still build and pass, and their files open.
# The folder 0.2 holds what that release shipped and wrote, so none of this needs git.

set(release ${CMAKE_CURRENT_LIST_DIR}/0.2)

# Sets `changed` to the released examples of these names that differ from today's. The others are
# built and run as today's examples, so building them here would only repeat that.
function(assay_changed_examples)
  set(changed "")
  foreach(name IN LISTS ARGN)
    set(current ${PROJECT_SOURCE_DIR}/examples/${name}.cpp)
    set(current_hash "")
    if(EXISTS ${current})
      file(SHA256 ${current} current_hash)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${current})
    endif()
    file(SHA256 ${release}/examples/${name}.cpp released_hash)
    if(NOT current_hash STREQUAL released_hash)
      list(APPEND changed ${name})
    endif()
  endforeach()
  set(changed ${changed} PARENT_SCOPE)
endfunction()

if(ASSAY_TEST_SCOPE STREQUAL "adoption")
  assay_changed_examples(first story report any_backend)
  foreach(program IN LISTS changed)
    assay_executable(release_${program} SOURCES ${release}/examples/${program}.cpp
                     LIBRARIES assay::io FLAGS -O0)
    if(program STREQUAL "any_backend")
      assay_expect_any_backend(release_any_backend simd)
    else()
      add_test(NAME release_${program} COMMAND release_${program} release.html)
    endif()
  endforeach()
  return()
endif()

assay_changed_examples(histograms custom_spacing summaries sampling gathering debugging calibration graphs)
if(changed)
  list(TRANSFORM changed REPLACE ".+" "${release}/examples/\\0.cpp")
  assay_test(release_tutorials SOURCES ${changed} LIBRARIES assay::io FLAGS -O0)
  set_target_properties(release_tutorials PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # they cannot be mended
endif()
