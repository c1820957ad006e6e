# Settings for blockfold's own targets. None of them reaches a consumer.

function(blockfold_own_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${BLOCKFOLD_WARNINGS_AS_ERRORS})
endfunction()

# For a target that does not link Kokkos, and whose dependencies nvcc cannot compile.
function(blockfold_host_target target)
  blockfold_own_target(${target})
  if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()
