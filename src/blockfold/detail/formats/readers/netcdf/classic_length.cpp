#include <blockfold/detail/formats/readers/netcdf/classic_length.hpp>

#include <netcdf.h>
#include <netcdf_mem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/readers/netcdf/library.hpp>

// The library takes whatever lies beyond the end of a file for zeros, and does not tell where a variable is.
// But it keeps within an image in memory. So it is shown the file's image, followed by a margin whose bytes
// we choose: a cell is in the file if it can be read, and does not change with the margin.

namespace blockfold::formats::detail::netcdf {
namespace {

constexpr std::size_t most_header_bytes = 16 << 20;

/// The library reads a header in blocks, of which the last may reach this far beyond it.
constexpr std::size_t margin_bytes = 8192;

constexpr int most_rank = 32;

/// A variable takes far more memory than its entry, and the library finds an attribute by searching its list.
constexpr std::size_t most_variables = 1 << 16;
constexpr std::size_t most_attributes = 1 << 13;

/// A file's bytes and then the margin, mapped so that only the pages that are used take memory.
class Image {
 public:
  explicit Image(const RawFile& file)
      : bytes_(static_cast<std::size_t>(file.bytes())),
        start_(static_cast<char*>(mmap(nullptr, size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
               Unmap{size()}) {
    const std::size_t pages = bytes_ - bytes_ % sysconf(_SC_PAGESIZE);
    if (data() == MAP_FAILED ||
        (pages > 0 &&
         mmap(data(), pages, PROT_READ, MAP_PRIVATE | MAP_FIXED, file.descriptor(), 0) == MAP_FAILED) ||
        mprotect(data() + pages, size() - pages, PROT_READ | PROT_WRITE) != 0)
      file.path().refuse("cannot be mapped, to check its length: " + std::generic_category().message(errno));
    file.read(static_cast<std::int64_t>(pages), static_cast<std::int64_t>(bytes_ - pages), data() + pages);
  }

  char* data() const { return start_.get(); }
  std::size_t size() const { return bytes_ + margin_bytes; }
  void fill_margin(int byte) const { std::memset(data() + bytes_, byte, margin_bytes); }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* start) const {
      if (start != MAP_FAILED) munmap(start, size);
    }
  };

  std::size_t bytes_;
  std::unique_ptr<char, Unmap> start_;
};

[[noreturn]] void refuse_header(const RawFile& file, const std::string& cause) {
  file.path().refuse("has a header that is damaged or cut short: " + cause);
}

/// The library allocates for a count before it reads what is counted, and copies a name of any length to its
/// caller. So this first steps over the header, and keeps nothing.
class CountCheck {
 public:
  CountCheck(const RawFile& file, const Image& image)
      : file_(&file),
        rest_(image.data(), std::min(static_cast<std::size_t>(file.bytes()), most_header_bytes)) {}

  void pass_header() {
    const char version = take(4).back();
    count_bytes_ = version == 5 ? 8 : 4;
    take(count_bytes_);
    for (std::size_t left = list("dimensions", most_variables); left > 0; --left) {
      pass_name();
      take(count_bytes_);
    }
    pass_attributes();
    for (std::size_t left = list("variables", most_variables); left > 0; --left) {
      pass_name();
      take(count(count_bytes_, "a variable's dimensions") * count_bytes_);
      pass_attributes();
      bytes_of_type();
      // Its size and its offset.
      take(count_bytes_ + (version == 1 ? 4 : 8));
    }
  }

 private:
  /// Each item is padded to a multiple of four bytes.
  std::string_view take(std::size_t bytes) {
    const std::size_t padded = (bytes + 3) / 4 * 4;
    if (padded > rest_.size())
      refuse_header(*file_, "it reaches beyond the end of the file, or beyond 16 MiB");
    return std::exchange(rest_, rest_.substr(padded)).substr(0, bytes);
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    for (const char byte : take(bytes)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  std::size_t count(std::size_t least_bytes_each, const std::string& what) {
    const std::uint64_t value = number(count_bytes_);
    if (value > rest_.size() / least_bytes_each)
      refuse_header(*file_,
                    "it has no room for all " + what + ", of which it declares " + std::to_string(value));
    return value;
  }

  /// A list begins with a tag, and each of its items with a name and a number.
  std::size_t list(const std::string& items, std::size_t most) {
    take(4);
    const std::size_t length = count(2 * count_bytes_, "its " + items);
    if (length > most)
      file_->path().refuse("lists " + std::to_string(length) + ' ' + items + ", and the limit is " +
                           std::to_string(most));
    return length;
  }

  void pass_name() {
    const std::uint64_t bytes = number(count_bytes_);
    if (bytes > NC_MAX_NAME) refuse_header(*file_, "a name has more than 256 bytes");
    take(bytes);
  }

  std::size_t bytes_of_type() {
    // From NC_BYTE to NC_UINT64.
    constexpr std::array<std::size_t, 11> sizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = number(4);
    if (type < NC_BYTE || type > NC_UINT64) refuse_header(*file_, "there is no type " + std::to_string(type));
    return sizes[type - NC_BYTE];
  }

  void pass_attributes() {
    for (std::size_t left = list("attributes", most_attributes); left > 0; --left) {
      pass_name();
      const std::size_t bytes = bytes_of_type();
      take(count(bytes, "an attribute's values") * bytes);
    }
  }

  const RawFile* file_;
  std::string_view rest_;
  std::size_t count_bytes_ = 4;
};

class LengthCheck {
 public:
  LengthCheck(const RawFile& file, const Image& image) : file_(&file), image_(&image), opened_(open()) {
    check(nc_inq_nvars(opened_.id(), &variables_));
    if (variables_ == 0) file.path().refuse("has no variables");
  }

  void check_cells() const {
    for (int variable = 0; variable < variables_; ++variable) check_cells(variable);
  }

 private:
  int open() const {
    int id = 0;
    check(nc_open_mem("image", NC_NOWRITE, image_->size(), image_->data(), &id));
    return id;
  }

  void check_cells(int variable) const {
    const int id = opened_.id();
    std::array<char, NC_MAX_NAME + 1> name{};
    nc_type type = NC_NAT;
    int rank = 0;
    check(nc_inq_var(id, variable, name.data(), &type, &rank, nullptr, nullptr));
    if (rank < 0 || rank > most_rank)
      refuse_header(*file_, std::string(name.data()) + " has more than 32 dimensions");
    std::array<int, most_rank> dimensions{};
    check(nc_inq_vardimid(id, variable, dimensions.data()));
    std::size_t cell_bytes = 0;
    check(nc_inq_type(id, type, nullptr, &cell_bytes));

    auto bytes = static_cast<double>(cell_bytes);
    std::string shape;
    std::vector<std::size_t> last;
    for (int axis = 0; axis < rank; ++axis) {
      std::size_t size = 0;
      check(nc_inq_dimlen(id, dimensions[axis], &size));
      if (size >> 62U != 0) refuse_header(*file_, "a dimension has the length " + std::to_string(size));
      bytes *= static_cast<double>(size);
      shape.append(axis == 0 ? ", which is " : " by ").append(std::to_string(size));
      last.push_back(size - 1);
    }
    if (bytes == 0 || (bytes < static_cast<double>(file_->bytes()) && holds(variable, last))) return;
    file_->path().refuse("is cut short: its " + std::to_string(file_->bytes()) +
                         " bytes do not hold all of " + name.data() + shape);
  }

  bool holds(int variable, const std::vector<std::size_t>& cell) const {
    const std::vector<std::size_t> one(cell.size(), 1);
    std::array<std::uint64_t, 2> values{};
    for (int turn = 0; turn < 2; ++turn) {
      image_->fill_margin(turn);
      if (nc_get_vara(opened_.id(), variable, cell.data(), one.data(), &values[turn]) != NC_NOERR)
        return false;
    }
    return values[0] == values[1];
  }

  void check(int status) const {
    if (status != NC_NOERR) refuse_header(*file_, nc_strerror(status));
  }

  const RawFile* file_;
  const Image* image_;
  Opened opened_;
  int variables_ = 0;
};

}  // namespace

void check_classic_length(const RawFile& file) {
  const Image image(file);
  CountCheck(file, image).pass_header();
  LengthCheck(file, image).check_cells();
}

}  // namespace blockfold::formats::detail::netcdf
