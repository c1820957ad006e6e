#include <blockfold/detail/formats/readers/foreign.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string_view>

#include <blockfold/core/error.hpp>

namespace blockfold::formats::detail {
namespace {

struct Signature {
  /// For a folder, the file in it that has the signature.
  const char* member;
  std::string_view start;
  const char* name;
  const char* cure;
};

constexpr const char* by_netcdf =
    "to read it, install netCDF's library and build blockfold with -DBLOCKFOLD_WITH_NETCDF=ON";
constexpr const char* by_h5py = "copy its arrays to an HDF5 file, as with h5py";
constexpr const char* by_header = "name the folder that has its Header";

constexpr std::array signatures{
    Signature{"", "CDF\x01", "a classic netCDF file", by_netcdf},
    Signature{"", "CDF\x02", "a classic netCDF file", by_netcdf},
    Signature{"", "CDF\x05", "a classic netCDF file", by_netcdf},
    Signature{"", "\x0e\x03\x13\x01", "an HDF4 file", "`h4toh5` converts it"},
    Signature{"", "<VTKFile", "a VTK XML file", by_h5py},
    Signature{"", "<Xdmf", "an XDMF file", "name the HDF5 file that it describes"},
    Signature{"", "SIMPLE  =", "a FITS file", by_h5py},
    Signature{"", "\x93NUMPY", "a NumPy file", by_h5py},
    Signature{"", "MATLAB 5.0", "a MATLAB file from before version 7.3", "save it with -v7.3"},
    Signature{"", "\x1f\x8b", "a gzip archive", "`gunzip` unpacks it"},
    Signature{"Header", "CheckPointVersion", "an AMReX checkpoint", "name a plotfile of that run"},
    Signature{"", "FAB ((", "a part of an AMReX plotfile", by_header},
    Signature{"Cell_H", "", "a level of an AMReX plotfile", by_header},
    Signature{"md.idx", "ADIOS-BP", "an ADIOS2 output", "have ADIOS2 write with its HDF5 engine"},
    Signature{".zgroup", "{", "a Zarr store", by_h5py},
    Signature{"zarr.json", "{", "a Zarr store", by_h5py},
};

/// An XML file may have a prologue before its first element.
bool has(const std::filesystem::path& path, std::string_view start) {
  std::error_code error;
  if (!is_regular_file(path, error)) return false;
  std::string head(256, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head.starts_with(start) ||
         (start[0] == '<' && head[0] == '<' && head.find(start) != std::string::npos);
}

struct Layout {
  /// An object that only its files have.
  const char* mark;
  const char* name;
  const char* stores;
};

constexpr std::array layouts{
    Layout{"Parameters and Global Attributes", "Carpet", "ghosts and covered cells"},
    Layout{"VTKHDF", "VTKHDF", "ghosts, covered cells and several time steps"},
    Layout{"Info/KeyInfo", "GAMER", "covered cells"},
    Layout{"gridded_data_format", "yt's Grid Data Format", "covered cells"},
};

bool is_enzo_grid(const std::string& name) {
  return name.size() == 12 && name.starts_with("Grid") &&
         name.find_first_not_of("0123456789", 4) == std::string::npos;
}

[[noreturn]] void refuse(const File& file, const std::string& name, const std::string& stores) {
  file.refuse("has the layout of " + name + ", which blockfold cannot read yet; its datasets may hold " +
              stores + ", and OpenOptions::plain takes them as they are");
}

}  // namespace

void refuse_foreign_file(const std::string& path) {
  for (const auto& [member, start, name, cure] : signatures) {
    if (has(*member == 0 ? std::filesystem::path(path) : std::filesystem::path(path) / member, start))
      throw Error(path + ": is " + name + ", not an HDF5 file; " + cure);
  }
}

void refuse_foreign_layout(const File& file) {
  for (const auto& [mark, name, stores] : layouts) {
    if (file.has(mark)) refuse(file, name, stores);
  }
  if (std::ranges::any_of(file.links("/"), is_enzo_grid)) refuse(file, "Enzo", "covered cells");
}

}  // namespace blockfold::formats::detail
