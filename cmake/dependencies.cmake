# Every dependency is header-only. In order of preference, assay uses the parent project's own copy,
# an installed one, or a release that it downloads and checks against a hash.

include(FetchContent)

set(ASSAY_DEPENDENCY_HEADERS "" CACHE PATH
    "A folder with the headers of all dependencies; if it is set, none is looked for or fetched")

# Defines `target` as nothing but a folder of headers, so that a dependency's own options and tests
# never join the build.
function(assay_headers_target target folder)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${folder}")
endfunction()

# Downloads a release from GitHub. It is declared under a name of assay's own, so that a parent
# project can still declare the same library afterwards.
function(assay_fetch name target repository tag sha256 headers)
  string(TOUPPER ${name} upper)
  set(folder "${FETCHCONTENT_SOURCE_DIR_${upper}}")
  if(NOT folder)
    message(STATUS "assay: ${name} is not installed, so ${tag} is fetched")
    string(TOLOWER assay_${name} content)
    FetchContent_Declare(${content} URL https://github.com/${repository}/archive/${tag}.tar.gz
                         URL_HASH SHA256=${sha256} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${content})
    set(folder "${${content}_SOURCE_DIR}")
  endif()
  assay_headers_target(${target} "${folder}/${headers}")
endfunction()

# If the parent project has called FetchContent_Declare for this library, brings in that copy.
function(assay_use_declared name target headers)
  get_property(is_declared GLOBAL PROPERTY _FetchContent_${name}_savedDetails DEFINED)
  if(is_declared AND NOT TARGET ${target})
    FetchContent_MakeAvailable(${name})
    if(NOT TARGET ${target})
      assay_headers_target(${target} "${${name}_SOURCE_DIR}/${headers}")
    endif()
  endif()
endfunction()

# Makes sure that the library's target exists in the current directory.
function(assay_require name)
  # The target, the oldest supported version, and the release to fetch: its repository, its tag, the
  # SHA-256 of its archive, and the folder of its headers.
  set(xtl xtl 0.8.0 xtensor-stack/xtl 0.8.2
      8fb38d6a5856aab5740d2ccb3d791d289f648d4cc506b94a1338fe5fce100c11 include)
  set(xtensor xtensor 0.24.3 xtensor-stack/xtensor 0.27.1
      117c192ae3b7c37c0156dedaa88038e0599a6b264666c3c6c2553154b500fe23 include)
  set(xsimd xsimd 8.1.0 xtensor-stack/xsimd 13.2.0
      edd8cd3d548c185adc70321c53c36df41abe64c1fe2c67bc6d93c3ecda82447a include)
  set(doctest doctest::doctest 2.4.9 doctest/doctest v2.4.9
      19b2df757f2f3703a5e63cee553d85596875f06d91a3333acd80a969ef210856 .)
  set(cxxopts cxxopts::cxxopts 3.1.1 jarro2783/cxxopts v3.1.1
      523175f792eb0ff04f9e653c90746c12655f10cb70f1d5e6d6d9491420298a08 include)
  set(nlohmann_json nlohmann_json::nlohmann_json 3.11.2 nlohmann/json v3.11.2
      d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273 single_include)
  set(release ${${name}})
  list(POP_FRONT release target oldest)
  list(GET release -1 headers)

  if(name STREQUAL "xtensor")  # a parent's xtensor looks for the parent's xtl
    assay_use_declared(xtl xtl include)
  endif()
  assay_use_declared(${name} ${target} ${headers})
  if(TARGET ${target})
    return()
  elseif(ASSAY_DEPENDENCY_HEADERS)
    assay_headers_target(${target} "${ASSAY_DEPENDENCY_HEADERS}")
    return()
  endif()
  # The version is compared here, since xsimd's package refuses any other major version.
  find_package(${name} CONFIG QUIET)
  if(NOT ${name}_FOUND)
    assay_fetch(${name} ${target} ${release})
    if(name STREQUAL "xtensor")
      assay_require(xtl)
      target_link_libraries(xtensor INTERFACE xtl)
    endif()
  elseif(${name}_VERSION AND ${name}_VERSION VERSION_LESS oldest)
    message(FATAL_ERROR "assay needs ${name} ${oldest} or later, but found ${${name}_VERSION}. "
                        "Upgrade it, or fetch it with -DCMAKE_DISABLE_FIND_PACKAGE_${name}=ON.")
  endif()
endfunction()

# Links one of assay's targets to a dependency. A parent project may add its own copy of the
# dependency after it has added assay, so there the choice waits until the parent has finished.
function(assay_link user target)
  if(PROJECT_IS_TOP_LEVEL)
    target_link_libraries(${user} INTERFACE ${target})
    return()
  endif()
  string(MAKE_C_IDENTIFIER assay_own_${target} own)
  add_library(${own} INTERFACE)
  target_link_libraries(${own} INTERFACE ${target})
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                                           CALL assay_link_last ${user} ${target} ${own})")
endfunction()

# Runs at the end of the top directory. If the parent has no `target`, assay's copy gets that name.
function(assay_link_last user target own)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(${target} INTERFACE ${own})
  endif()
  target_link_libraries(${user} INTERFACE ${target})
endfunction()

# Random123 is the Philox that tests and benchmarks compare with. It installs no CMake package.
function(assay_require_random123)
  if(TARGET Random123)
    return()
  endif()
  find_path(ASSAY_RANDOM123_DIR Random123/philox.h)
  if(ASSAY_RANDOM123_DIR)
    assay_headers_target(Random123 "${ASSAY_RANDOM123_DIR}")
  else()
    assay_fetch(Random123 Random123 DEShawResearch/random123 v1.14.0
                effafd8656b18030b2a5b995cd3650c51a7c45052e6e1c21e48b9fa7a59d926e include)
  endif()
endfunction()
