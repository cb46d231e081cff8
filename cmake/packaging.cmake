# cmake --install, and the packages that CPack makes of it. Nothing installed holds an absolute path.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/assay)
configure_package_config_file(cmake/assayConfig.cmake.in package/assayConfig.cmake
                              INSTALL_DESTINATION ${config_folder}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_DATADIR)
# A later release satisfies a request for an earlier one. CHANGELOG.md has any upgrade steps.
write_basic_package_version_file(package/assayConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
           OUTPUT_VARIABLE assay_pc_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE assay_prefix_to_headers)
configure_file(cmake/assay.pc.in package/assay.pc @ONLY)

install(DIRECTORY include/assay TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/package/assayConfig.cmake cmake/usage.cmake
        ${PROJECT_BINARY_DIR}/package/assayConfigVersion.cmake DESTINATION ${config_folder})
install(FILES ${PROJECT_BINARY_DIR}/package/assay.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(DIRECTORY src/dispatch src/io DESTINATION ${CMAKE_INSTALL_DATADIR}/assay)
install(FILES python/assay_reference.py DESTINATION ${CMAKE_INSTALL_DATADIR}/assay)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN CMakeLists.txt EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_FILE_NAME assay-${PROJECT_VERSION})
  set(CPACK_PACKAGE_CONTACT "The assay project")
  set(CPACK_PACKAGE_DESCRIPTION "Header-only C++20, with the same bits on every backend.")
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_COMPONENTS_ALL library)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libassay-dev)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_ARCHITECTURE all)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libxtensor-dev (>= 0.24.3), libxsimd-dev (>= 8.1.0)")
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "nlohmann-json3-dev (>= 3.11.2)")
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS libopenmpi-dev)
  set(CPACK_DEBIAN_LIBRARY_FILE_NAME libassay-dev_${PROJECT_VERSION}_all.deb)
  if(ASSAY_BUILD_PROGRAM)
    list(APPEND CPACK_COMPONENTS_ALL program)
    set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME assay)
    set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
    set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program that shows and compares tensors, traces and histograms.")
    set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
  endif()
  include(CPack)
endif()
