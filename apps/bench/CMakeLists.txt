find_package(benchmark CONFIG REQUIRED)

add_library(bench_race STATIC race.cpp)
blockfold_host_target(bench_race)
target_link_libraries(bench_race PRIVATE benchmark::benchmark)

blockfold_add_program(blockfold-bench main.cpp device_races.cpp device_rivals.cpp)
target_link_libraries(blockfold-bench PRIVATE bench_race)
target_compile_definitions(blockfold-bench PRIVATE BENCH_ON_HOST=$<NOT:$<BOOL:${BLOCKFOLD_ON_GPU}>>)
if(BLOCKFOLD_ON_GPU)
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
target_sources(blockfold-bench PRIVATE
  host_races.cpp cells.cpp limit.cpp blockfold_runs.cpp kokkos_runs.cpp library_runs.cpp mesh_runs.cpp
  group_runs.cpp history_runs.cpp)
blockfold_tune_for_this_machine(blockfold-bench)
target_link_libraries(blockfold-bench PRIVATE OpenMP::OpenMP_CXX)

if(BLOCKFOLD_HAS_EIGEN)
  target_link_libraries(blockfold-bench PRIVATE Eigen3::Eigen)
  target_compile_definitions(blockfold-bench PRIVATE BENCH_HAS_EIGEN)
  # g++ 12 warns about its own AVX-512 header when Eigen calls it.
  set_source_files_properties(library_runs.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
if(BLOCKFOLD_HAS_OPENBLAS)
  target_include_directories(blockfold-bench SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(blockfold-bench PRIVATE ${OpenBLAS_LIBRARIES})
  target_compile_definitions(blockfold-bench PRIVATE BENCH_HAS_OPENBLAS)
endif()
if(BLOCKFOLD_KOKKOS_KERNELS)
  target_link_libraries(blockfold-bench PRIVATE ${BLOCKFOLD_KOKKOS_KERNELS})
  target_compile_definitions(blockfold-bench PRIVATE BENCH_HAS_KOKKOS_KERNELS)
endif()

# Never built here: this gives the two files their place in compile_commands.json.
add_library(compile_time OBJECT EXCLUDE_FROM_ALL compile_time/with_blockfold.cpp compile_time/with_kokkos.cpp)
target_link_libraries(compile_time PRIVATE blockfold::blockfold)
