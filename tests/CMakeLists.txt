find_package(GTest CONFIG REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)

add_library(test_instruction_sets STATIC support/instruction_sets.cpp)
blockfold_host_target(test_instruction_sets)
target_include_directories(test_instruction_sets PRIVATE . ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src)
target_link_libraries(test_instruction_sets PRIVATE $<TARGET_NAME_IF_EXISTS:hwy::hwy>)

add_library(test_support STATIC support/main.cpp support/engines.cpp support/tools.cpp support/exact_oracle.cpp
  support/groups.cpp support/quantile_oracle.cpp support/team_barrier.cpp)
blockfold_own_target(test_support)
target_include_directories(test_support PUBLIC . PRIVATE ${MPFR_INCLUDE_DIR})
target_compile_definitions(test_support PUBLIC TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_support PUBLIC blockfold::blockfold GTest::gmock PRIVATE test_instruction_sets ${MPFR_LIBRARY})

# Each program tests 1, 2 and 3 threads itself, which may be more than there are cores.
set(test_environment OMP_NUM_THREADS=3 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive KOKKOS_DISABLE_WARNINGS=1)

# These let Open MPI run as root, and with more ranks than cores.
list(APPEND test_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

set(BLOCKFOLD_TEST_FILES . CACHE STRING "A regular expression for the files of the library's tests that are built")
# nvcc has no -Og.
set(lightly $<$<NOT:$<OR:$<CONFIG:Debug>,$<BOOL:${BLOCKFOLD_ON_GPU}>>>:-Og>)
set(BLOCKFOLD_TEST_FLAGS ${lightly} CACHE STRING "How the library's and the groupings' tests are optimised")
option(BLOCKFOLD_UNITY_TESTS "Compile the tests in a few large units, which is faster from cold" OFF)

# Open MPI gets a folder for each test, because a job that ends deletes the one that another may be starting in.
function(blockfold_set_up_test name label)
  list(APPEND test_environment OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/mpi/${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${test_environment}" TIMEOUT 900)
endfunction()

# blockfold_add_tests(NAME LABEL SOURCES file... [OPTIONS flag...] [LAUNCHER word...])
function(blockfold_add_tests name label)
  cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "SOURCES;OPTIONS;LAUNCHER")
  if(label STREQUAL library)
    list(FILTER _SOURCES INCLUDE REGEX "${BLOCKFOLD_TEST_FILES}")
  endif()
  add_executable(${name} ${_SOURCES})
  blockfold_own_target(${name})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_options(${name} PRIVATE ${_OPTIONS})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${BLOCKFOLD_UNITY_TESTS} UNITY_BUILD_BATCH_SIZE 7)
  add_test(NAME ${name} COMMAND ${_LAUNCHER} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}> --gtest_brief=1)
  blockfold_set_up_test(${name} ${label})
endfunction()

# blockfold_add_pytest(NAME LABEL argument...), for the programs: h5py writes and reads their files, and NumPy gives
# their answers.
function(blockfold_add_pytest name label)
  list(APPEND test_environment PROGRAMS=${PROJECT_BINARY_DIR}/bin)
  if(TARGET blockfold::mpi)
    list(APPEND test_environment "MPIRUN=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
  endif()
  add_test(NAME ${name} COMMAND ${BLOCKFOLD_PYTHON} -B -m pytest ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  blockfold_set_up_test(${name} ${label})
endfunction()

# Lightly optimised by default, because these take far longer to compile than to run. .ci/extended optimises them all.
blockfold_add_tests(library_tests library
  SOURCES
    block/block_test.cpp
    block/component_block_test.cpp
    block/transfer_test.cpp
    core/box_test.cpp
    core/device_launch_test.cpp
    engine/bits_test.cpp
    engine/shapes_test.cpp
    engine/types_test.cpp
    engine/traps_test.cpp
    field/composite_test.cpp
    field/function_test.cpp
    field/view_test.cpp
    mesh/ghosts_test.cpp
    mesh/layouts_test.cpp
    mesh/mesh_test.cpp
    mesh/reduce_test.cpp
    mesh/tree_test.cpp
    reduce/device_test.cpp
    reduce/grouped_state_test.cpp
    reduce/manners_test.cpp
    reduce/nested_test.cpp
    reduce/result_row_test.cpp
    reduce/state_test.cpp
    reduce/team_reducer_test.cpp
    reducer/complex_test.cpp
    reducer/covariance_test.cpp
    reducer/each_test.cpp
    reducer/edges_test.cpp
    reducer/exact_test.cpp
    reducer/fingerprint_test.cpp
    reducer/integers_test.cpp
    reducer/nan_test.cpp
    reducer/operators_test.cpp
    reducer/places_test.cpp
    reducer/quantile_test.cpp
    reducer/queries_test.cpp
    reducer/range_test.cpp
    reducer/user_test.cpp
    reducer/weighted_test.cpp
    reducer/widths_test.cpp
  OPTIONS ${BLOCKFOLD_TEST_FLAGS})

blockfold_add_tests(grouping_tests library
  SOURCES
    grouping/at_level_test.cpp
    grouping/bins_test.cpp
    grouping/computed_test.cpp
    grouping/exact_test.cpp
    grouping/lattice_test.cpp
    grouping/mesh_output_test.cpp
    grouping/mesh_test.cpp
    grouping/outputs_test.cpp
    grouping/overlap_test.cpp
    grouping/quantile_test.cpp
    grouping/scratch_test.cpp
    grouping/segments_test.cpp
    grouping/small_windows_test.cpp
  OPTIONS ${BLOCKFOLD_TEST_FLAGS})

blockfold_add_tests(diagnostics_tests diagnostics
  SOURCES diagnostics/in_situ_test.cpp diagnostics/language_test.cpp diagnostics/reductions_test.cpp OPTIONS -O0)
blockfold_repeatable_target(diagnostics_tests)
target_link_libraries(diagnostics_tests PRIVATE blockfold::diagnostics)
if(TARGET blockfold::hdf5)
  target_sources(diagnostics_tests PRIVATE diagnostics/write_test.cpp)
  target_link_libraries(diagnostics_tests PRIVATE blockfold::hdf5 blockfold_hdf5_headers)
endif()

# On a host these run the GPU's kernels in teams of up to eight threads.
blockfold_add_tests(gpu_tests gpu
  SOURCES gpu/groupings_test.cpp gpu/heat_test.cpp gpu/reducers_test.cpp gpu/statistics_test.cpp
  OPTIONS ${lightly})
blockfold_repeatable_target(gpu_tests)
target_include_directories(gpu_tests PRIVATE ../apps)
set_property(TEST gpu_tests PROPERTY ENVIRONMENT_MODIFICATION OMP_NUM_THREADS=set:8)

if(BLOCKFOLD_KOKKOS_KERNELS)
  target_sources(library_tests PRIVATE reducer/kokkos_kernels_test.cpp)
  set_source_files_properties(reducer/kokkos_kernels_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(library_tests PRIVATE ${BLOCKFOLD_KOKKOS_KERNELS})
endif()

blockfold_add_tests(native_tests flags
  SOURCES field/contraction_test.cpp field/function_test.cpp field/large_test.cpp grouping/computed_test.cpp
    grouping/large_test.cpp reducer/each_test.cpp reducer/long_test.cpp reducer/weighted_test.cpp)
blockfold_tune_for_this_machine(native_tests)
blockfold_add_tests(o2_tests flags
  SOURCES engine/bits_test.cpp engine/traps_test.cpp field/strides_test.cpp grouping/small_windows_test.cpp
    reducer/mixed_test.cpp
  OPTIONS -O2)
blockfold_add_tests(fast_math_tests flags SOURCES reduce/fast_math_test.cpp OPTIONS -ffast-math)
blockfold_tune_for_this_machine(fast_math_tests)
target_link_options(fast_math_tests PRIVATE -ffast-math)

if(TARGET blockfold::hdf5)
  blockfold_add_tests(snapshot_tests library SOURCES io/safety_test.cpp io/snapshot_test.cpp OPTIONS -O0)
  target_link_libraries(snapshot_tests PRIVATE blockfold::hdf5)
endif()

if(TARGET blockfold::mpi)
  blockfold_add_tests(mpi_tests mpi
    SOURCES mpi/main.cpp mpi/disagreement_test.cpp mpi/groups_test.cpp mpi/ranks_test.cpp mpi/traffic.cpp
      mpi/progress_test.cpp mpi/quantile_test.cpp mpi/reducers_test.cpp mpi/requests_test.cpp mpi/tables_test.cpp
    OPTIONS ${lightly} LAUNCHER ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4)
  target_link_libraries(mpi_tests PRIVATE blockfold::mpi)
  if(TARGET blockfold::hdf5)
    target_sources(mpi_tests PRIVATE mpi/snapshot_test.cpp)
    target_link_libraries(mpi_tests PRIVATE blockfold::hdf5)
  endif()

  target_sources(mpi_tests PRIVATE mpi/diagnostics_test.cpp mpi/tree_test.cpp)
  target_link_libraries(mpi_tests PRIVATE blockfold::diagnostics)

  add_executable(end_the_job mpi/end_the_job.cpp)
  blockfold_own_target(end_the_job)
  target_link_libraries(end_the_job PRIVATE blockfold::mpi)
  target_compile_options(end_the_job PRIVATE -O0)
  function(blockfold_add_fatal_case case message)
    set(name ranks_end_the_job_on_${case})
    add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:end_the_job> ${case})
    blockfold_set_up_test(${name} mpi)
    set_tests_properties(${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "${message}" FAIL_REGULAR_EXPRESSION "got the number" TIMEOUT 120)
  endfunction()
  # MPICH cuts a longer message short without an error, and then the header tells every rank.
  foreach(case IN ITEMS longer_state much_longer_state grouping started)
    blockfold_add_fatal_case(${case} "blockfold::ranks: the ranks (made|were given) different")
  endforeach()
  foreach(case IN ITEMS no_ghosts wider_ghosts unsent_ghosts)
    blockfold_add_fatal_case(${case} "blockfold::exchange_ghosts: the ranks' arrays differ")
  endforeach()
endif()

# .ci/aarch64 compares what this prints on two processors.
add_executable(print_bits EXCLUDE_FROM_ALL engine/print_bits.cpp)
blockfold_own_target(print_bits)
target_link_libraries(print_bits PRIVATE blockfold::blockfold)

add_library(misuse OBJECT EXCLUDE_FROM_ALL compile/misuse.cpp)
target_link_libraries(misuse PRIVATE blockfold::blockfold)
target_compile_options(misuse PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-ferror-limit=0>)
add_library(old_standard OBJECT EXCLUDE_FROM_ALL compile/old_standard.cpp)
target_include_directories(old_standard PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(old_standard PROPERTIES CXX_STANDARD 17)
foreach(name IN ITEMS misuse old_standard)
  add_test(NAME ${name}_does_not_compile
    COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DTARGET=${name}
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile/${name}.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/compile/expect_errors.cmake)
  set_property(TEST ${name}_does_not_compile PROPERTY RESOURCE_LOCK build_folder)
endforeach()

if(BLOCKFOLD_BUILD_APPS)
  add_subdirectory(apps)
endif()
add_subdirectory(emulator EXCLUDE_FROM_ALL)
if(TARGET blockfold-cli)
  add_subdirectory(command)
endif()
if(TARGET blockfold-bench)
  # One target, because Make builds those on a command line one after another.
  add_custom_target(gpu_checks)
  add_dependencies(gpu_checks gpu_tests library_tests grouping_tests diagnostics_tests blockfold-bench)

  # Not timings: the benchmark fails if a rival's results differ from blockfold's.
  set(briefly blockfold-bench --repetitions 1 --seconds 0.0001)
  add_test(NAME bench_device_rivals_agree COMMAND ${briefly} --device 17)
  if(NOT BLOCKFOLD_ON_GPU)
    add_test(NAME bench_rivals_agree COMMAND ${briefly} --more "x48|x50|of 48| 16x16|1x8")
    add_test(NAME bench_jobs_agree COMMAND ${briefly} " in (12|90)$")
  endif()
endif()
