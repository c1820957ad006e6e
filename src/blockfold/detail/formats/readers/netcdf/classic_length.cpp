#include <blockfold/detail/formats/readers/netcdf/classic_length.hpp>

#include <netcdf.h>
#include <netcdf_mem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <blockfold/detail/formats/raw/numbers.hpp>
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

/// A file's first bytes and then the margin, mapped so that only the pages that are used take memory.
class Image {
 public:
  Image(const RawFile& file, std::size_t bytes)
      : bytes_(bytes),
        start_(static_cast<char*>(mmap(nullptr, size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
               Unmap{size()}) {
    const std::size_t pages = bytes - bytes % sysconf(_SC_PAGESIZE);
    if (data() == MAP_FAILED ||
        (pages > 0 &&
         mmap(data(), pages, PROT_READ, MAP_PRIVATE | MAP_FIXED, file.descriptor(), 0) == MAP_FAILED) ||
        mprotect(data() + pages, size() - pages, PROT_READ | PROT_WRITE) != 0)
      file.path().refuse("cannot be mapped, to check its length: " + std::generic_category().message(errno));
    file.read(static_cast<std::int64_t>(pages), static_cast<std::int64_t>(bytes - pages), data() + pages);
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

class LengthCheck {
 public:
  /// Looks at the first `bytes` of the file.
  LengthCheck(const RawFile& file, std::size_t bytes) : file_(&file), image_(file, bytes), opened_(open()) {
    check(nc_inq(opened_.id(), &dimensions_, &variables_, nullptr, nullptr));
    // A header that ends early reads as one with empty lists.
    if (variables_ == 0) file.path().refuse("has no variables, or is cut short within its header");
  }

  /// The library copies a name of any length to its caller.
  void check_names() const {
    const int id = opened_.id();
    const auto name = std::make_unique_for_overwrite<char[]>(image_.size());
    const auto check_name = [&](int status) {
      check(status);
      if (std::strlen(name.get()) > NC_MAX_NAME) refuse_header("a name has more than 256 bytes");
    };
    for (int dimension = 0; dimension < dimensions_; ++dimension)
      check_name(nc_inq_dimname(id, dimension, name.get()));
    for (int variable = NC_GLOBAL; variable < variables_; ++variable) {
      if (variable != NC_GLOBAL) check_name(nc_inq_varname(id, variable, name.get()));
      int attributes = 0;
      check(nc_inq_varnatts(id, variable, &attributes));
      for (int attribute = 0; attribute < attributes; ++attribute)
        check_name(nc_inq_attname(id, variable, attribute, name.get()));
    }
  }

  void check_cells() const {
    for (int variable = 0; variable < variables_; ++variable) check_cells(variable);
  }

 private:
  int open() const {
    int id = 0;
    const int status = nc_open_mem("image", NC_NOWRITE, image_.size(), image_.data(), &id);
    if (status == EPERM) refuse_header("it reaches beyond the end of the file, or beyond 16 MiB");
    check(status);
    return id;
  }

  void check_cells(int variable) const {
    const int id = opened_.id();
    std::array<char, NC_MAX_NAME + 1> name{};
    nc_type type = NC_NAT;
    int rank = 0;
    check(nc_inq_var(id, variable, name.data(), &type, &rank, nullptr, nullptr));
    if (rank < 0 || rank > most_rank)
      refuse_header(std::string(name.data()) + " has more than 32 dimensions");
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
      if (size >> 62U != 0) refuse_header("a dimension has the length " + std::to_string(size));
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
      image_.fill_margin(turn);
      if (nc_get_vara(opened_.id(), variable, cell.data(), one.data(), &values[turn]) != NC_NOERR)
        return false;
    }
    return values[0] == values[1];
  }

  void check(int status) const {
    if (status != NC_NOERR) refuse_header(nc_strerror(status));
  }

  [[noreturn]] void refuse_header(const std::string& cause) const {
    file_->path().refuse("has a header that is damaged or cut short: " + cause);
  }

  const RawFile* file_;
  Image image_;
  Opened opened_;
  int dimensions_ = 0;
  int variables_ = 0;
};

/// The library makes a table for the dimensions before it reads any, which takes seconds if it is absurd.
/// Their number comes after the signature, the number of records and a tag.
void check_number_of_dimensions(const RawFile& file) {
  const bool is_wide = file.path().starts_with("CDF\x05");
  const Encoding count{is_wide ? NumberType::of<std::uint64_t>() : NumberType::of<std::uint32_t>(),
                       std::endian::big};
  const double dimensions = count.read(file, 8 + count.type.bytes, 1)[0];
  if (8 * dimensions > std::min(static_cast<double>(file.bytes()), double{most_header_bytes}))
    file.path().refuse("has a header that is damaged or cut short: it has no room for all its dimensions");
}

}  // namespace

void check_classic_length(const RawFile& file) {
  check_number_of_dimensions(file);
  const auto bytes = static_cast<std::size_t>(file.bytes());
  // Given the whole of a large file, a damaged length in the header could have the library copy most of it.
  LengthCheck(file, std::min(bytes, most_header_bytes)).check_names();
  LengthCheck(file, bytes).check_cells();
}

}  // namespace blockfold::formats::detail::netcdf
