#include <blockfold/detail/io/hdf5/stored.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace blockfold::detail::hdf5 {
namespace {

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

std::string without_padding(std::string text) {
  text.resize(std::strlen(text.c_str()));
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

}  // namespace

Stored Stored::dataset(const File& file, const std::string& path, hid_t access) {
  return {file, path, Handle(file.check(H5Dopen2(file.id(), path.c_str(), access), "open " + path))};
}

Stored Stored::attribute(const File& file, const std::string& object, const std::string& name) {
  const std::string whole = "the attribute " + name + (object == "/" ? "" : " of " + object);
  if (!file.has_attribute(object, name)) file.refuse(whole + " is missing");
  const hid_t id = H5Aopen_by_name(file.id(), object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT);
  return {file, whole, Handle(file.check(id, "open " + whole))};
}

Stored::Stored(const File& file, std::string name, Handle id)
    : file_(&file), name_(std::move(name)), id_(std::move(id)), is_attribute_(H5Iget_type(id_) == H5I_ATTR) {
  const std::string action = "describe " + name_;
  type_ = Handle(file.check(is_attribute_ ? H5Aget_type(id_) : H5Dget_type(id_), action));
  const Handle space(file.check(is_attribute_ ? H5Aget_space(id_) : H5Dget_space(id_), action));
  std::vector<hsize_t> extents(file.check(H5Sget_simple_extent_ndims(space), action));
  std::vector<hsize_t> limits(extents.size());
  file.check(H5Sget_simple_extent_dims(space, extents.data(), limits.data()), action);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] > std::min(limits[axis], hsize_t{1} << 62U)) {
      refuse("has an axis of " + std::to_string(extents[axis]) + " cells, and its limit is " +
             std::to_string(std::min(limits[axis], hsize_t{1} << 62U)));
    }
  }
  shape_.assign(extents.begin(), extents.end());
  if (H5Sget_simple_extent_type(space) == H5S_NULL) shape_ = {0};
}

const Stored& Stored::expect(const Shape& shape) const {
  if (shape != shape_)
    refuse("is " + describe(shape_) + ", but the file's other metadata make it " + describe(shape));
  check_size();
  return *this;
}

void Stored::check_size() const {
  // No stream that gzip wrote expands more than about a thousandfold.
  const double most = 0x1p24 + 1024 * static_cast<double>(file_->bytes());
  if (static_cast<double>(cells_in(shape_)) * static_cast<double>(H5Tget_size(type_)) > most)
    refuse("is declared as " + describe(shape_) +
           ", and the limit for metadata is 16 MiB and 1024 times the file's size");
}

Handle Stored::type_of(const char* member) const {
  if (member == nullptr) return Handle(H5Tcopy(type_));
  const int index = H5Tget_class(type_) == H5T_COMPOUND ? H5Tget_member_index(type_, member) : -1;
  if (index < 0) refuse(std::string("has no member ") + member);
  Handle type(H5Tget_member_type(type_, index));
  if (H5Tget_member_offset(type_, index) + H5Tget_size(type) > H5Tget_size(type_))
    refuse(std::string("has records too small for their member ") + member);
  return type;
}

void Stored::read_all(hid_t memory_type, const char* member, void* values) const {
  if (cells_in(shape_) == 0) return;
  const Handle record(member != nullptr ? H5Tcreate(H5T_COMPOUND, H5Tget_size(memory_type)) : -1);
  if (member != nullptr) H5Tinsert(record, member, 0, memory_type);
  const hid_t wanted = member != nullptr ? hid_t{record} : memory_type;
  if ((is_attribute_ ? H5Aread(id_, wanted, values)
                     : H5Dread(id_, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)) < 0)
    refuse_read();
}

void Stored::read(const Slab& slab, hid_t memory_type, hid_t space, void* cells) const {
  const Handle selection = select(shape_, slab);
  if (H5Dread(id_, memory_type, space, selection, H5P_DEFAULT, cells) < 0) refuse_read();
}

void Stored::refuse_read() const {
  const std::string cause = last_cause();
  const std::string filter = is_attribute_ ? "" : missing_filter(id_);
  file_->refuse("cannot read " + name_ + ": " +
                (filter.empty() ? cause : "this HDF5 lacks filter " + filter));
}

template <class T>
std::vector<T> Stored::all(const char* member) const {
  check_size();
  const std::optional<NumberType> stored = element_of(type_of(member));
  if (!stored || (std::is_integral_v<T> && stored->kind == NumberType::Kind::floating))
    refuse(std::is_integral_v<T> ? "does not hold integers" : "does not hold numbers");
  std::vector<T> values(cells_in(shape_));
  read_all(std::is_unsigned_v<T>       ? H5T_NATIVE_UINT64
           : std::is_integral_v<T>     ? H5T_NATIVE_INT64
           : std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE
                                       : H5T_NATIVE_LDOUBLE,
           member, values.data());
  return values;
}

template std::vector<std::int64_t> Stored::all(const char*) const;
template std::vector<std::uint64_t> Stored::all(const char*) const;
template std::vector<double> Stored::all(const char*) const;
template std::vector<long double> Stored::all(const char*) const;

template <>
std::vector<std::string> Stored::all(const char* member) const {
  check_size();
  const Handle stored = type_of(member);
  if (H5Tget_class(stored) != H5T_STRING) refuse("does not hold text");
  const auto count = static_cast<std::size_t>(cells_in(shape_));
  std::vector<std::string> texts;
  texts.reserve(count);
  if (H5Tis_variable_str(stored) > 0) {
    std::vector<char*> pointers(count);
    read_all(stored, member, static_cast<void*>(pointers.data()));
    for (char* const pointer : pointers) {
      texts.push_back(without_padding(pointer != nullptr ? pointer : ""));
      H5free_memory(pointer);
    }
  } else {
    const std::size_t width = H5Tget_size(stored);
    std::string letters(count * width, '\0');
    read_all(stored, member, letters.data());
    for (std::size_t index = 0; index < count; ++index)
      texts.push_back(without_padding(letters.substr(index * width, width)));
  }
  return texts;
}

}  // namespace blockfold::detail::hdf5
