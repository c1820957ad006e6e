include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/blockfold)

install(TARGETS blockfold EXPORT blockfold)
install(DIRECTORY src/blockfold ${PROJECT_BINARY_DIR}/src/blockfold
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN "*.hpp")
install(DIRECTORY apps/examples/getting_started/ DESTINATION ${CMAKE_INSTALL_DATADIR}/blockfold/example)
install(EXPORT blockfold NAMESPACE blockfold:: FILE blockfoldTargets.cmake DESTINATION ${package_directory})
install(TARGETS blockfold_diagnostics EXPORT blockfold)
if(TARGET blockfold_mpi)
  install(TARGETS blockfold_mpi EXPORT blockfold_mpi)
  install(EXPORT blockfold_mpi NAMESPACE blockfold:: FILE blockfoldMpiTargets.cmake DESTINATION ${package_directory})
endif()
if(TARGET blockfold_hdf5)
  install(TARGETS blockfold_hdf5 EXPORT blockfold_hdf5)
  install(EXPORT blockfold_hdf5 NAMESPACE blockfold:: FILE blockfoldHdf5Targets.cmake DESTINATION ${package_directory})
endif()
if(TARGET blockfold_formats)
  install(TARGETS blockfold_formats EXPORT blockfold_formats)
  install(EXPORT blockfold_formats NAMESPACE blockfold:: FILE blockfoldFormatsTargets.cmake DESTINATION ${package_directory})
endif()

configure_package_config_file(cmake/blockfoldConfig.cmake.in blockfoldConfig.cmake
  INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(blockfoldConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/blockfoldConfig.cmake ${PROJECT_BINARY_DIR}/blockfoldConfigVersion.cmake
  DESTINATION ${package_directory})
