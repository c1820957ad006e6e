#include <blockfold/detail/io/hdf5/output_file.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace blockfold::detail::hdf5 {
namespace {

/// More than any one step adds to a file besides its data.
constexpr double metadata_bytes = 0x1p16;

/// With no cache, a chunk takes its room in the file as it is written.
Handle plain_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_sec2(access);
  H5Pset_cache(access, 0, 1, 0, 1);
  return access;
}

/// Without times, the same snapshot is the same bytes.
Handle timeless(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  H5Pset_obj_track_times(properties, false);
  return properties;
}

Handle utf8_link() {
  Handle properties(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_char_encoding(properties, H5T_CSET_UTF8);
  return properties;
}

haddr_t end_of(hid_t file) {
  haddr_t end = 0;
  H5Fget_eoa(file, &end);
  return end;
}

std::string system_cause() { return "cannot be written: " + std::generic_category().message(errno); }

/// False if there is no room. A file system that cannot say passes.
bool claim([[maybe_unused]] int descriptor, [[maybe_unused]] double begin, [[maybe_unused]] double bytes) {
#ifdef __linux__
  return fallocate(descriptor, 0, static_cast<off_t>(begin), static_cast<off_t>(bytes)) == 0 ||
         (errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
#else
  return true;
#endif
}

}  // namespace

bool OutputFile::can_share([[maybe_unused]] const std::string& path) {
#ifdef H5_HAVE_PARALLEL
  // ROMIO takes all before a colon for the name of a file system, and MPI has no portable way to escape one.
  return path.find(':') == std::string::npos;
#else
  return false;
#endif
}

OutputFile::OutputFile(const std::string& name, hid_t id) : File(name, Handle(id)) {
  descriptor_ = descriptor_of(check(id, "be written"));
}

OutputFile OutputFile::create(const std::string& path, const std::string& name) {
  // HDF5 does not recover from a failure to write the first bytes either.
  const int probe = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const std::string problem = probe < 0 || !claim(probe, 0, metadata_bytes) ? system_cause() : "";
  if (probe >= 0) ::close(probe);
  if (!problem.empty()) File(name, {}).refuse(problem);
  const Handle creation = timeless(H5P_FILE_CREATE);
  const Handle access = plain_access();
  return {name, H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access)};
}

OutputFile OutputFile::reopen(const std::string& path, const std::string& name,
                              [[maybe_unused]] const Ranks& ranks) {
  const Handle access = plain_access();
#ifdef H5_HAVE_PARALLEL
  if (ranks.size() > 1)
    H5Pset_fapl_mpio(access, MPI_Comm_f2c(transport_of(ranks)->communicator()), MPI_INFO_NULL);
#endif
  return {name, H5Fopen(path.c_str(), H5F_ACC_RDWR, access)};
}

OutputFile::~OutputFile() {
#ifdef __linux__
  if (id() < 0 || descriptor_ < 0 || H5Fflush(id(), H5F_SCOPE_LOCAL) >= 0) return;
  const int scratch = memfd_create("blockfold", MFD_CLOEXEC);
  if (scratch < 0) return;
  dup2(scratch, descriptor_);
  ::close(scratch);
#endif
}

void OutputFile::reserve(double bytes) {
  const auto end = static_cast<double>(end_of(id()));
  if (descriptor_ < 0 || end + bytes + metadata_bytes <= reserved_) return;
  if (!claim(descriptor_, end, bytes + 2 * metadata_bytes)) refuse(system_cause());
  reserved_ = end + bytes + 2 * metadata_bytes;
}

void OutputFile::close() {
  check(H5Fflush(id(), H5F_SCOPE_LOCAL), "be written");
  if (descriptor_ >= 0 &&
      (ftruncate(descriptor_, static_cast<off_t>(end_of(id()))) != 0 || fsync(descriptor_) != 0))
    refuse(system_cause());
  check(H5Fclose(release()), "be closed");
}

void OutputFile::add_group(const std::string& path) {
  reserve(0);
  const Handle properties = timeless(H5P_GROUP_CREATE);
  H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  const Handle group(
      check(H5Gcreate2(id(), path.c_str(), H5P_DEFAULT, properties, H5P_DEFAULT), "hold " + path));
}

Handle OutputFile::add_dataset(const std::string& path, NumberType element, const Shape& shape,
                               const Shape& chunk, int gzip) {
  const Handle properties = timeless(H5P_DATASET_CREATE);
  if (chunk.empty()) {
    H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
  } else {
    H5Pset_chunk(properties, static_cast<int>(chunk.size()),
                 std::vector<hsize_t>(chunk.begin(), chunk.end()).data());
  }
  if (!chunk.empty() && gzip > 0) {
    if (H5Zfilter_avail(H5Z_FILTER_DEFLATE) <= 0) refuse("cannot be compressed: this HDF5 lacks gzip");
    H5Pset_shuffle(properties);
    H5Pset_deflate(properties, gzip);
  }
  reserve(chunk.empty() ? static_cast<double>(cells_in(shape)) * element.bytes : 0);
  return Handle(check(H5Dcreate2(id(), path.c_str(), native_type(element), make_space(shape), utf8_link(),
                                 properties, H5P_DEFAULT),
                      "hold " + path));
}

void OutputFile::write(hid_t dataset, const Shape& shape, const Slab& slab, NumberType element,
                       const void* cells) const {
  // The handles outlive the check, because releasing one clears HDF5's errors.
  const Handle type = native_type(element);
  const Handle from = make_space(slab.count);
  const Handle to = select(shape, slab);
  check(H5Dwrite(dataset, type, from, to, H5P_DEFAULT, cells), "be written");
}

void OutputFile::add_attribute(const std::string& object, const char* name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const char* const letters = text.c_str();
  add_attribute(object, name, type, {}, static_cast<const void*>(&letters));
}

void OutputFile::add_attribute(const std::string& object, const char* name, hid_t type, const Shape& shape,
                               const void* values) {
  reserve(0);
  const Handle owner(check(H5Oopen(id(), object.c_str(), H5P_DEFAULT), "open " + object));
  const Handle attribute(
      check(H5Acreate2(owner, name, type, make_space(shape), H5P_DEFAULT, H5P_DEFAULT), "be written"));
  check(H5Awrite(attribute, type, values), "be written");
}

}  // namespace blockfold::detail::hdf5
