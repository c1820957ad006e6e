# Finds netCDF's shared C library, as the target blockfold::netcdf_library.
#
# netCDF's own package is not used, because it also passes on the HDF5 that netCDF was built with. On Debian that is
# the serial one, which would then compete with the parallel one for blockfold's own calls.

find_path(NetCDF_INCLUDE_DIR netcdf_mem.h)
find_library(NetCDF_LIBRARY netcdf)
mark_as_advanced(NetCDF_INCLUDE_DIR NetCDF_LIBRARY)
if(EXISTS "${NetCDF_INCLUDE_DIR}/netcdf_meta.h")
  file(STRINGS "${NetCDF_INCLUDE_DIR}/netcdf_meta.h" NetCDF_VERSION REGEX "#define +NC_VERSION ")
  string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" NetCDF_VERSION "${NetCDF_VERSION}")
endif()
# A static one would need all its own dependencies to be named.
set(NetCDF_SHARED_LIBRARY "")
if(NetCDF_LIBRARY AND NOT NetCDF_LIBRARY MATCHES "\\${CMAKE_STATIC_LIBRARY_SUFFIX}$")
  set(NetCDF_SHARED_LIBRARY "${NetCDF_LIBRARY}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(NetCDF REQUIRED_VARS NetCDF_SHARED_LIBRARY NetCDF_INCLUDE_DIR NetCDF_VERSION
  VERSION_VAR NetCDF_VERSION)
if(NetCDF_FOUND AND NOT TARGET blockfold::netcdf_library)
  add_library(blockfold::netcdf_library UNKNOWN IMPORTED GLOBAL)
  set_target_properties(blockfold::netcdf_library PROPERTIES
    IMPORTED_LOCATION "${NetCDF_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${NetCDF_INCLUDE_DIR}")
endif()
