#include <blockfold/detail/formats/readers/objects.hpp>

#include <set>

// H5Lvisit would give up on the whole file at the first object that it cannot open.

namespace blockfold::formats::detail {
namespace {

using blockfold::detail::hdf5::File;
using blockfold::detail::hdf5::Handle;
using ObjectKind = Object::Kind;

/// The same for all the links to an object.
std::string identity_of(const File& file, const std::string& path) {
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info{};
  file.check(H5Oget_info_by_name3(file.id(), path.c_str(), &info, H5O_INFO_BASIC, H5P_DEFAULT),
             "open " + path);
  return {reinterpret_cast<const char*>(&info.token), sizeof info.token};
#else
  H5O_info_t info{};
  file.check(H5Oget_info_by_name2(file.id(), path.c_str(), &info, H5O_INFO_BASIC, H5P_DEFAULT),
             "open " + path);
  return std::to_string(info.addr);
#endif
}

/// A hard link has the kind `other`.
std::vector<Object> links_of(const File& file, const std::string& group) {
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* to) -> herr_t {
    if (link->type == H5L_TYPE_HARD || link->type == H5L_TYPE_EXTERNAL)
      static_cast<std::vector<Object>*>(to)->push_back(
          {name, link->type == H5L_TYPE_HARD ? ObjectKind::other : ObjectKind::external_link});
    return 0;
  };
  std::vector<Object> links;
  file.check(H5Literate_by_name(file.id(), group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect,
                                &links, H5P_DEFAULT),
             group == "/" ? "be listed" : "list " + group);
  for (Object& link : links) link.path.insert(0, group == "/" ? "" : group + '/');
  return links;
}

}  // namespace

ObjectKind kind_of(const File& file, const std::string& path) {
  const Handle object(H5Oopen(file.id(), path.c_str(), H5P_DEFAULT));
  if (object < 0 || H5Iget_type(object) == H5I_DATASET) return ObjectKind::dataset;
  return H5Iget_type(object) == H5I_GROUP ? ObjectKind::group : ObjectKind::other;
}

std::vector<Object> objects_of(const File& file) {
  std::vector<Object> objects;
  std::vector<Object> waiting;
  std::set<std::string> entered;
  const auto enter = [&](const std::string& group) {
    if (!entered.insert(identity_of(file, group)).second) return;
    const std::vector<Object> links = links_of(file, group);
    waiting.insert(waiting.end(), links.rbegin(), links.rend());
  };
  for (enter("/"); !waiting.empty();) {
    Object& object = objects.emplace_back(waiting.back());
    waiting.pop_back();
    if (object.kind != ObjectKind::external_link) object.kind = kind_of(file, object.path);
    if (object.kind == ObjectKind::group) enter(object.path);
  }
  return objects;
}

std::vector<std::string> attributes_of(const File& file, const std::string& object) {
  const auto collect = [](hid_t /*object*/, const char* name, const H5A_info_t* /*about*/,
                          void* to) -> herr_t {
    static_cast<std::vector<std::string>*>(to)->emplace_back(name);
    return 0;
  };
  std::vector<std::string> names;
  file.check(H5Aiterate_by_name(file.id(), object.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect,
                                &names, H5P_DEFAULT),
             "read the attributes of " + object);
  return names;
}

}  // namespace blockfold::formats::detail
