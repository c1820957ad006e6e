add_executable(app_tests program.cpp heat_test.cpp)
blockfold_host_target(app_tests)
add_dependencies(app_tests blockfold-heat)
target_include_directories(app_tests PRIVATE ..)
target_link_libraries(app_tests PRIVATE GTest::gmock_main)
target_compile_options(app_tests PRIVATE -O0)
target_compile_definitions(app_tests PRIVATE PROGRAMS="${PROJECT_BINARY_DIR}/bin" INPUTS="${PROJECT_SOURCE_DIR}/inputs")
add_test(NAME app_tests COMMAND app_tests --gtest_brief=1)
set_tests_properties(app_tests PROPERTIES LABELS apps)

if(TARGET blockfold-cli)
  add_dependencies(app_tests blockfold-cli)
  target_sources(app_tests PRIVATE stats_test.cpp)
  target_link_libraries(app_tests PRIVATE cli_hdf5 nlohmann_json::nlohmann_json)

  set(BLOCKFOLD_REFERENCE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Files written by other programs, with expected.json; the tests that read them are left out if it is missing")
  if(EXISTS ${BLOCKFOLD_REFERENCE_DATA}/expected.json)
    target_compile_definitions(app_tests PRIVATE REFERENCE_DATA="${BLOCKFOLD_REFERENCE_DATA}")
  endif()
endif()

add_test(NAME first_reduction COMMAND first_reduction)
set_tests_properties(first_reduction PROPERTIES
  PASS_REGULAR_EXPRESSION "mass 507904, peak 62 at \\(31, 31, 0\\), norm 4031.49")

if(TARGET blockfold-bench)
  # Not a timing: the benchmark fails if a rival's results differ from blockfold's.
  add_test(NAME bench_rivals_agree COMMAND blockfold-bench --repetitions 1 --seconds 0.0001 "48|16x16|1x8")
endif()
