find_package(nlohmann_json CONFIG REQUIRED GLOBAL)

# All that does not use Kokkos. The library reads and reduces the cells, so this takes far longer to optimise than to run.
add_library(cli_host OBJECT
  commands/binned.cpp
  commands/commands.cpp
  commands/diff.cpp
  commands/eval.cpp
  commands/histogram.cpp
  commands/list.cpp
  commands/locate.cpp
  commands/profile.cpp
  commands/stats.cpp
  guard.cpp
  options.cpp
  output/evaluations.cpp
  output/value.cpp)
blockfold_host_target(cli_host)
blockfold_repeatable_target(cli_host HOST_ONLY)
blockfold_join_files(cli_host)
target_compile_options(cli_host PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_include_directories(cli_host PRIVATE ${PROJECT_BINARY_DIR}/src)
target_link_libraries(cli_host PRIVATE apps_common blockfold_hdf5_headers CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

blockfold_add_program(blockfold-cli digests.cpp main.cpp)
target_link_libraries(blockfold-cli PRIVATE cli_host apps_parallel blockfold::formats blockfold::hdf5 blockfold_hdf5_headers)
set_target_properties(blockfold-cli PROPERTIES OUTPUT_NAME blockfold)
