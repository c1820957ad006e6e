if(BLOCKFOLD_BUILD_BENCH)
  add_subdirectory(bench)
endif()
