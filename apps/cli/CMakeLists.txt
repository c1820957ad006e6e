if(NOT TARGET blockfold::hdf5)
  message(FATAL_ERROR "blockfold: the command needs HDF5 1.10 or later; install it, or set BLOCKFOLD_BUILD_COMMAND=OFF")
endif()
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED)

# All that does not use Kokkos.
add_library(cli_host OBJECT
  commands/binned.cpp
  commands/commands.cpp
  commands/compare.cpp
  commands/diff.cpp
  commands/histogram.cpp
  commands/list.cpp
  commands/locate.cpp
  commands/profile.cpp
  commands/stats.cpp
  formats/athena.cpp
  formats/athena_ghosts.cpp
  formats/axis_faces.cpp
  formats/blockfold.cpp
  formats/flash.cpp
  formats/flash_tree.cpp
  formats/foreign.cpp
  formats/format.cpp
  formats/guard.cpp
  formats/mesh_builder.cpp
  formats/netcdf.cpp
  formats/objects.cpp
  formats/openpmd.cpp
  formats/parthenon.cpp
  formats/parthenon_metric.cpp
  formats/plain.cpp
  formats/source.cpp
  formats/spacing.cpp
  model/grid.cpp
  model/packing.cpp
  model/shapes.cpp
  options.cpp
  output/value.cpp
  stream/batch.cpp
  stream/counterpart.cpp
  stream/dataset.cpp
  stream/field_reader.cpp
  stream/filters.cpp
  stream/holdings.cpp
  stream/limits.cpp
  stream/records.cpp
  stream/selection.cpp
  stream/sweep.cpp
  tally/extreme.cpp)
blockfold_host_target(cli_host)
blockfold_repeatable_target(cli_host HOST_ONLY)
target_include_directories(cli_host PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src)
target_link_libraries(cli_host PRIVATE apps_common blockfold_hdf5_headers CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
set_source_files_properties(stream/filters.cpp PROPERTIES COMPILE_DEFINITIONS BLOCKFOLD_HAS_LZF=${BLOCKFOLD_HAS_LZF})
if(BLOCKFOLD_HAS_LZF)
  target_link_libraries(cli_host PRIVATE liblzf::liblzf)
endif()
# These run once, and take far longer to optimise than to run.
set_source_files_properties(
  commands/binned.cpp commands/commands.cpp commands/diff.cpp commands/list.cpp commands/locate.cpp commands/stats.cpp
  formats/athena.cpp formats/foreign.cpp formats/netcdf.cpp formats/objects.cpp formats/openpmd.cpp formats/parthenon.cpp
  formats/parthenon_metric.cpp formats/plain.cpp formats/source.cpp options.cpp output/value.cpp stream/holdings.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

blockfold_add_program(blockfold-cli main.cpp tally/bins.cpp tally/fingerprint.cpp tally/statistics.cpp tally/workers.cpp)
blockfold_repeatable_target(blockfold-cli)
target_link_libraries(blockfold-cli PRIVATE cli_host apps_parallel blockfold::hdf5 blockfold_hdf5_headers)
set_target_properties(blockfold-cli PROPERTIES OUTPUT_NAME blockfold)
