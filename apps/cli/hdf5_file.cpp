#include "cli/hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "common/nearest.hpp"

namespace cli {
namespace {

/// Owns any HDF5 identifier.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle(Handle&&) = delete;
  Handle& operator=(const Handle&) = delete;
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// The innermost message on HDF5's error stack, which is the one that names the cause.
std::string last_cause() {
  std::string cause = "unknown cause";
  const auto keep = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &cause);
  std::erase(cause, '\n');
  return cause;
}

/// The first filter that a dataset needs and this HDF5 lacks, or "".
std::string missing_filter(hid_t dataset) {
  const Handle properties(H5Dget_create_plist(dataset));
  for (int index = 0; index < H5Pget_nfilters(properties); ++index) {
    char name[64] = {};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, index, nullptr, nullptr, nullptr, sizeof name - 1, name, nullptr);
    if (H5Zfilter_avail(filter) <= 0) return std::to_string(filter) + " (" + name + ")";
  }
  return "";
}

}  // namespace

template <class Result>
Result Hdf5File::check(Result result, const std::string& action) const {
  if (result < 0) refuse("cannot " + action + ": " + last_cause());
  return result;
}

Hdf5File::Hdf5File(std::string path) : path_(std::move(path)) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  if (std::filesystem::is_directory(path_)) refuse("is a folder, not an HDF5 file");
  if (!std::ifstream(path_)) refuse(std::generic_category().message(errno));
  if (H5Fis_hdf5(path_.c_str()) == 0) refuse("is not an HDF5 file");
  file_ = check(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "be opened");
}

Hdf5File::~Hdf5File() { H5Fclose(file_); }

void Hdf5File::refuse(const std::string& problem) const { throw std::runtime_error(path_ + ": " + problem); }

std::vector<std::string> Hdf5File::names() const {
  std::vector<std::string> links;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* found) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, collect, &links), "be listed");
  std::erase_if(links, [&](const std::string& name) {
    const Handle object(check(H5Oopen(file_, name.c_str(), H5P_DEFAULT), "open " + name));
    return H5Iget_type(object) != H5I_DATASET;
  });
  return links;
}

Dataset Hdf5File::describe(const std::string& name) const {
  Dataset result;
  result.name = name.substr(std::min(name.find_first_not_of('/'), name.size()));
  const Handle dataset(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  if (dataset < 0) {
    const std::string cause = last_cause();
    const std::vector<std::string> known = names();
    if (std::ranges::find(known, result.name) != known.end()) refuse("cannot open " + name + ": " + cause);
    refuse("has no dataset " + name + apps::suggest_nearest(result.name, known));
  }

  const std::string action = "describe " + name;
  const Handle type(check(H5Dget_type(dataset), action));
  result.numeric = H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT;
  for (const char* attribute : {"scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned"}) {
    result.packed |= H5Aexists(dataset, attribute) > 0;
  }

  const Handle space(check(H5Dget_space(dataset), action));
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space), action));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr), action);
  result.shape.assign(extents.begin(), extents.end());
  result.cells = H5Sget_simple_extent_type(space) == H5S_NULL || std::ranges::count(extents, 0) > 0 ? 0 : 1;
  for (const hsize_t extent : extents) result.cells *= static_cast<double>(extent);
  return result;
}

void Hdf5File::read(const Dataset& dataset, double* values) const {
  if (dataset.cells == 0) return;
  const std::string action = "read " + dataset.name;
  const Handle handle(check(H5Dopen2(file_, dataset.name.c_str(), H5P_DEFAULT), action));
  // HDF5 leaves the cells of unwritten chunks alone if the dataset has no fill value.
  std::fill_n(values, static_cast<std::size_t>(dataset.cells), 0.0);
  if (H5Dread(handle, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0) return;
  const std::string cause = last_cause();
  const std::string filter = missing_filter(handle);
  refuse("cannot " + action + ": " + (filter.empty() ? cause : "this HDF5 lacks filter " + filter));
}

}  // namespace cli
