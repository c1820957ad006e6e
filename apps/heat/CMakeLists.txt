add_library(heat_solver STATIC settings.cpp solver.cpp)
blockfold_own_target(heat_solver)
blockfold_repeatable_target(heat_solver)
target_link_libraries(heat_solver PUBLIC blockfold::blockfold apps_common)

blockfold_add_program(blockfold-heat main.cpp)
blockfold_repeatable_target(blockfold-heat)
target_link_libraries(blockfold-heat PRIVATE heat_solver apps_parallel)
install(FILES ${PROJECT_SOURCE_DIR}/inputs/heat3d.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/blockfold/inputs)
