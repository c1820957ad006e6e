#include <blockfold/detail/grouping/strided_memory.hpp>

#include <algorithm>
#include <functional>
#include <span>

namespace blockfold::detail {
namespace {

using Axis = StridedMemory::Axis;

/// From its first byte to its last, or negative if it has none.
std::int64_t reach_of(const StridedMemory& memory) {
  std::int64_t reach = memory.cell_bytes - 1;
  for (int axis = 0; axis < memory.rank; ++axis) {
    if (memory.axes[axis].extent <= 0) return -1;
    reach += memory.axes[axis].stride * (memory.axes[axis].extent - 1);
  }
  return reach;
}

/// Whether steps along the axes, longest first, and then within the cells, can make up `distance`. Together
/// they go as far as `reach`, which leaves few numbers of steps to try on each axis of a nested layout.
// NOLINTNEXTLINE(misc-no-recursion): once for each axis.
bool can_step(std::span<const Axis> axes, std::int64_t distance, std::int64_t reach) {
  if (axes.empty()) return true;
  const auto [stride, extent] = axes.front();
  reach -= stride * (extent - 1);
  for (std::int64_t steps = std::min(distance / stride, extent - 1);
       steps >= 0 && distance - steps * stride <= reach; --steps) {
    if (can_step(axes.subspan(1), distance - steps * stride, reach)) return true;
  }
  return false;
}

}  // namespace

bool overlap(const StridedMemory& a, const StridedMemory& b) {
  const std::int64_t reach_a = reach_of(a);
  const std::int64_t reach_b = reach_of(b);
  // A shared byte is so far forward from the first of `a`, plus so far back from the last of `b`.
  const auto distance = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(b.first) + reach_b -
                                                  reinterpret_cast<std::uintptr_t>(a.first));
  if (reach_a < 0 || reach_b < 0 || distance < 0 || distance > reach_a + reach_b) return false;

  std::array<Axis, 2 * (host::max_rank + 1)> axes{};
  std::size_t count = 0;
  for (const StridedMemory* const memory : {&a, &b}) {
    for (const Axis& axis : std::span(memory->axes).first(memory->rank)) {
      if (axis.stride == 0 || axis.extent == 1) continue;
      Axis* const same = std::ranges::find(axes.data(), axes.data() + count, axis.stride, &Axis::stride);
      if (same == axes.data() + count) axes[count++] = {axis.stride, 1};
      same->extent += axis.extent - 1;
    }
  }
  std::ranges::sort(axes, std::greater{}, &Axis::stride);
  return can_step(std::span(axes).first(count), distance, reach_a + reach_b);
}

}  // namespace blockfold::detail
