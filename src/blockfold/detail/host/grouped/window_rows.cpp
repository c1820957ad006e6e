#include <blockfold/detail/host/grouped/window_rows.hpp>

namespace blockfold::detail::host {

WindowRows::WindowRows(const Axis* axes, int rank, std::int64_t output, std::int64_t place)
    : output_(output) {
  axes_[rank_++] = {1, 1, 0, 0};
  for (int axis = 0; axis < rank; ++axis) {
    Axis outer = axes[axis];
    if (outer.first_phase + outer.extent <= outer.window) outer = {outer.extent, outer.extent, 0, 0};
    if (outer.extent == 1) continue;
    Axis& inner = axes_[rank_ - 1];
    if (inner.step == 0) {
      // Each row lies in one window, so the rows of an outer window make one long window.
      inner = {inner.extent * outer.extent, inner.extent * outer.window, inner.extent * outer.first_phase,
               outer.step};
    } else if (outer.window == 1 && inner.first_phase == 0 && inner.extent % inner.window == 0 &&
               outer.step == inner.extent / inner.window * inner.step) {
      inner.extent *= outer.extent;
    } else {
      axes_[rank_++] = outer;
    }
  }

  for (int axis = 0; axis < rank_; ++axis) {
    Axis& along = axes_[axis];
    along.phase = along.first_phase;
    if (place == 0) continue;
    along.at = place % along.extent;
    place /= along.extent;
    along.phase = (along.first_phase + along.at) % along.window;
    along.offset = (along.first_phase + along.at) / along.window * along.step;
    if (axis > 0) output_ += along.offset;
  }
}

int WindowRows::take_rows(int most, RowOutputs& outputs) {
  Axis& along = axes_[1];
  const auto rows = static_cast<int>(std::min<std::int64_t>(most, along.extent - along.at));
  outputs = {outputs.cells, along.window - along.phase, along.window, along.step};
  along.at += rows - 1;
  for (along.phase += rows - 1; along.phase >= along.window; along.phase -= along.window) {
    along.offset += along.step;
    output_ += along.step;
  }
  return rows;
}

}  // namespace blockfold::detail::host
