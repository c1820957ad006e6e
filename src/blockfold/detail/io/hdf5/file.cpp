#include <blockfold/detail/io/hdf5/file.hpp>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::hdf5 {

File File::open(const std::string& path, const std::string& name) {
  File file(name, {});
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) file.refuse(error.message());
  if (is_directory(status)) file.refuse("is a folder, not an HDF5 file");
  if (!is_regular_file(status)) file.refuse("is a pipe or a device, not an HDF5 file");
  if (!std::ifstream(path)) file.refuse(std::generic_category().message(errno));
  if (H5Fis_hdf5(path.c_str()) == 0) file.refuse("is not an HDF5 file");
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_sec2(access);
  file.id_ = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  if (file.id_ < 0 && last_cause() == std::generic_category().message(EWOULDBLOCK))
    file.refuse("is locked by a program that is writing it");
  file.check(file.id(), "be opened");
  return file;
}

std::int64_t File::bytes() const {
  hsize_t size = 0;
  check(H5Fget_filesize(id_, &size), "tell its size");
  return static_cast<std::int64_t>(size);
}

bool File::has(const std::string& path) const { return H5Lexists(id_, path.c_str(), H5P_DEFAULT) > 0; }

bool File::has_attribute(const std::string& object, const std::string& attribute) const {
  // A damaged attribute must not pass for a missing one.
  return check(H5Aexists_by_name(id_, object.c_str(), attribute.c_str(), H5P_DEFAULT),
               "read the attributes of " + object) > 0;
}

std::vector<std::string> File::links(const std::string& group) const {
  const Handle opened(check(H5Gopen2(id_, group.c_str(), H5P_DEFAULT), "open " + group));
  unsigned order = 0;
  H5Pget_link_creation_order(Handle(H5Gget_create_plist(opened)), &order);
  std::vector<std::string> names;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                          void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  check(H5Literate(opened, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr, collect,
                   &names),
        "list " + group);
  return names;
}

void File::refuse(const std::string& problem) const { throw Error(name_ + ": " + problem); }

int descriptor_of(hid_t object) {
  const Handle file(H5Iget_file_id(object));
  void* descriptor = nullptr;
  if (H5Pget_driver(Handle(H5Fget_access_plist(file))) != H5FD_SEC2 ||
      H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) < 0) {
    return -1;
  }
  return *static_cast<int*>(descriptor);
}

}  // namespace blockfold::detail::hdf5
