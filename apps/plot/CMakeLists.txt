# The program is one file that can be copied anywhere: a zip archive, which Python runs. Its first line names the Python
# that has its packages, which need not be the first on the PATH.
set(python "/usr/bin/env python3")
if(BLOCKFOLD_PYTHON)
  set(python ${BLOCKFOLD_PYTHON})
endif()
set(first_line ${CMAKE_CURRENT_BINARY_DIR}/first_line)
set(archive ${CMAKE_CURRENT_BINARY_DIR}/modules.zip)
set(program ${PROJECT_BINARY_DIR}/bin/blockfold-plot)

file(GLOB modules RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS __main__.py blockfold_plot/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
file(WRITE ${first_line} "#!${python}\n")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip ${modules}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${first_line} ${archive} OUTPUT_FILE ${program} COMMAND_ERROR_IS_FATAL ANY)
file(CHMOD ${program} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(PROGRAMS ${program} TYPE BIN)
