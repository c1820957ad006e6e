#include <blockfold/detail/formats/stream/limits.hpp>

#include <algorithm>
#include <cstdio>
#include <string>

namespace blockfold::formats::detail {
namespace {

std::string in_gigabytes(double bytes) {
  char text[32];
  std::snprintf(text, sizeof text, "%.3g GB", bytes / 1e9);
  return text;
}

}  // namespace

double declared_bytes(const Shape& shape, std::size_t cell_bytes) {
  auto bytes = static_cast<double>(cell_bytes);
  for (const std::int64_t extent : shape) bytes = extent == 0 ? 0 : bytes * static_cast<double>(extent);
  return bytes;
}

void check_declared_size(const hdf5::Stored& stored, const Shape& shape, double held) {
  const double declared = declared_bytes(shape, H5Tget_size(stored.type()));
  const double limit = std::min(0x1p30 + 1e4 * held, 0x1p60);
  if (declared > limit) {
    stored.refuse("is declared as " + hdf5::describe(shape) + ", or " + in_gigabytes(declared) +
                  "; the limit is 1 GiB and 10,000 times the file's size, here " + in_gigabytes(limit));
  }
}

}  // namespace blockfold::formats::detail
