# For Open MPI: more ranks than cores, as root in a container, and through shared memory alone.
set(mpi_settings OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)

# assay_mpi_test(NAME [LIBRARIES ...]): the MPI tests on 1, 2 and 3 ranks of this machine.
function(assay_mpi_test name)
  if(NOT TARGET assay::mpi OR NOT MPIEXEC_EXECUTABLE)
    assay_skip(${name} "no MPI")
    return()
  endif()
  assay_executable(${name} SOURCES mpi/main.cpp mpi/all_reduce_test.cpp mpi/quantiles_test.cpp FLAGS -O0
                   LIBRARIES assay::mpi doctest::doctest ${ARGN})
  target_compile_definitions(${name} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  assay_test_on_ranks(${name})
endfunction()

# assay_test_on_ranks(NAME [EXPECTED]) runs a program on 1, 2 and 3 ranks. Its output must match EXPECTED.
function(assay_test_on_ranks name)
  foreach(ranks 1 2 3)
    add_test(NAME ${name}_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}> ${ranks})
    set_tests_properties(${name}_${ranks} PROPERTIES ENVIRONMENT "${mpi_settings}" TIMEOUT 300
                         RESOURCE_LOCK mpi)
    if(ARGN)
      set_tests_properties(${name}_${ranks} PROPERTIES PASS_REGULAR_EXPRESSION "${ARGN}")
    endif()
  endforeach()
endfunction()
