function(blockfold_add_example source library)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  blockfold_own_target(${name})
  target_link_libraries(${name} PRIVATE ${library})
  # Their fields are tiny, so they take far longer to optimise than to run.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endfunction()

foreach(source IN ITEMS first_reduction from_kokkos getting_started/diagnostics)
  blockfold_add_example(${source}.cpp blockfold::blockfold)
endforeach()
foreach(job IN ITEMS history_row time_step error_norms div_b masked_mean refinement_flags radial_profile first_nan
    density_floor)
  blockfold_add_example(jobs/${job}.cpp blockfold::blockfold)
endforeach()

blockfold_add_example(diagnostics_from_text.cpp blockfold::diagnostics)

if(TARGET blockfold::mpi)
  blockfold_add_example(mesh_integral.cpp blockfold::mpi)
  blockfold_add_example(jobs/exact_sum.cpp blockfold::mpi)
  blockfold_add_example(amr_migration/amr_migration.cpp blockfold::mpi)
  target_link_libraries(amr_migration PRIVATE blockfold::diagnostics)
  add_library(snippets OBJECT snippets.cpp)
  blockfold_own_target(snippets)
  target_link_libraries(snippets PRIVATE blockfold::mpi)
  target_compile_options(snippets PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endif()

# .ci/consumer builds and runs this one, against an install.
add_executable(save_and_restore EXCLUDE_FROM_ALL save_and_restore.cpp)
blockfold_own_target(save_and_restore)
target_link_libraries(save_and_restore PRIVATE blockfold::hdf5)
if(TARGET blockfold::formats)
  # And this one.
  add_executable(read_a_file EXCLUDE_FROM_ALL read_a_file.cpp)
  blockfold_own_target(read_a_file)
  target_link_libraries(read_a_file PRIVATE blockfold::formats)
endif()
