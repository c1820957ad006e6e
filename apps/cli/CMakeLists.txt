# CMake finds HDF5 and MPI through their C compiler wrappers.
enable_language(C)
find_package(HDF5 1.10 REQUIRED COMPONENTS C GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)

add_library(cli_hdf5 INTERFACE)
target_link_libraries(cli_hdf5 INTERFACE HDF5::HDF5)
if(HDF5_IS_PARALLEL)
  find_package(MPI REQUIRED COMPONENTS C GLOBAL)
  target_link_libraries(cli_hdf5 INTERFACE MPI::MPI_C)
  target_compile_definitions(cli_hdf5 INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

add_library(cli_files STATIC hdf5_file.cpp report.cpp)
blockfold_host_target(cli_files)
target_link_libraries(cli_files PRIVATE apps_common cli_hdf5 fmt::fmt nlohmann_json::nlohmann_json)

blockfold_add_program(blockfold-cli main.cpp statistics.cpp)
target_link_libraries(blockfold-cli PRIVATE cli_files)
set_target_properties(blockfold-cli PROPERTIES OUTPUT_NAME blockfold)
