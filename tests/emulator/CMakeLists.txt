# Only the emulator preset builds these. In the others they are here to give clang-tidy its commands.

add_library(emulator STATIC
  instructions/accesses.cpp
  instructions/bits.cpp
  instructions/conversions.cpp
  instructions/decode.cpp
  instructions/integers.cpp
  instructions/reals.cpp
  instructions/synchronisation.cpp
  machine/allocations.cpp
  machine/device.cpp
  machine/memory.cpp
  machine/races.cpp
  machine/warp.cpp
  ptx/module.cpp
  ptx/program.cpp
  ptx/ranking.cpp
  runtime/runtime.cpp)
blockfold_host_target(emulator)
blockfold_repeatable_target(emulator HOST_ONLY)
blockfold_tune_for_this_machine(emulator)
target_compile_options(emulator PRIVATE -frounding-math -fno-math-errno)
target_include_directories(emulator PUBLIC ..)
set_target_properties(emulator PROPERTIES UNITY_BUILD ${BLOCKFOLD_UNITY_TESTS})

add_executable(emulator_tests tests/instructions_test.cpp tests/machine_test.cpp)
blockfold_host_target(emulator_tests)
target_compile_options(emulator_tests PRIVATE -O0)
target_link_libraries(emulator_tests PRIVATE emulator GTest::gmock GTest::gtest_main)

add_executable(emulator_mistakes tests/mistakes_test.cpp)
blockfold_own_target(emulator_mistakes)
target_link_libraries(emulator_mistakes PRIVATE test_support)

add_executable(blockfold-count count_instructions.cpp)
blockfold_own_target(blockfold-count)
target_include_directories(blockfold-count PRIVATE ..)
target_link_libraries(blockfold-count PRIVATE blockfold::blockfold)
set_target_properties(blockfold-count PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT BLOCKFOLD_EMULATOR)
  return()
endif()

add_library(emulated_cuda STATIC runtime/cuda_api.cpp)
blockfold_host_target(emulated_cuda)
target_include_directories(emulated_cuda SYSTEM PRIVATE ${BLOCKFOLD_CUDA_HEADERS})
target_link_libraries(emulated_cuda PRIVATE emulator)

add_library(emulated_kokkos STATIC runtime/kokkos_backend.cpp)
blockfold_own_target(emulated_kokkos)
target_link_libraries(emulated_kokkos PRIVATE Kokkos::kokkoscore emulated_cuda)

# nvcc spends most of a small file's time on Kokkos's headers.
set_target_properties(test_support heat_solver blockfold-euler PROPERTIES UNITY_BUILD ON)

add_custom_target(emulator_checks)
add_dependencies(emulator_checks
  emulator_tests emulator_mistakes gpu_tests library_tests grouping_tests blockfold-heat blockfold-euler blockfold-count)

foreach(name IN ITEMS emulator_tests emulator_mistakes)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  blockfold_set_up_test(${name} emulator)
endforeach()
add_test(NAME emulator_counts COMMAND blockfold-count "sums of rows")
blockfold_set_up_test(emulator_counts emulator)

set(BLOCKFOLD_HOST_PROGRAMS ${PROJECT_SOURCE_DIR}/build/main/bin CACHE PATH
  "The apps of a build for the host, whose histories those on the emulator must equal")
function(blockfold_compare_history app deck)
  list(TRANSFORM ARGN PREPEND --set=)
  add_test(NAME emulator_${app}_history
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/compare_history.sh $<TARGET_FILE:blockfold-${app}>
      ${BLOCKFOLD_HOST_PROGRAMS}/blockfold-${app} ${PROJECT_SOURCE_DIR}/inputs/${deck} ${ARGN})
  blockfold_set_up_test(emulator_${app}_history emulator)
endfunction()
blockfold_compare_history(heat heat3d.toml mesh.cells=[32,24,20] mesh.block=[20,16,9] time.steps=12 output.every=4)
blockfold_compare_history(euler sedov.toml mesh.cells=[16,16,16] mesh.block=[16,8,6] time.steps=6 output.every=2)
