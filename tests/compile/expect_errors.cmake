# Builds TARGET in BUILD_DIR, and checks that its errors are exactly those that the comments in SOURCE announce.

execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_COMMAND} --build ${BUILD_DIR} --target ${TARGET}
  OUTPUT_VARIABLE log ERROR_VARIABLE log)
string(REGEX REPLACE "[][;]" "" log "${log}")
string(REGEX MATCHALL "[0-9]: error: [^\n]*" errors "${log}")
file(STRINGS ${SOURCE} announced REGEX "// error: ")

foreach(line IN LISTS announced)
  string(REGEX REPLACE ".*// error: " "" text "${line}")
  set(match -1)
  foreach(error IN LISTS errors)
    string(FIND "${error}" "${text}" at)
    if(at GREATER -1)
      list(FIND errors "${error}" match)
    endif()
  endforeach()
  if(match EQUAL -1)
    message(SEND_ERROR "No error said: ${text}")
  else()
    list(REMOVE_AT errors ${match})
  endif()
endforeach()

foreach(error IN LISTS errors)
  message(SEND_ERROR "Unexpected: ${error}")
endforeach()
