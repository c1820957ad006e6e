if(NOT TARGET blockfold::hdf5)
  message(FATAL_ERROR "blockfold: the formats component and the command need HDF5 1.10.3 or later; install it, or turn "
    "BLOCKFOLD_BUILD_FORMATS and BLOCKFOLD_BUILD_COMMAND off")
endif()
find_package(ZLIB REQUIRED GLOBAL)

# Neither of these two uses Kokkos. The first runs once for a file, and takes far longer to optimise than to run.
add_library(blockfold_formats_metadata OBJECT
  evaluate.cpp
  quantity.cpp
  source.cpp
  ../detail/formats/input.cpp
  ../detail/formats/quantity/statistics.cpp
  ../detail/formats/quantity/subject.cpp
  ../detail/formats/raw/path.cpp
  ../detail/formats/raw/raw_file.cpp
  ../detail/formats/readers/amrex.cpp
  ../detail/formats/readers/athena.cpp
  ../detail/formats/readers/athenak_header.cpp
  ../detail/formats/readers/athenak_ranks.cpp
  ../detail/formats/readers/chombo.cpp
  ../detail/formats/readers/extent.cpp
  ../detail/formats/readers/foreign.cpp
  ../detail/formats/readers/netcdf.cpp
  ../detail/formats/readers/netcdf/reader.cpp
  ../detail/formats/readers/objects.cpp
  ../detail/formats/readers/openpmd.cpp
  ../detail/formats/readers/parthenon.cpp
  ../detail/formats/readers/parthenon_metric.cpp
  ../detail/formats/readers/plain.cpp
  ../detail/formats/readers/vtk.cpp
  ../detail/formats/readers/vtk_blocks.cpp
  ../detail/formats/readers/vtk_file.cpp
  ../detail/formats/stream/evaluation.cpp
  ../detail/formats/stream/holdings.cpp)
if(BLOCKFOLD_HAS_NETCDF)
  foreach(part IN ITEMS classic_length coordinate grids library polygons variables volumes)
    target_sources(blockfold_formats_metadata PRIVATE ../detail/formats/readers/netcdf/${part}.cpp)
  endforeach()
endif()
target_compile_options(blockfold_formats_metadata PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)

add_library(blockfold_formats_cells OBJECT
  compare.cpp
  grid.cpp
  packing.cpp
  stored_number.cpp
  stream.cpp
  ../detail/formats/quantity/condition.cpp
  ../detail/formats/quantity/digits.cpp
  ../detail/formats/raw/numbers.cpp
  ../detail/formats/raw/raw_blocks.cpp
  ../detail/formats/raw/scanner.cpp
  ../detail/formats/readers/amrex_fabs.cpp
  ../detail/formats/readers/athena_ghosts.cpp
  ../detail/formats/readers/athenak.cpp
  ../detail/formats/readers/axis_faces.cpp
  ../detail/formats/readers/blockfold.cpp
  ../detail/formats/readers/flash.cpp
  ../detail/formats/readers/flash_tree.cpp
  ../detail/formats/readers/format.cpp
  ../detail/formats/readers/hdf5_metadata.cpp
  ../detail/formats/readers/layout_grid.cpp
  ../detail/formats/readers/leaves.cpp
  ../detail/formats/readers/mesh_builder.cpp
  ../detail/formats/readers/patches.cpp
  ../detail/formats/readers/spacing.cpp
  ../detail/formats/readers/vtk_points.cpp
  ../detail/formats/shapes.cpp
  ../detail/formats/stream/broadcast.cpp
  ../detail/formats/stream/common_grid.cpp
  ../detail/formats/stream/counterpart.cpp
  ../detail/formats/stream/dataset.cpp
  ../detail/formats/stream/feed.cpp
  ../detail/formats/stream/field_reader.cpp
  ../detail/formats/stream/filters.cpp
  ../detail/formats/stream/flat_blocks.cpp
  ../detail/formats/stream/jobs.cpp
  ../detail/formats/stream/limits.cpp
  ../detail/formats/stream/pieces.cpp
  ../detail/formats/stream/records.cpp
  ../detail/formats/stream/region.cpp
  ../detail/formats/stream/ruled_grid.cpp)

set_source_files_properties(../detail/formats/stream/filters.cpp PROPERTIES
  COMPILE_DEFINITIONS BLOCKFOLD_HAS_LZF=${BLOCKFOLD_HAS_LZF})
set_source_files_properties(../detail/formats/readers/netcdf/reader.cpp PROPERTIES
  COMPILE_DEFINITIONS BLOCKFOLD_HAS_NETCDF=${BLOCKFOLD_HAS_NETCDF})
set(decoders ZLIB::ZLIB)
if(BLOCKFOLD_HAS_NETCDF)
  list(APPEND decoders blockfold::netcdf_library)
endif()
if(BLOCKFOLD_HAS_LZF)
  list(APPEND decoders liblzf::liblzf)
endif()
foreach(part IN ITEMS blockfold_formats_metadata blockfold_formats_cells)
  blockfold_host_target(${part})
  blockfold_repeatable_target(${part} HOST_ONLY)
  blockfold_join_files(${part})
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/src)
  target_link_libraries(${part} PRIVATE blockfold_hdf5_headers ${decoders})
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()

add_library(blockfold_formats $<TARGET_OBJECTS:blockfold_formats_metadata> $<TARGET_OBJECTS:blockfold_formats_cells>
  ../detail/formats/quantity/integer_fingerprint.cpp
  ../detail/formats/stream/threads.cpp)
add_library(blockfold::formats ALIAS blockfold_formats)
blockfold_own_target(blockfold_formats)
target_link_libraries(blockfold_formats PUBLIC blockfold_diagnostics
  PRIVATE blockfold_hdf5 ${decoders} $<BUILD_INTERFACE:blockfold_hdf5_headers>)
set_target_properties(blockfold_formats PROPERTIES EXPORT_NAME formats POSITION_INDEPENDENT_CODE ON)
