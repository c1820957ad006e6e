blockfold_add_program(blockfold-heat main.cpp settings.cpp solver.cpp)
install(FILES ${PROJECT_SOURCE_DIR}/inputs/heat3d.toml DESTINATION ${CMAKE_INSTALL_DATADIR}/blockfold/inputs)
