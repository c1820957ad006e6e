# A Kokkos may be built with CUDA or HIP as a CMake language. Then each file that includes it must be in that language.

if(NOT Kokkos_COMPILE_LANGUAGE MATCHES "^(CUDA|HIP)$")
  return()
endif()

if(Kokkos_COMPILE_LANGUAGE STREQUAL CUDA AND CMAKE_VERSION VERSION_LESS 3.25.2)
  message(FATAL_ERROR "blockfold: this Kokkos has CUDA as a CMake language, for which C++20 needs CMake 3.25.2 or later")
endif()
if(NOT DEFINED CMAKE_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES)
  set(CMAKE_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES ${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES})
endif()
set(CMAKE_${Kokkos_COMPILE_LANGUAGE}_EXTENSIONS OFF)
enable_language(${Kokkos_COMPILE_LANGUAGE})

function(blockfold_use_device_language)
  string(TOLOWER ${Kokkos_COMPILE_LANGUAGE} language)
  target_compile_features(blockfold PUBLIC ${language}_std_20)
  get_property(targets GLOBAL PROPERTY BLOCKFOLD_KOKKOS_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(files ${target} SOURCES)
    list(FILTER files INCLUDE REGEX "[.]cpp$")
    list(TRANSFORM files PREPEND ${folder}/ REGEX "^[^/]")
    set_source_files_properties(${files} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  endforeach()
endfunction()

# By then every target has all its files.
cmake_language(DEFER CALL blockfold_use_device_language)
