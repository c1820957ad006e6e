#include <blockfold/detail/formats/stream/holdings.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <vector>

#include <blockfold/core/error.hpp>

#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;

/// HDF5 ends a numbered series at its first gap. So many numbers beyond are tried, to notice that.
constexpr std::int64_t widest_gap = 256;

double size_of(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t bytes = file_size(path, error);
  return error ? 0 : static_cast<double>(bytes);
}

template <class Get>
std::string text_from(const Get& get) {
  std::string text(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(text.data(), text.size() + 1);
  return text;
}

double bytes_of_external_files(const hdf5::Stored& dataset, hid_t properties) {
  const double needed = declared_bytes(dataset.shape(), H5Tget_size(dataset.type()));
  double bytes = 0;
  for (int index = 0; index < H5Pget_external_count(properties) && bytes < needed; ++index) {
    char name[4096] = {};
    off_t offset = 0;
    hsize_t size = 0;
    H5Pget_external(properties, index, sizeof name - 1, name, &offset, &size);
    const double taken = std::min(static_cast<double>(size), needed - bytes);
    if (size_of(name) < static_cast<double>(offset) + taken)
      dataset.refuse("has its values in " + std::string(name) + ", which is missing or too short");
    bytes += taken;
  }
  return bytes;
}

/// In a source's name "%b" stands for its number, and "%%" for "%".
std::string numbered(const std::string& pattern, std::int64_t number) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escape = pattern[at] == '%' && at + 1 < pattern.size();
    if (is_escape) ++at;
    name += is_escape && pattern[at] == 'b' ? std::to_string(number) : pattern.substr(at, 1);
  }
  return name;
}

/// The first of the places where HDF5 looks, in its order, that has the file; or else the likeliest.
fs::path find_source(const fs::path& own, const fs::path& name) {
  if (name == ".") return own;
  const fs::path relative = name.is_absolute() ? name.filename() : name;
  std::vector<fs::path> places;
  if (name.is_absolute()) places.push_back(name);
  const char* const variable = std::getenv("HDF5_VDS_PREFIX");
  const std::string prefixes = variable != nullptr ? variable : "";
  std::istringstream list(prefixes);
  for (std::string prefix; std::getline(list, prefix, ':');) {
    if (!prefix.empty()) places.push_back(prefix / relative);
  }
  if (const std::string origin = "${ORIGIN}"; prefixes.starts_with(origin))
    places.push_back(absolute(own).parent_path().concat('/' + prefixes.substr(origin.size())) / relative);
  std::error_code error;
  places.insert(places.end(),
                {own.parent_path() / relative, relative, canonical(own, error).parent_path() / relative});
  const auto found =
      std::ranges::find_if(places, [&](const fs::path& place) { return exists(place, error); });
  return found != places.end() ? *found : own.parent_path() / name;
}

/// How many cells of a selection, which may have no end, lie within a shape.
std::int64_t cells_within(hid_t selection, const Shape& shape) {
  if (H5Sget_select_type(selection) == H5S_SEL_ALL || cells_in(shape) == 0) return cells_in(shape);
  if (H5Sget_simple_extent_ndims(selection) != std::ssize(shape)) return 0;
  if (H5Sget_select_type(selection) != H5S_SEL_HYPERSLABS) return H5Sget_select_npoints(selection);
  const Handle clipped(H5Scopy(selection));
  const std::vector<hsize_t> origin(shape.size(), 0);
  const std::vector<hsize_t> one(shape.size(), 1);
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  H5Sselect_hyperslab(clipped, H5S_SELECT_AND, origin.data(), nullptr, one.data(), extents.data());
  return H5Sget_select_npoints(clipped);
}

/// The cells in each repetition of a selection that has no end.
std::int64_t cells_in_period(hid_t selection) {
  std::vector<hsize_t> counts(std::max(H5Sget_simple_extent_ndims(selection), 0));
  std::vector<hsize_t> blocks(counts.size());
  H5Sget_regular_hyperslab(selection, nullptr, nullptr, counts.data(), blocks.data());
  std::erase(counts, H5S_UNLIMITED);
  counts.insert(counts.end(), blocks.begin(), blocks.end());
  return std::max<std::int64_t>(cells_in({counts.begin(), counts.end()}), 1);
}

/// Whether a few more files can be opened. Even to share a file, HDF5 opens it once more.
bool has_spare_descriptors() {
  std::array<std::ifstream, 4> spare;
  for (std::ifstream& stream : spare) stream.open("/dev/null");
  return spare.back().is_open() || errno != EMFILE;
}

/// Raises this process's limit as far as it may, if it is nearly reached.
bool make_spare_descriptors() {
  if (has_spare_descriptors()) return true;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::min(2 * limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
  return has_spare_descriptors();
}

}  // namespace

struct Holdings::Mapping {
  /// The file that has the virtual dataset, and the mode that it is open in.
  fs::path own;
  unsigned mode;
  std::string file;
  std::string dataset;
  /// The selections in the virtual dataset, which has this shape, and in the source.
  Handle to;
  Shape shape;
  Handle from;

  fs::path path(std::int64_t number) const { return find_source(own, numbered(file, number)); }
  bool is_series() const { return numbered(file + dataset, 0) != numbered(file + dataset, 1); }
};

Holdings::Holdings(const hdf5::Stored& dataset) : top_(dataset.file().name()) { add(dataset); }

void Holdings::refuse(const std::string& file, const std::string& problem) const {
  throw Error(top_ + ": its virtual dataset needs " + file + ": " + problem);
}

// NOLINTBEGIN(misc-no-recursion): a source is entered once.
void Holdings::add(const hdf5::Stored& dataset) {
  const Handle properties(H5Dget_create_plist(dataset.id()));
  // A link may have led to another file.
  const fs::path own =
      text_from([&](char* to, std::size_t room) { return H5Fget_name(dataset.id(), to, room); });
  bytes_ += size_of(own) + bytes_of_external_files(dataset, properties);
  if (H5Pget_layout(properties) != H5D_VIRTUAL) return;
  unsigned mode = 0;
  H5Fget_intent(Handle(H5Iget_file_id(dataset.id())), &mode);
  std::size_t count = 0;
  H5Pget_virtual_count(properties, &count);
  for (std::size_t index = 0; index < count; ++index) {
    add_mapping({own, mode, text_from([&](char* to, std::size_t room) {
                   return H5Pget_virtual_filename(properties, index, to, room);
                 }),
                 text_from([&](char* to, std::size_t room) {
                   return H5Pget_virtual_dsetname(properties, index, to, room);
                 }),
                 Handle(H5Pget_virtual_vspace(properties, index)), dataset.shape(),
                 Handle(H5Pget_virtual_srcspace(properties, index))});
  }
}

void Holdings::add_mapping(const Mapping& mapping) {
  const std::int64_t cells = cells_within(mapping.to, mapping.shape);
  const std::int64_t period = mapping.is_series() ? cells_in_period(mapping.to) : cells;
  const std::int64_t sources =
      mapping.is_series() ? count_sources(mapping, (cells + period - 1) / period) : 1;
  for (std::int64_t number = 0; number < sources; ++number) {
    const Shape shape = hold(mapping, number);
    const std::int64_t held = cells_within(mapping.from, shape);
    // The cells of a whole source are taken in order, so if it has grown they stay in place only along one
    // axis.
    if (held < period ||
        (held > period && H5Sget_select_type(mapping.from) == H5S_SEL_ALL && shape.size() > 1))
      refuse(mapping.path(number).filename(),
             numbered(mapping.dataset, number) + " is " + hdf5::describe(shape) + ", and has " +
                 std::to_string(held) + " cells for a part of " + std::to_string(period));
  }
}

Shape Holdings::hold(const Mapping& mapping, std::int64_t number) {
  const fs::path path = mapping.path(number);
  const std::string name = numbered(mapping.dataset, number);
  std::error_code error;
  const auto [entry, is_new] = held_.try_emplace({canonical(path, error), name});
  if (error) refuse(path.filename(), error.message());
  Held& held = entry->second;
  if (!is_new && !held.shape) refuse(path.filename(), name + " is made of itself");
  if (!is_new) return *held.shape;

  if (!is_regular_file(path)) refuse(path.filename(), "is not an HDF5 file");
  if (!make_spare_descriptors())
    refuse("more than " + std::to_string(held_.size() - 1) + " open files",
           "raise the limit with `ulimit -n`");
  Handle id(H5Fopen(path.c_str(), mapping.mode, H5P_DEFAULT));
  if (id < 0) refuse(path.filename(), hdf5::last_cause());
  const hdf5::File file(top_ + ": its virtual dataset needs " + path.filename().string(), std::move(id));
  const hdf5::Stored source = hdf5::Stored::dataset(file, name);
  H5Iinc_ref(source.id());
  held.dataset = Handle(source.id());
  add(source);
  held.shape = source.shape();
  return source.shape();
}
// NOLINTEND(misc-no-recursion)

std::int64_t Holdings::count_sources(const Mapping& mapping, std::int64_t known) {
  std::int64_t count = std::max<std::int64_t>(known, 1);
  for (std::int64_t number = count; number < known + widest_gap; ++number) {
    const fs::path path = mapping.path(number);
    if (size_of(path) == 0) continue;
    const Handle file(H5Fopen(path.c_str(), mapping.mode, H5P_DEFAULT));
    if (file < 0 || H5Lexists(file, numbered(mapping.dataset, number).c_str(), H5P_DEFAULT) > 0)
      count = number + 1;
  }
  return count;
}

}  // namespace blockfold::formats::detail
