set(BLOCKFOLD_REFERENCE_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
  "Files written by other programs, with expected.json; the tests that read them are left out if it is missing")

add_executable(write_samples ../io/write_samples.cpp)
blockfold_own_target(write_samples)
target_include_directories(write_samples PRIVATE ..)
target_link_libraries(write_samples PRIVATE blockfold::diagnostics blockfold::hdf5 GTest::gtest)
target_compile_options(write_samples PRIVATE -O0)

list(APPEND test_environment BLOCKFOLD=$<TARGET_FILE:blockfold-cli> WRITE_SAMPLES=$<TARGET_FILE:write_samples>
  HAS_LZF=${BLOCKFOLD_HAS_LZF} HAS_NETCDF=${BLOCKFOLD_HAS_NETCDF} REFERENCE_DATA=${BLOCKFOLD_REFERENCE_DATA}
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/hdf5.supp)

# The command as it is without netCDF, for the price of one object: this one is linked in place of the library's.
if(BLOCKFOLD_HAS_NETCDF AND NOT BLOCKFOLD_ON_GPU AND NOT BUILD_SHARED_LIBS)
  add_executable(blockfold_without_netcdf $<TARGET_OBJECTS:blockfold-cli>
    ${PROJECT_SOURCE_DIR}/src/blockfold/detail/formats/readers/netcdf/reader.cpp)
  blockfold_own_target(blockfold_without_netcdf)
  target_compile_definitions(blockfold_without_netcdf PRIVATE BLOCKFOLD_HAS_NETCDF=0)
  target_link_libraries(blockfold_without_netcdf PRIVATE
    cli_host apps_parallel blockfold::formats blockfold::hdf5 blockfold_hdf5_headers)
  list(APPEND test_environment WITHOUT_NETCDF=$<TARGET_FILE:blockfold_without_netcdf>)
elseif(NOT BLOCKFOLD_HAS_NETCDF)
  list(APPEND test_environment WITHOUT_NETCDF=$<TARGET_FILE:blockfold-cli>)
endif()

blockfold_add_pytest(command_tests apps --ignore test_damage.py --ignore test_binary_damage.py
  --ignore test_patch_damage.py --ignore test_netcdf_damage.py --ignore test_reference.py)
blockfold_add_pytest(damage_tests damage test_damage.py test_binary_damage.py test_patch_damage.py
  test_netcdf_damage.py)
if(EXISTS ${BLOCKFOLD_REFERENCE_DATA}/expected.json)
  blockfold_add_pytest(reference_tests apps test_reference.py)
endif()
