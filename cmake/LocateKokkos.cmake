# Finds Kokkos: a parent project's, the user's, or else, if asked, Debian's.

set(BLOCKFOLD_DEBIAN_KOKKOS never CACHE STRING
  "When to unpack Debian's Kokkos: never, if-missing, or always (newest, oldest)")
set_property(CACHE BLOCKFOLD_DEBIAN_KOKKOS PROPERTY STRINGS never if-missing newest oldest)

set(BLOCKFOLD_KOKKOS_BACKEND "" CACHE STRING "A backend that Kokkos must have, such as CUDA, HIP or SYCL")

if(TARGET Kokkos::kokkos)
  # A Kokkos that is built with the parent has no package to set the variables that describe it.
  get_target_property(kokkos_is_imported Kokkos::kokkos IMPORTED)
  if(NOT kokkos_is_imported AND Kokkos_SOURCE_DIR)
    get_directory_property(Kokkos_DEVICES DIRECTORY ${Kokkos_SOURCE_DIR} DEFINITION KOKKOS_ENABLED_DEVICES)
    foreach(setting IN ITEMS COMPILE_LANGUAGE CUDA_ARCHITECTURES HIP_ARCHITECTURES)
      get_directory_property(Kokkos_${setting} DIRECTORY ${Kokkos_SOURCE_DIR} DEFINITION KOKKOS_${setting})
    endforeach()
  endif()
  set(BLOCKFOLD_KOKKOS_IS "the parent project's Kokkos (${Kokkos_DEVICES})")
  return()
endif()

if(BLOCKFOLD_DEBIAN_KOKKOS MATCHES "^(newest|oldest)$")
  set(flavour ${BLOCKFOLD_DEBIAN_KOKKOS})
else()
  # Two searches, because some releases of Kokkos accept only their own major version.
  set(chosen_directory "${Kokkos_DIR}")
  find_package(Kokkos 5 CONFIG QUIET)
  if(NOT Kokkos_FOUND)
    set(Kokkos_DIR "${chosen_directory}" CACHE PATH "The folder that holds KokkosConfig.cmake" FORCE)
    find_package(Kokkos 4.5 CONFIG QUIET)
  endif()
  set(flavour newest)
endif()

if(NOT Kokkos_FOUND AND NOT BLOCKFOLD_DEBIAN_KOKKOS STREQUAL "never")
  execute_process(COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/unpack-kokkos.sh ${flavour}
    OUTPUT_VARIABLE BLOCKFOLD_KOKKOS_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(BLOCKFOLD_KOKKOS_PREFIX)
    find_package(Kokkos CONFIG PATHS ${BLOCKFOLD_KOKKOS_PREFIX} NO_DEFAULT_PATH)
  endif()
endif()

if(NOT Kokkos_FOUND)
  message(FATAL_ERROR
    "blockfold needs Kokkos 4.5 or later, and found none. Install it, for example with "
    "`spack install kokkos +openmp cxxstd=20` or from https://github.com/kokkos/kokkos, and set the environment "
    "variable Kokkos_ROOT to its prefix.")
endif()
set(BLOCKFOLD_KOKKOS_IS "Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) from ${Kokkos_DIR}")
if(BLOCKFOLD_KOKKOS_BACKEND AND NOT BLOCKFOLD_KOKKOS_BACKEND IN_LIST Kokkos_DEVICES)
  unset(Kokkos_DIR CACHE)
  message(FATAL_ERROR "blockfold found ${BLOCKFOLD_KOKKOS_IS}, which has no ${BLOCKFOLD_KOKKOS_BACKEND}; "
    "set the environment variable Kokkos_ROOT to the prefix of one that has.")
endif()
