# Settings for blockfold's own targets. Only `BLOCKFOLD_PASSED_FLAGS` reach a consumer.

# GCC PR 110702, in 12 before 12.4 and 13 before 13.3: a loop that reads one array at two strides, such as
# `u(i) + u(2 * i)`, may be taken for a null dereference, and the calls to its function dropped. That can be any function
# of a user's, so the library's target passes the cure on. The condition is evaluated for the consumer's compiler.
function(blockfold_gcc_between result first fixed)
  set(${result} "$<AND:$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,${first}>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,${fixed}>>"
    PARENT_SCOPE)
endfunction()
blockfold_gcc_between(gcc_12 12 12.4)
blockfold_gcc_between(gcc_13 13 13.3)
set(affected "$<CXX_COMPILER_ID:GNU>,$<OR:${gcc_12},${gcc_13}>")
set(BLOCKFOLD_CURE_FOR_GCC
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,${affected}>:-fno-delete-null-pointer-checks>"
  "$<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,${affected}>:-Xcompiler=-fno-delete-null-pointer-checks>")

# A loop that calls sqrt vectorises only if that need not set errno. This changes no value. GCC ignores it as an attribute
# of a function, so it cannot be kept to the library's loops.
set(BLOCKFOLD_PASSED_FLAGS ${BLOCKFOLD_CURE_FOR_GCC}
  "$<$<OR:$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,IntelLLVM>,$<COMPILE_LANGUAGE:HIP>>:-fno-math-errno>"
  "$<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<CXX_COMPILER_ID:GNU,Clang>>:-Xcompiler=-fno-math-errno>")

function(blockfold_any_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND BLOCKFOLD_BUILD_TESTS AND NOT BLOCKFOLD_ON_GPU)
    # Collecting its garbage less often lets g++ compile a large unit faster, at the cost of more memory.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=524288)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR "${BLOCKFOLD_WARNINGS_AS_ERRORS}")
endfunction()

# For a target that links Kokkos.
function(blockfold_own_target target)
  blockfold_any_target(${target})
  set_property(GLOBAL APPEND PROPERTY BLOCKFOLD_KOKKOS_TARGETS ${target})
endfunction()

# For a target that does not link Kokkos, and whose dependencies nvcc cannot compile.
function(blockfold_host_target target)
  blockfold_any_target(${target})
  target_compile_options(${target} PRIVATE ${BLOCKFOLD_CURE_FOR_GCC})
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()

# Compiles each target's files as one, which parses their headers once, unless a developer is building the tests apart.
function(blockfold_join_files)
  if(BLOCKFOLD_UNITY_TESTS OR NOT BLOCKFOLD_BUILD_TESTS)
    set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# blockfold_add_program(NAME file...) builds a program into bin/, and installs it.
function(blockfold_add_program name)
  add_executable(${name} ${ARGN})
  blockfold_own_target(${name})
  target_link_libraries(${name} PRIVATE blockfold::blockfold apps_common CLI11::CLI11)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(blockfold_programs ${name})
  install(TARGETS ${name})
endfunction()

# Keeps the compiler from fusing a multiplication with an addition, which it does in different places on each machine.
# HOST_ONLY follows a target that does not link Kokkos.
function(blockfold_repeatable_target target)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
    target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off)
  endif()
  set(device_compiler ${CMAKE_CXX_COMPILER_ID})
  if(Kokkos_COMPILE_LANGUAGE STREQUAL CUDA)
    set(device_compiler ${CMAKE_CUDA_COMPILER_ID})
  endif()
  if("CUDA" IN_LIST Kokkos_DEVICES AND NOT HOST_ONLY IN_LIST ARGN AND NOT device_compiler MATCHES "Clang")
    target_compile_options(${target} PRIVATE --fmad=false)
  endif()
endfunction()

# Lets the compiler do its best for this machine.
function(blockfold_tune_for_this_machine target)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native BLOCKFOLD_HAS_MARCH_NATIVE)
  target_compile_options(${target} PRIVATE -O3 $<$<BOOL:${BLOCKFOLD_HAS_MARCH_NATIVE}>:-march=native>)
endfunction()
