# The optional dependencies. Each has a switch BLOCKFOLD_WITH_NAME, and sets BLOCKFOLD_HAS_NAME to 1 or 0.

# blockfold_find(NAME WANTED PURPOSE package argument...) takes find_package's arguments. With AUTO it looks only if
# this build would use the package, which is what WANTED says.
macro(blockfold_find name wanted purpose package)
  set(BLOCKFOLD_WITH_${name} AUTO CACHE STRING "${package}, for ${purpose}: ON, OFF or AUTO")
  set_property(CACHE BLOCKFOLD_WITH_${name} PROPERTY STRINGS AUTO ON OFF)
  string(TOUPPER "${BLOCKFOLD_WITH_${name}}" choice)
  set(BLOCKFOLD_HAS_${name} 0)
  if(choice AND (${wanted} OR NOT choice STREQUAL "AUTO"))
    find_package(${package} ${ARGN} QUIET)
    if(${package}_FOUND)
      set(BLOCKFOLD_HAS_${name} 1)
    elseif(NOT choice STREQUAL "AUTO")
      message(FATAL_ERROR "blockfold: BLOCKFOLD_WITH_${name} is on, but ${package} was not found; set ${package}_ROOT")
    endif()
  endif()
  blockfold_summarise(${name} ${BLOCKFOLD_HAS_${name}} "${purpose}")
endmacro()

macro(blockfold_summarise name is_on purpose)
  set(word off)
  if("${is_on}")
    set(word "on ")
  endif()
  string(APPEND BLOCKFOLD_SUMMARY "\n     ${word}  ${name}: ${purpose}")
endmacro()

set(always TRUE)
blockfold_find(HIGHWAY always "the SIMD folds" hwy 1.0 CONFIG)

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI 3 removed")
blockfold_find(MPI always "the mpi component" MPI COMPONENTS CXX)

# CMake finds HDF5 through its C compiler wrapper.
if(NOT DEFINED BLOCKFOLD_WITH_HDF5 OR BLOCKFOLD_WITH_HDF5)
  include(CheckLanguage)
  check_language(C)
  if(CMAKE_C_COMPILER)
    enable_language(C)
  endif()
endif()
if(BLOCKFOLD_HAS_MPI AND NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ON)
endif()
blockfold_find(HDF5 CMAKE_C_COMPILER_LOADED "the hdf5 component" HDF5 1.10.3 COMPONENTS C)

blockfold_find(LZF BLOCKFOLD_HAS_FORMATS "h5py's lzf filter in the formats component" liblzf CONFIG GLOBAL)

# Before 4.8 it cannot open a file that the same HDF5 already has open.
list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
blockfold_find(NETCDF BLOCKFOLD_HAS_FORMATS "netCDF's classic files and coordinates in the formats component" NetCDF 4.8)
if(BLOCKFOLD_HAS_NETCDF)
  cmake_path(GET NetCDF_LIBRARY PARENT_PATH BLOCKFOLD_NETCDF_LIBRARY_DIR)
endif()

set(programs FALSE)
if(BLOCKFOLD_BUILD_APPS OR BLOCKFOLD_BUILD_TESTS OR BLOCKFOLD_BUILD_BENCH)
  set(programs TRUE)
endif()
blockfold_find(KOKKOS_KERNELS programs "blockfold-poisson" KokkosKernels CONFIG HINTS ${Kokkos_DIR}/../KokkosKernels)
# Trilinos gives its target another name.
set(BLOCKFOLD_KOKKOS_KERNELS "")
foreach(kernels IN ITEMS KokkosKernels::all_libs Kokkos::kokkoskernels)
  if(BLOCKFOLD_HAS_KOKKOS_KERNELS AND TARGET ${kernels})
    set(BLOCKFOLD_KOKKOS_KERNELS ${kernels})
  endif()
endforeach()

if(BLOCKFOLD_BUILD_BENCH AND NOT BLOCKFOLD_ON_GPU)
  blockfold_find(EIGEN always "a rival in the benchmark" Eigen3 CONFIG)
  blockfold_find(OPENBLAS always "a rival in the benchmark" OpenBLAS CONFIG)
endif()

function(blockfold_check_python result python)
  execute_process(COMMAND ${python} -c "import h5py, matplotlib" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The system's Python comes first, unless only another has the packages.
if(BLOCKFOLD_BUILD_APPS OR BLOCKFOLD_BUILD_TESTS)
  set(search python3 HINTS /usr/bin DOC "A Python with h5py, matplotlib and, for the tests, pytest")
  find_program(BLOCKFOLD_PYTHON ${search} VALIDATOR blockfold_check_python)
  find_program(BLOCKFOLD_PYTHON ${search})
endif()
