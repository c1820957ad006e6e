#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/detail/host/grouped/panels.hpp>
#include <blockfold/detail/host/load/derived_tile.hpp>
#include <blockfold/detail/host/load/tiles.hpp>
#include <blockfold/detail/host/schedule.hpp>
#include <blockfold/detail/partition/lattice.hpp>
#include <blockfold/detail/reducer/kokkos_reducer.hpp>

// Coarsening has an output for every few cells, so it keeps no table of states. It evaluates the cells of
// some whole windows into a buffer, and then makes each result in registers. The buffer has a layer for each
// row of a window, in which the windows lie side by side.

namespace blockfold::detail::host {

inline constexpr int most_window_cells = 64;

/// The cells that the buffer holds.
template <class T>
inline constexpr int layered_cells = is_columnar<T> || sizeof(T) > sizeof(double) ? tile_cells<T> : 2048;

/// Where the rows of a window begin, from its first cell.
template <int Rank, class Index>
struct WindowShape {
  Coordinates<Rank, Index> extents;
  Coordinates<Rank, Index> rows[most_window_cells];
  int layers = 0;
  int width;

  explicit WindowShape(const Coordinates<Rank, std::int64_t>& window)
      : width(static_cast<int>(window[Rank - 1])) {
    for (int axis = 0; axis < Rank; ++axis) extents[axis] = static_cast<Index>(window[axis]);
    const Box<Rank, Index> cells{.end = extents};
    for (int place = 0; place < cells.size(); place += width) rows[layers++] = cell_at(cells, place);
  }
};

/// Evaluates a box of whole windows into layers of `pitch` cells.
template <class F, Traversal Order>
struct LayerLoop {
  using T = typename F::value_type;
  using Index = typename F::index_type;
  static constexpr int column = F::rank - 1;

  template <class Buffer>
  [[gnu::always_inline]] static void run(int pitch, const F& field, const Box<F::rank, Index>& box,
                                         const WindowShape<F::rank, Index>& window, Buffer& buffer) {
    const auto length = static_cast<int>(box.extent(column));
    const TileCursor<T> out = buffer.cursor();
    Coordinates<F::rank, Index> corner = box.begin;
    for (int first = 0; first < pitch; first += length) {
      int layer = 0;
      do {
        Coordinates<F::rank, Index> start = corner;
        for (int axis = 0; axis < column; ++axis) start[axis] += window.rows[layer][axis];
        const std::ptrdiff_t slot = std::ptrdiff_t{layer} * pitch + first;
        for_row(length, [&](int along, std::ptrdiff_t /*lane*/) __attribute__((always_inline)) {
          Coordinates<F::rank, Index> cell = start;
          cell[column] += along;
          T value{};
          field.template load<true>(arrange<Order>(cell), value);
          put(out, slot + along, value);
        });
      } while (++layer < window.layers);
      BLOCKFOLD_UNROLL(8)
      for (int axis = column - 1; axis >= 0; --axis) {
        corner[axis] += window.extents[axis];
        if (corner[axis] < box.end[axis]) break;
        corner[axis] = box.begin[axis];
      }
    }
  }
};

/// The position of a cell, for reducers that do not use one.
struct NoPosition {
  KOKKOS_FUNCTION operator std::int64_t() const { return 0; }
};

/// The shape of some windows, and the output of the first.
struct Windows {
  int width;
  int layers;
  std::int64_t first;
};

/// Folds `count` windows from the layers, and gives them to a sink. The compiler vectorises across the
/// windows if it knows their `Width` and `Layers`, which are otherwise 0.
template <int Width, int Layers, class Position>
struct WindowLoop {
  template <class Fusion, class Buffer, class Sink, class Domain>
  [[gnu::always_inline]] static void run(int count, const Windows& job, const Fusion& fused, Buffer& buffer,
                                         const Sink& sink, const Domain& domain) {
    const std::ptrdiff_t width = Width != 0 ? Width : job.width;
    const int layers = Layers != 0 ? Layers : job.layers;
    const auto cells = buffer.cursor();
    sink.take_all(fused, job.first, count, domain, [&](std::ptrdiff_t window) __attribute__((always_inline)) {
      typename Fusion::state_type state = fused.identity();
      BLOCKFOLD_UNROLL(4)
      for (int layer = 0; layer < layers; ++layer) {
        BLOCKFOLD_UNROLL(2)
        for (int step = 0; step < width; ++step)
          fused.add(state, cells[(std::ptrdiff_t{layer} * count + window) * width + step], Position{});
      }
      return state;
    });
  }
};

template <class Range>
struct BufferRangeLoop {
  template <class Buffer>
  [[gnu::always_inline]] static bool run(int count, Buffer& buffer) {
    const auto cells = buffer.cursor();
    long outside = 0;
    BLOCKFOLD_UNROLL(4)
    for (int index = 0; index < count; ++index) outside |= Range::in_range(cells[index]) ? 0 : 1;
    return outside == 0;
  }
};

template <class Leaf>
using Locates = std::bool_constant<UsesPositions<Leaf> || requires(const Leaf& leaf) { leaf.sites; }>;

/// The buffer is on the stack and the states are in registers, so neither may be large.
template <class F, class Fusion, class Partition>
concept MayHaveSmallWindows =
    is_lattice<Partition> && !F::masked && !any_leaf<Locates, Fusion>() &&
    sizeof(typename F::value_type) <= 64 && sizeof(typename Fusion::state_type) <= 128;

/// One pass over a field, for a lattice that `suits` it.
template <Traversal Order, class F, class Fusion, class Sink>
class SmallWindowPass {
  using T = typename F::value_type;
  using Cells = BoxOf<typename F::domain_type>;
  using Buffer = TileBuffer<T, layered_cells<T>>;

 public:
  /// Whether the windows are small and all full. On a mesh, each block's outputs must also come together.
  static bool suits(const F& field, const Lattice<F::rank>& lattice) {
    std::int64_t size = 1;
    for (int axis = 0; axis < F::rank; ++axis) {
      if (lattice.window[axis] > std::min(most_window_cells, layered_cells<T>) / size) return false;
      size *= lattice.window[axis];
    }
    return lattice.window[F::rank - 1] > 1 && lattice.runs_across() &&
           !(PiecewiseField<F> && (Order == Traversal::first_fastest || lattice.window[0] > 1)) &&
           count_cells<true, Order>(lattice, domain_of(field), 0, lattice.outputs()) ==
               lattice.outputs() * size;
  }

  SmallWindowPass(const F& field, const Fusion& fused, const Lattice<F::rank>& lattice, const Sink& sink)
      : field_(&field),
        fused_(&fused),
        lattice_(&lattice),
        sink_(&sink),
        window_(lattice.window),
        panels_(lattice.shape(), layered_cells<T> / (window_.width * window_.layers)) {}

  template <class Execution>
  void run(const std::string& label, const Execution& execution) {
    workers_ = static_cast<int>(std::min<std::int64_t>(panels_.count(), threads_of(execution)));
    on_workers(label, execution, workers_, [this](int worker) { work(worker); });
  }

 private:
  void work(int worker) const {
    Buffer buffer;
    const std::int64_t beyond = share_begin(panels_.count(), workers_, worker + 1);
    std::int64_t panel = share_begin(panels_.count(), workers_, worker);
    Windows next{window_.width, window_.layers, panels_.first(panel)};
    for (; panel < beyond; ++panel) {
      lattice_->template spans<true, Order>(
          domain_of(*field_), next.first, panels_.first(panel + 1),
          [&](const Cells& box, std::int64_t /*place*/, std::int64_t cells) {
            const int pitch = static_cast<int>(cells) / next.layers;
            dispatch<LayerLoop<F, Order>>(pitch, *field_, box, window_, buffer);
            fold(pitch / next.width, next, buffer);
            next.first += pitch / next.width;
          });
    }
  }

  void fold(int count, const Windows& windows, Buffer& buffer) const {
    const auto with = [&]<class Loop>(Loop) {
      dispatch<Loop>(count, windows, *fused_, buffer, *sink_, domain_of(*field_));
    };
    if constexpr (!Accumulators<LeavesOf<Fusion>, T>::needs.tile) {
      using Unchecked = OfModerateCell<NoPosition>;
      if (windows.width == 2 && are_moderate(count * 2 * windows.layers, buffer)) {
        if (windows.layers == 1) return with(WindowLoop<2, 1, Unchecked>{});
        if (windows.layers == 2) return with(WindowLoop<2, 2, Unchecked>{});
        if (windows.layers == 4) return with(WindowLoop<2, 4, Unchecked>{});
      }
    }
    WindowLoop<0, 0, NoPosition>::run(count, windows, *fused_, buffer, *sink_, domain_of(*field_));
  }

  static bool are_moderate([[maybe_unused]] int cells, [[maybe_unused]] Buffer& buffer) {
    if constexpr (hazard_of<Fusion> == Hazard::none) {
      return true;
    } else {
      return dispatch<BufferRangeLoop<Moderate<hazard_of<Fusion>>>>(cells, buffer);
    }
  }

  const F* field_;
  const Fusion* fused_;
  const Lattice<F::rank>* lattice_;
  const Sink* sink_;
  WindowShape<F::rank, typename F::index_type> window_;
  Panels panels_;
  int workers_ = 0;
};

}  // namespace blockfold::detail::host
