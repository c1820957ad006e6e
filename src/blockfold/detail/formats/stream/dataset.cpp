#include <blockfold/detail/formats/stream/dataset.hpp>

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <limits>
#include <mutex>
#include <system_error>
#include <utility>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/stream/filters.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {
namespace {

using hdf5::Handle;

/// A thread holds two buffers of a chunk's size, so larger chunks are left to HDF5.
constexpr std::int64_t most_decoded_bytes = 1 << 24;

/// Reading through the gaps among so many cells is cheaper than more calls, unless they are wide.
constexpr std::int64_t widest_span(std::int64_t cells) { return 8 * cells + 2048; }

/// Lets this thread use HDF5.
class Turn {
  inline static std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  hdf5::Quiet quiet_;
};

hdf5::Stored open(const hdf5::File& file, const std::string& path, const OpenOptions& options,
                  hid_t access = H5P_DEFAULT) {
  const Watch watch(options);
  return hdf5::Stored::dataset(file, path, access);
}

/// If its chunks are filtered, HDF5 keeps one, so that the pieces of a chunk do not each decode it.
hdf5::Stored open_with_cache(const hdf5::File& file, const std::string& path, const OpenOptions& options) {
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  {
    const hdf5::Stored stored = open(file, path, options);
    const Handle properties(file.check(H5Dget_create_plist(stored.id()), "describe " + path));
    const auto cells = static_cast<std::size_t>(cells_in(chunk_of(stored)));
    if (H5Pget_nfilters(properties) > 0)
      H5Pset_chunk_cache(access, 521, std::max<std::size_t>(cells * H5Tget_size(stored.type()), 1 << 20), 1);
  }
  return open(file, path, options, access);
}

template <int Bytes>
void unshuffle(const std::byte* __restrict planes, std::byte* __restrict cells, std::int64_t count) {
  for (std::int64_t cell = 0; cell < count; ++cell) {
    for (int byte = 0; byte < Bytes; ++byte) cells[cell * Bytes + byte] = planes[byte * count + cell];
  }
}

template <int Bytes>
void swap_bytes(std::byte* cells, std::int64_t count) {
  for (; count > 0; --count, cells += Bytes) {
    for (int byte = 0; byte < Bytes / 2; ++byte) std::swap(cells[byte], cells[Bytes - 1 - byte]);
  }
}

}  // namespace

Shape chunk_of(const hdf5::Stored& dataset) {
  const Handle properties(H5Dget_create_plist(dataset.id()));
  std::vector<hsize_t> chunk(dataset.shape().size(), 1);
  const auto rank = static_cast<int>(chunk.size());
  if (H5Pget_layout(properties) == H5D_CHUNKED &&
      (H5Pget_chunk(properties, rank, chunk.data()) != rank || std::ranges::count(chunk, 0) > 0)) {
    dataset.refuse("has chunks that contradict its shape");
  }
  return {chunk.begin(), chunk.end()};
}

NumberType widened(const hdf5::Stored& stored) {
  const bool is_extended = precision_of(stored.type()).digits > std::numeric_limits<double>::digits;
  return {stored.element().value().kind, is_extended ? static_cast<int>(sizeof(long double)) : 8};
}

Handle memory_type(NumberType element) {
  return element.bytes > 8 ? Handle(H5Tcopy(H5T_NATIVE_LDOUBLE)) : hdf5::native_type(element);
}

Dataset::Dataset(const hdf5::File& file, const std::string& path, const OpenOptions& options)
    : stored_(open_with_cache(file, path, options)), holdings_(stored_) {
  const Handle properties(H5Dget_create_plist(stored_.id()));
  chunk_ = chunk_of(stored_);
  choose_type();
  check_declared_size(stored_, stored_.shape(), holdings_.bytes());
  const H5D_layout_t layout = H5Pget_layout(properties);
  if (layout == H5D_CHUNKED) use_chunks(properties);
  if ((layout != H5D_CONTIGUOUS && layout != H5D_COMPACT) || H5Pget_external_count(properties) != 0) return;
  const hsize_t held = H5Dget_storage_size(stored_.id());
  const auto needed = static_cast<hsize_t>(cells_in(stored_.shape())) * stored_bytes_;
  if (held != needed && (held != 0 || layout == H5D_COMPACT))
    stored_.refuse("needs " + std::to_string(needed) + " bytes for its shape, but has " +
                   std::to_string(held));
  if (layout == H5D_CONTIGUOUS && held > 0 && is_standard_) use_file();
}

void Dataset::choose_type() {
  element_ = stored_.element().value();
  stored_bytes_ = element_.bytes;
  if (std::has_single_bit(static_cast<unsigned>(element_.bytes)) && element_.bytes <= 8) {
    const Handle type = hdf5::native_type(element_);
    is_standard_ = H5Tequal(type, stored_.type()) > 0;
    if (!is_standard_ && element_.kind != NumberType::Kind::boolean) {
      H5Tset_order(type, std::endian::native == std::endian::little ? H5T_ORDER_BE : H5T_ORDER_LE);
      is_standard_ = is_swapped_ = H5Tequal(type, stored_.type()) > 0;
    }
  }
  if (!is_standard_) element_ = widened(stored_);
}

void Dataset::use_file() {
  const haddr_t address = H5Dget_offset(stored_.id());
  if (address >= haddr_t{1} << 62U) stored_.refuse("lies beyond the end of the file");
  descriptor_ = hdf5::descriptor_of(stored_.id());
  address_ = static_cast<std::int64_t>(address);
}

void Dataset::use_chunks(hid_t properties) {
  unsigned options = 0;
  H5Pget_chunk_opts(properties, &options);
  if (cells_in(chunk_) > (std::int64_t{1} << 32) / stored_bytes_)
    stored_.refuse("has chunks of " + hdf5::describe(chunk_) + ", and the limit is 4 GiB");
  const bool is_small = cells_in(chunk_) * stored_bytes_ <= most_decoded_bytes;
  decodes_chunks_ = is_standard_ && is_small && options == 0;
  for (int index = 0; index < H5Pget_nfilters(properties); ++index) {
    unsigned parameter = 0;
    std::size_t parameters = 1;
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, index, nullptr, &parameters, &parameter, 0, nullptr, nullptr);
    filters_.push_back(filter);
    const bool is_shuffle =
        filter == H5Z_FILTER_SHUFFLE && index == 0 && std::cmp_equal(parameter, stored_bytes_);
    if (!is_shuffle && (!can_decompress(filter) || index + 1 < H5Pget_nfilters(properties)))
      decodes_chunks_ = false;
  }
  needs_one_reader_ = !decodes_chunks_ && !filters_.empty() && cells_in(chunk_) > piece_cells;
}

std::int64_t Dataset::scratch_bytes() const {
  const std::int64_t cells =
      decodes_chunks_ ? (filters_.empty() ? 1 : 2) * cells_in(chunk_) : widest_span(piece_cells);
  return cells * element_.bytes;
}

void Dataset::read(const Slab& slab, std::byte* cells, Scratch& scratch) const {
  const std::int64_t count = cells_in(slab.count);
  if (descriptor_ >= 0) {
    read_contiguous(slab, cells, scratch);
  } else if (!decodes_chunks_ || !read_chunks(slab, cells, scratch)) {
    std::fill_n(cells, count * element_.bytes, std::byte{});
    const Turn turn;
    return stored_.read(to_hdf5(slab), memory_type(element_), hdf5::make_space(slab.count), cells);
  }
  if (is_swapped_ && element_.bytes > 1)
    (element_.bytes == 8 ? swap_bytes<8> : element_.bytes == 4 ? swap_bytes<4> : swap_bytes<2>)(cells, count);
}

void Dataset::read_bytes(std::int64_t offset, std::int64_t count, std::byte* cells) const {
  for (std::int64_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, cells + done, count - done, address_ + offset + done);
    if (got == 0) stored_.refuse("reaches beyond the end of the file");
    if (got < 0 && errno != EINTR)
      stored_.refuse("cannot be read: " + std::generic_category().message(errno));
    done += std::max<ssize_t>(got, 0);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): once for each axis at most.
void Dataset::read_contiguous(const Slab& slab, std::byte* cells, Scratch& scratch) const {
  const Shape& whole = stored_.shape();
  std::int64_t first = 0;
  std::int64_t span = 1;
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    first = first * whole[axis] + slab.begin[axis];
    span = (span - 1) * whole[axis] + slab.count[axis];
  }
  const std::int64_t count = cells_in(slab.count);
  const int bytes = element_.bytes;
  if (span == count) return read_bytes(first * bytes, count * bytes, cells);
  if (span <= widest_span(count)) {
    read_bytes(first * bytes, span * bytes, scratch.cells.room_for(span * bytes));
    return copy_box(slab, bytes, scratch.cells.data(), {slab.begin, whole}, cells, slab);
  }
  const auto axis =
      std::ranges::find_if(slab.count, [](std::int64_t extent) { return extent > 1; }) - slab.count.begin();
  Slab layer = slab;
  layer.count[axis] = 1;
  for (std::int64_t step = 0; step < slab.count[axis]; ++step, ++layer.begin[axis])
    read_contiguous(layer, cells + step * (count / slab.count[axis]) * bytes, scratch);
}

bool Dataset::read_chunks(const Slab& slab, std::byte* cells, Scratch& scratch) const {
  const Tiling parts(slab, chunk_, 0);
  Slab chunk{slab.begin, chunk_};
  for (std::int64_t index = 0; index < parts.size(); ++index) {
    const Slab part = parts[index];
    for (std::size_t axis = 0; axis < chunk_.size(); ++axis)
      chunk.begin[axis] = part.begin[axis] - part.begin[axis] % chunk_[axis];
    if (chunk.begin != scratch.chunk && !load_chunk(chunk.begin, scratch)) return false;
    copy_box(part, element_.bytes, scratch.cells.data(), chunk, cells, slab);
  }
  return true;
}

bool Dataset::load_chunk(const Shape& begin, Scratch& scratch) const {
  scratch.chunk.clear();
  const std::int64_t whole = cells_in(chunk_) * element_.bytes;
  const auto refuse = [&](const std::string& problem) { stored_.refuse("has a damaged chunk: " + problem); };
  std::vector<hsize_t> offset(begin.begin(), begin.end());
  offset.push_back(0);
  hsize_t size = 0;
  std::uint32_t skipped = 0;
  {
    const Turn turn;
    if (H5Dget_chunk_storage_size(stored_.id(), offset.data(), &size) < 0 || size == 0) return false;
    if (std::cmp_greater(size, 2 * whole + 4096)) refuse("it has " + std::to_string(size) + " bytes");
    std::byte* const bytes = scratch.cells.room_for(static_cast<std::int64_t>(size));
#if H5_VERSION_GE(2, 0, 0)
    std::size_t room = size;
    const herr_t status = H5Dread_chunk2(stored_.id(), H5P_DEFAULT, offset.data(), &skipped, bytes, &room);
#else
    const herr_t status = H5Dread_chunk(stored_.id(), H5P_DEFAULT, offset.data(), &skipped, bytes);
#endif
    if (status < 0) refuse(hdf5::last_cause());
  }
  for (std::size_t index = filters_.size(); index-- > 0;) {
    if ((skipped >> index & 1U) != 0) continue;
    std::byte* const decoded = scratch.spare.room_for(whole);
    if (filters_[index] != H5Z_FILTER_SHUFFLE) {
      size = decompress(filters_[index], scratch.cells.data(), size, decoded, whole);
      if (size == 0) refuse("it cannot be decompressed");
    } else if (std::cmp_equal(size, whole)) {
      constexpr void (*by_width[])(const std::byte*, std::byte*, std::int64_t) = {unshuffle<1>, unshuffle<2>,
                                                                                  unshuffle<4>, unshuffle<8>};
      by_width[std::countr_zero(static_cast<unsigned>(element_.bytes))](scratch.cells.data(), decoded,
                                                                        cells_in(chunk_));
    }
    std::swap(scratch.cells, scratch.spare);
  }
  if (std::cmp_not_equal(size, whole))
    refuse("it has " + std::to_string(size) + " bytes, and needs " + std::to_string(whole));
  scratch.chunk = begin;
  return true;
}

}  // namespace blockfold::formats::detail
