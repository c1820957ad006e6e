#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runs.hpp"

namespace bench {
namespace {

#ifdef __AVX512F__
constexpr std::size_t vector_bytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t vector_bytes = 32;
#else
constexpr std::size_t vector_bytes = 16;
#endif

using Bits [[gnu::vector_size(vector_bytes)]] = std::uint64_t;
constexpr int vector_cells = vector_bytes / sizeof(double);
constexpr int line_cells = 8;

/// ORs the bits of some planes together, which is the least that can be done with them. It reads `Streams`
/// equal parts side by side, and prefetches `ahead` cells on unless that is zero. `Side` is the cube's side,
/// or 0.
template <int Streams, int Side>
std::uint64_t read_planes(const Cells& cells, std::int64_t begin, std::int64_t end, std::int64_t ahead) {
  const int side = Side > 0 ? Side : cells.extent(3);
  const auto row_stride = static_cast<std::int64_t>(cells.view().stride(2));
  const std::int64_t part_planes = (end - begin + Streams - 1) / Streams;
  Bits seen[line_cells / vector_cells] = {};
  for (std::int64_t step = 0; step < part_planes; ++step) {
    const double* planes[Streams];
    for (int stream = 0; stream < Streams; ++stream) {
      const std::int64_t plane = std::min(begin + stream * part_planes + step, end - 1);
      planes[stream] = &cells(plane / side, plane % side, 0, 0);
    }
    for (std::int64_t row = 0; row < side * row_stride; row += row_stride) {
      for (int i = 0; i < side; i += line_cells) {
        for (const double* const plane : planes) {
          if (ahead != 0) __builtin_prefetch(plane + row + i + ahead);
          for (std::ptrdiff_t part = 0; part < line_cells / vector_cells; ++part) {
            Bits bits;
            std::memcpy(&bits, plane + row + i + part * vector_cells, sizeof bits);
            seen[part] |= bits;
          }
        }
      }
    }
  }
  std::uint64_t all = 0;
  for (const Bits& bits : seen) {
    for (int lane = 0; lane < vector_cells; ++lane) all |= bits[lane];
  }
  return all;
}

/// The reader that was compiled for this side, if it is one of `Sides`.
template <int Streams, int... Sides>
auto reader_for(int side) {
  auto* reader = read_planes<Streams, 0>;
  ((reader = side == Sides ? read_planes<Streams, Sides> : reader), ...);
  return reader;
}

template <int Streams>
Results read(const Cells& cells, std::int64_t ahead) {
  const std::int64_t planes = std::int64_t{cells.extent(0)} * cells.extent(1);
  const int threads = Host().concurrency();
  auto* const reader = reader_for<Streams, 8, 12, 16, 28, 32, 40, 48, 64, 90>(cells.extent(3));
  Kokkos::parallel_for("limit", Kokkos::RangePolicy<Host>(0, threads), [&](int thread) {
    [[maybe_unused]] const volatile std::uint64_t bits =
        reader(cells, planes * thread / threads, planes * (thread + 1) / threads, ahead);
  });
  return {};
}

}  // namespace

void add_limit(Runs& runs, const Cells& cells) {
  // Whole planes if they are small, so that the prefetches fall on cells and not on ghosts.
  const auto plane = static_cast<std::int64_t>(cells.view().stride(1));
  const std::int64_t near = plane <= 4096 ? plane : static_cast<std::int64_t>(cells.view().stride(2));
  for (const std::int64_t ahead : {std::int64_t{0}, near, 2 * near, 4 * near}) {
    runs.push_back({"limit", "ahead " + std::to_string(ahead), [=] { return read<1>(cells, ahead); }, false});
  }
  runs.push_back({"streams", "", [=] { return read<4>(cells, 0); }, false});
}

}  // namespace bench
