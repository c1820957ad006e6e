find_package(benchmark CONFIG REQUIRED)

add_library(bench_race STATIC race.cpp)
blockfold_host_target(bench_race)
target_link_libraries(bench_race PRIVATE benchmark::benchmark)

set(device_files device_groupings.cpp device_jobs.cpp device_race.cpp device_races.cpp device_rivals.cpp
  device_state.cpp)
if(BLOCKFOLD_ON_GPU)
  blockfold_add_program(blockfold-bench main.cpp ${device_files})
  target_link_libraries(blockfold-bench PRIVATE bench_race)
  target_compile_definitions(blockfold-bench PRIVATE BENCH_ON_HOST=0)
  return()
endif()

# Each set of flags has a program of its own, in which the linker cannot take a function from the other's.
foreach(flags release native)
  blockfold_add_program(blockfold-bench-${flags}
    jobs/main.cpp jobs/shape.cpp jobs/state.cpp
    jobs/coarsening.cpp jobs/count.cpp jobs/div_b.cpp jobs/dot.cpp jobs/histogram.cpp jobs/horizontal_mean.cpp
    jobs/l1_errors.cpp jobs/masked_sum.cpp jobs/time_step.cpp jobs/volume_sums.cpp)
  target_link_libraries(blockfold-bench-${flags} PRIVATE bench_race)
  target_compile_definitions(blockfold-bench-${flags} PRIVATE BENCH_FLAGS="${flags}")
  # Joined, the files parse Kokkos and instantiate the engine's common parts once.
  set_target_properties(blockfold-bench-${flags} PROPERTIES UNITY_BUILD "${BLOCKFOLD_UNITY_TESTS}" UNITY_BUILD_BATCH_SIZE 0)
endforeach()
blockfold_tune_for_this_machine(blockfold-bench-native)

find_package(OpenMP REQUIRED COMPONENTS CXX)
blockfold_add_program(blockfold-bench-more
  main.cpp diagnostics_races.cpp exact_races.cpp host_races.cpp median_races.cpp
  cells.cpp limit.cpp blockfold_runs.cpp kokkos_runs.cpp reducer_runs.cpp
  library_runs.cpp mesh_runs.cpp layout_runs.cpp group_runs.cpp projection_runs.cpp)
target_compile_definitions(blockfold-bench-more PRIVATE BENCH_ON_HOST=1)
blockfold_tune_for_this_machine(blockfold-bench-more)
target_link_libraries(blockfold-bench-more PRIVATE bench_race blockfold::diagnostics OpenMP::OpenMP_CXX)

# On a host the device's cases are only checked, and take far longer to optimise than to run.
blockfold_add_program(blockfold-bench-device main.cpp ${device_files})
target_compile_definitions(blockfold-bench-device PRIVATE BENCH_ON_HOST=0)
target_compile_options(blockfold-bench-device PRIVATE -O0)
target_link_libraries(blockfold-bench-device PRIVATE bench_race)
set_target_properties(blockfold-bench-device PROPERTIES UNITY_BUILD "${BLOCKFOLD_UNITY_TESTS}")

# This must not link OpenMP, which under OMP_PROC_BIND would confine it, and so its children, to one core.
add_executable(blockfold-bench launcher.cpp)
blockfold_host_target(blockfold-bench)
set_target_properties(blockfold-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(blockfold-bench blockfold-bench-release blockfold-bench-native blockfold-bench-more
  blockfold-bench-device)
add_dependencies(blockfold_programs blockfold-bench)
install(TARGETS blockfold-bench)

if(BLOCKFOLD_HAS_EIGEN)
  target_link_libraries(blockfold-bench-more PRIVATE Eigen3::Eigen)
  target_compile_definitions(blockfold-bench-more PRIVATE BENCH_HAS_EIGEN)
  # g++ 12 warns about its own AVX-512 header when Eigen calls it.
  set_source_files_properties(library_runs.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
if(BLOCKFOLD_HAS_OPENBLAS)
  target_include_directories(blockfold-bench-more SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(blockfold-bench-more PRIVATE ${OpenBLAS_LIBRARIES})
  target_compile_definitions(blockfold-bench-more PRIVATE BENCH_HAS_OPENBLAS)
endif()
if(BLOCKFOLD_KOKKOS_KERNELS)
  target_link_libraries(blockfold-bench-more PRIVATE ${BLOCKFOLD_KOKKOS_KERNELS})
  target_compile_definitions(blockfold-bench-more PRIVATE BENCH_HAS_KOKKOS_KERNELS)
endif()

# Never built here: this gives the two files their place in compile_commands.json.
add_library(compile_time OBJECT EXCLUDE_FROM_ALL compile_time/with_blockfold.cpp compile_time/with_kokkos.cpp)
target_link_libraries(compile_time PRIVATE blockfold::blockfold)
