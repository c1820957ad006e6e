#include "cli/stream/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cli {

double declared_bytes(const Shape& shape, std::size_t cell_bytes) {
  auto bytes = static_cast<double>(cell_bytes);
  for (const std::int64_t extent : shape) bytes = extent == 0 ? 0 : bytes * static_cast<double>(extent);
  return bytes;
}

void check_declared_size(const hdf5::Stored& stored, const Shape& shape, double held) {
  const double declared = declared_bytes(shape, H5Tget_size(stored.type()));
  const double limit = std::min(0x1p30 + 1e4 * held, 0x1p60);
  if (declared > limit) {
    stored.refuse(
        fmt::format("is declared as {}, or {:.3g} GB; the limit is 1 GiB and 10,000 times the file's size, "
                    "here {:.3g} GB",
                    hdf5::describe(shape), declared / 1e9, limit / 1e9));
  }
}

}  // namespace cli
