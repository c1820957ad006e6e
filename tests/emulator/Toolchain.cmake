# Turns Debian's Kokkos into one with a CUDA backend, which runs on the emulator in this folder.

if(NOT BLOCKFOLD_DEBIAN_KOKKOS STREQUAL newest OR NOT BLOCKFOLD_BUILD_TESTS OR NOT BLOCKFOLD_BUILD_APPS)
  message(FATAL_ERROR "blockfold: BLOCKFOLD_EMULATOR needs Debian's newest Kokkos, the tests and the apps; use the emulator preset")
endif()

# A dry run fetches nvcc if there is none, and says where its headers are.
execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/.ci/gpu-compiler cuda --dryrun -c nothing.cpp ERROR_VARIABLE steps)
if(NOT steps MATCHES "INCLUDES=\"-I([^\"]+)\"")
  message(FATAL_ERROR "blockfold: the emulator needs nvcc, which did not run:\n${steps}")
endif()
set(BLOCKFOLD_CUDA_HEADERS ${CMAKE_MATCH_1})

list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER bash ${CMAKE_CURRENT_LIST_DIR}/compile.sh)
list(APPEND Kokkos_DEVICES CUDA)
set_property(TARGET Kokkos::kokkos APPEND PROPERTY INTERFACE_LINK_LIBRARIES emulated_kokkos)
install(CODE [[message(FATAL_ERROR "blockfold: a build for the emulator is for tests, and cannot be installed")]])
