# Every dependency is header-only. An installed one is used; otherwise a pinned release is fetched.

include(FetchContent)

# Only the headers are taken, so a dependency's own options and tests never join the build.
function(assay_fetch name target repository tag headers)
  message(STATUS "assay: ${name} is not installed, so ${tag} is fetched")
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                       GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${headers})
endfunction()

function(assay_require name)
  # The target, the oldest supported version, and where to fetch: repository, tag, header folder.
  set(xtl xtl 0.8.0 xtensor-stack/xtl 0.8.2 include)
  set(xtensor xtensor 0.24.3 xtensor-stack/xtensor 0.27.1 include)
  set(xsimd xsimd 8.1.0 xtensor-stack/xsimd 13.2.0 include)
  set(doctest doctest::doctest 2.4.9 doctest/doctest v2.4.9 .)
  set(cxxopts cxxopts::cxxopts 3.1.1 jarro2783/cxxopts v3.1.1 include)
  set(nlohmann_json nlohmann_json::nlohmann_json 3.11.2 nlohmann/json v3.11.2 single_include)
  set(source ${${name}})
  list(POP_FRONT source target oldest)

  if(TARGET ${target})
    return()
  endif()
  # The version is compared here, since xsimd's package refuses any other major version.
  find_package(${name} CONFIG QUIET GLOBAL)
  if(NOT ${name}_FOUND)
    assay_fetch(${name} ${target} ${source})
    if(name STREQUAL "xtensor")
      assay_require(xtl)
      target_link_libraries(xtensor INTERFACE xtl)
    endif()
  elseif(${name}_VERSION AND ${name}_VERSION VERSION_LESS oldest)
    message(FATAL_ERROR "assay needs ${name} ${oldest} or later, but found ${${name}_VERSION}. "
                        "Upgrade it, or fetch it with -DCMAKE_DISABLE_FIND_PACKAGE_${name}=ON.")
  endif()
endfunction()

# The tests' and benchmarks' other Philox. It installs no CMake package.
function(assay_require_random123)
  if(TARGET Random123)
    return()
  endif()
  find_path(ASSAY_RANDOM123_DIR Random123/philox.h)
  if(ASSAY_RANDOM123_DIR)
    add_library(Random123 INTERFACE IMPORTED GLOBAL)
    target_include_directories(Random123 INTERFACE ${ASSAY_RANDOM123_DIR})
  else()
    assay_fetch(Random123 Random123 DEShawResearch/random123 v1.14.0 include)
  endif()
endfunction()
