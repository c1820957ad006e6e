cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(blockfold REQUIRED)
add_executable(consumer first_reduction.cpp)
target_link_libraries(consumer PRIVATE blockfold::blockfold)
