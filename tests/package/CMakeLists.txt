cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(blockfold REQUIRED COMPONENTS mpi)
add_executable(consumer first_reduction.cpp)
target_link_libraries(consumer PRIVATE blockfold::blockfold)
add_executable(mpi_consumer mesh_integral.cpp)
target_link_libraries(mpi_consumer PRIVATE blockfold::mpi)
