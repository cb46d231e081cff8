assay_require(cxxopts)

add_library(inspect_parts STATIC inspect/report_integers.cpp inspect/report_floats.cpp
            inspect/command.cpp inspect/npy.cpp)
separate_arguments(arch_flags UNIX_COMMAND "${ASSAY_ARCH_FLAGS}")
target_compile_options(inspect_parts PRIVATE ${arch_flags})
target_include_directories(inspect_parts INTERFACE inspect)
target_link_libraries(inspect_parts PUBLIC assay::assay PRIVATE cxxopts::cxxopts)
# These two are mostly other libraries' regular expressions: slow to optimise, and quick enough.
set_source_files_properties(inspect/command.cpp inspect/npy.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(inspect inspect/main.cpp)
target_link_libraries(inspect PRIVATE inspect_parts)

assay_executable(tutorials SOURCES histograms.cpp custom_spacing.cpp summaries.cpp sampling.cpp
                 gathering.cpp LIBRARIES assay_doctest_main)
add_test(NAME tutorials COMMAND tutorials)
