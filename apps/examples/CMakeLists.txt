add_executable(first_reduction first_reduction.cpp)
blockfold_own_target(first_reduction)
target_link_libraries(first_reduction PRIVATE blockfold::blockfold)

if(TARGET blockfold::mpi)
  add_executable(mesh_integral mesh_integral.cpp)
  blockfold_own_target(mesh_integral)
  target_link_libraries(mesh_integral PRIVATE blockfold::mpi)
endif()
