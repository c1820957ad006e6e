# The language, and the loops of its operations, need no Kokkos.
add_library(blockfold_language OBJECT
  blockfold/detail/diagnostics/host/operation_loops.cpp
  blockfold/detail/diagnostics/language/graph.cpp
  blockfold/detail/diagnostics/language/memory.cpp
  blockfold/detail/diagnostics/language/messages.cpp
  blockfold/detail/diagnostics/language/names.cpp
  blockfold/detail/diagnostics/language/parser.cpp
  blockfold/detail/diagnostics/language/planner.cpp
  blockfold/detail/diagnostics/language/reductions.cpp
  blockfold/detail/diagnostics/language/schedule.cpp
  blockfold/detail/diagnostics/language/tokens.cpp
  blockfold/diagnostics/results.cpp
  blockfold/diagnostics/text.cpp)
blockfold_host_target(blockfold_language)
blockfold_repeatable_target(blockfold_language HOST_ONLY)
target_include_directories(blockfold_language PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

add_library(blockfold_diagnostics $<TARGET_OBJECTS:blockfold_language>
  blockfold/detail/diagnostics/device/device_engine.cpp
  blockfold/detail/diagnostics/device/device_memory.cpp
  blockfold/detail/diagnostics/domain.cpp
  blockfold/detail/diagnostics/evaluator.cpp
  blockfold/detail/diagnostics/finish.cpp
  blockfold/detail/diagnostics/host/geometry.cpp
  blockfold/detail/diagnostics/host/thread_engine.cpp
  blockfold/detail/diagnostics/host/total_fold.cpp
  blockfold/detail/diagnostics/host/word_folds.cpp
  blockfold/detail/diagnostics/host/worker.cpp
  blockfold/detail/diagnostics/parts.cpp
  blockfold/detail/diagnostics/tally.cpp
  blockfold/diagnostics/in_situ.cpp
  blockfold/diagnostics/stream.cpp)
add_library(blockfold::diagnostics ALIAS blockfold_diagnostics)
blockfold_own_target(blockfold_diagnostics)
blockfold_repeatable_target(blockfold_diagnostics)
target_link_libraries(blockfold_diagnostics PUBLIC blockfold)
set_target_properties(blockfold_diagnostics PROPERTIES EXPORT_NAME diagnostics)

set_target_properties(blockfold_language blockfold_diagnostics PROPERTIES POSITION_INDEPENDENT_CODE ON)
blockfold_join_files(blockfold_language blockfold_diagnostics)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  # The loops over cells are optimised whatever flags the rest of the build has. They run with all traps masked, and GCC
  # vectorises a selection only if it is told so.
  target_compile_options(blockfold_language PRIVATE -O1)
  target_compile_options(blockfold_diagnostics PRIVATE $<IF:$<CONFIG:Debug>,-O1,-O3>)
  set_source_files_properties(blockfold/detail/diagnostics/host/operation_loops.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
  if(NOT BLOCKFOLD_ON_GPU)
    # On a host the device's kernels are only for testing.
    set_source_files_properties(blockfold/detail/diagnostics/device/device_engine.cpp PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endif()
