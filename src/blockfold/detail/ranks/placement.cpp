#include <blockfold/detail/ranks/placement.hpp>

#include <cstddef>

namespace blockfold::detail {

bool Placing::is_identity() const {
  for (int axis = 0; axis < whole.rank; ++axis) {
    if (offset[axis] != 0 || own.extents[axis] != whole.extents[axis]) return false;
  }
  return true;
}

void place_rows(const StateTable& own, const Placing& placing, void* state, StateTable& whole) {
  for (std::size_t row = 0; row < whole.rows(); ++row) whole.put(row, 1, state);
  for (std::size_t row = 0; row < own.rows(); ++row) {
    auto rest = static_cast<std::int64_t>(row);
    std::int64_t place = 0;
    std::int64_t stride = 1;
    bool inside = true;
    for (int axis = placing.whole.rank - 1; axis >= 0 && inside; --axis) {
      const std::int64_t index = rest % placing.own.extents[axis] + placing.offset[axis];
      inside = index >= 0 && index < placing.whole.extents[axis];
      if (inside) place += index * stride;
      rest /= placing.own.extents[axis];
      stride *= placing.whole.extents[axis];
    }
    if (!inside) continue;
    own.get(row, 1, state);
    whole.put(place, 1, state);
  }
}

}  // namespace blockfold::detail
