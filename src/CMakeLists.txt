configure_file(blockfold/core/config.hpp.in blockfold/core/config.hpp)

# What is compiled once, and by the host compiler whatever the backend.
add_library(blockfold_compiled OBJECT
  blockfold/core/agreement.cpp
  blockfold/core/error.cpp
  blockfold/core/ranks.cpp
  blockfold/detail/grouping/agreement.cpp
  blockfold/detail/grouping/edge_list.cpp
  blockfold/detail/grouping/strided_memory.cpp
  blockfold/detail/host/dispatch.cpp
  blockfold/detail/host/grouped/exact/digit_table.cpp
  blockfold/detail/host/grouped/exact/rounding.cpp
  blockfold/detail/host/grouped/window_rows.cpp
  blockfold/detail/host/kernels/exponent_table.cpp
  blockfold/detail/host/load/array_tiles.cpp
  blockfold/detail/mesh/layout/counted.cpp
  blockfold/detail/mesh/layout/ghost_copies.cpp
  blockfold/detail/mesh/layout/layout.cpp
  blockfold/detail/mesh/layout/measures.cpp
  blockfold/detail/mesh/layout/parts.cpp
  blockfold/detail/mesh/layout/region.cpp
  blockfold/detail/mesh/layout/region_tree.cpp
  blockfold/detail/mesh/layout/tree.cpp
  blockfold/detail/quantile/brackets.cpp
  blockfold/detail/quantile/host_sieve.cpp
  blockfold/detail/quantile/peers.cpp
  blockfold/detail/quantile/picks.cpp
  blockfold/detail/quantile/radix_select.cpp
  blockfold/detail/quantile/search.cpp
  blockfold/detail/quantile/search_each.cpp
  blockfold/detail/ranks/collective.cpp
  blockfold/detail/ranks/failure.cpp
  blockfold/detail/ranks/packed_totals.cpp
  blockfold/detail/ranks/placement.cpp
  blockfold/detail/ranks/stages.cpp
  blockfold/detail/ranks/state_table.cpp
  blockfold/detail/reducer/digest_words.cpp
  blockfold/mesh/axis.cpp)
blockfold_host_target(blockfold_compiled)
target_include_directories(blockfold_compiled PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(blockfold_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  # The folds are strict and optimised whatever flags the rest of the build has.
  target_compile_options(blockfold_compiled PRIVATE $<IF:$<CONFIG:Debug>,-O1,-O3> -fno-fast-math -ffp-contract=off)
endif()

add_library(blockfold $<TARGET_OBJECTS:blockfold_compiled>)
add_library(blockfold::blockfold ALIAS blockfold)
set_target_properties(blockfold PROPERTIES LINKER_LANGUAGE CXX)
if(NOT PROJECT_IS_TOP_LEVEL)
  # As after an install, a parent's warnings do not reach into these headers.
  set_target_properties(blockfold PROPERTIES SYSTEM ON)
endif()
target_compile_features(blockfold PUBLIC cxx_std_20)
if(BLOCKFOLD_PASS_FLAGS)
  target_compile_options(blockfold INTERFACE ${BLOCKFOLD_PASSED_FLAGS})
endif()
target_link_libraries(blockfold PUBLIC Kokkos::kokkos)
target_include_directories(blockfold PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(BLOCKFOLD_HAS_HIGHWAY)
  target_sources(blockfold_compiled PRIVATE
    blockfold/detail/host/kernels/bin_kernels.cpp
    blockfold/detail/host/kernels/bracket_kernels.cpp
    blockfold/detail/host/kernels/digit_kernels.cpp
    blockfold/detail/host/kernels/exact_kernels.cpp
    blockfold/detail/host/kernels/hash_kernels.cpp
    blockfold/detail/host/kernels/kernels.cpp
    blockfold/detail/host/kernels/moment_kernels.cpp
    blockfold/detail/host/kernels/row_kernels.cpp
    blockfold/detail/host/kernels/search_kernels.cpp
    blockfold/detail/host/kernels/term_kernels.cpp)
  target_link_libraries(blockfold_compiled PRIVATE hwy::hwy)
  target_link_libraries(blockfold PRIVATE hwy::hwy)
endif()

include(Diagnostics.cmake)

if(BLOCKFOLD_HAS_MPI)
  add_library(blockfold_mpi
    blockfold/detail/ranks/mpi/progress.cpp
    blockfold/detail/ranks/mpi/reduction.cpp
    blockfold/detail/ranks/transport.cpp)
  add_library(blockfold::mpi ALIAS blockfold_mpi)
  blockfold_own_target(blockfold_mpi)
  set_target_properties(blockfold_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(blockfold_mpi PUBLIC blockfold MPI::MPI_CXX)
endif()

if(BLOCKFOLD_HAS_HDF5)
  set(hdf5_libraries HDF5::HDF5)
  if(HDF5_IS_PARALLEL)
    find_package(MPI REQUIRED COMPONENTS C GLOBAL)
    list(APPEND hdf5_libraries MPI::MPI_C)
  endif()
  # For the targets that include hdf5.h. A user of the component need not.
  add_library(blockfold_hdf5_headers INTERFACE)
  target_link_libraries(blockfold_hdf5_headers INTERFACE ${hdf5_libraries})
  target_compile_definitions(blockfold_hdf5_headers INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

  add_library(blockfold_hdf5_compiled OBJECT
    blockfold/detail/io/agreement.cpp
    blockfold/detail/io/hdf5/file.cpp
    blockfold/detail/io/hdf5/handle.cpp
    blockfold/detail/io/hdf5/output_file.cpp
    blockfold/detail/io/hdf5/stored.cpp
    blockfold/detail/io/header.cpp
    blockfold/detail/io/mesh_group.cpp
    blockfold/detail/io/pending_file.cpp
    blockfold/detail/io/reader.cpp
    blockfold/detail/io/writer.cpp
    blockfold/detail/io/xdmf.cpp
    blockfold/diagnostics/write_diagnostics.cpp)
  blockfold_host_target(blockfold_hdf5_compiled)
  blockfold_repeatable_target(blockfold_hdf5_compiled HOST_ONLY)
  target_include_directories(blockfold_hdf5_compiled PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(blockfold_hdf5_compiled PRIVATE blockfold_hdf5_headers)
  set_target_properties(blockfold_hdf5_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)

  add_library(blockfold_hdf5 $<TARGET_OBJECTS:blockfold_hdf5_compiled>)
  add_library(blockfold::hdf5 ALIAS blockfold_hdf5)
  set_target_properties(blockfold_hdf5 PROPERTIES EXPORT_NAME hdf5 LINKER_LANGUAGE CXX)
  target_link_libraries(blockfold_hdf5 PUBLIC blockfold PRIVATE ${hdf5_libraries})
endif()
