#pragma once

#include <Kokkos_Core.hpp>

#include <blockfold/core/box.hpp>

#include "device_cub.hpp"
#include "device_group_rivals.hpp"

// The state of jobs/ on the device, and the rivals of a reduction over its cells.

namespace bench {

/// Cubic blocks with two ghosts. Their side is known only at run time, as it is to blockfold.
struct DeviceState {
  static constexpr int variables = 5;
  static constexpr int ghosts = 2;

  /// Indexed (block, variable, k, j, i).
  using Variables = Kokkos::View<double*****, Kokkos::LayoutRight>;

  Variables u;
  /// Another such array, to compare with.
  Variables solution;
  /// For each block.
  Line spacing;
  Line volume;
  unsigned side;

  int blocks() const { return u.extent_int(0); }
  unsigned cells() const { return blocks() * side * side * side; }

  blockfold::Box<4> interior() const {
    return {{0, ghosts, ghosts, ghosts}, {blocks(), ghosts + side, ghosts + side, ghosts + side}};
  }
};

/// The arrays are in `storage`, which it allocates.
DeviceState make_device_state(int blocks, int side, Line& storage);

/// `function(m, k, j, i)` for a cell that is given by its number, or by its plane and its number there.
template <class Function>
struct Unravelled {
  Function function;
  unsigned side;

  KOKKOS_FUNCTION auto operator()(unsigned plane, unsigned n) const {
    const auto inside = [](unsigned index) { return DeviceState::ghosts + static_cast<int>(index); };
    return function(static_cast<int>(plane / side), inside(plane % side), inside(n / side), inside(n % side));
  }

  KOKKOS_FUNCTION auto operator()(unsigned index) const {
    return (*this)(index / (side * side), index % (side * side));
  }
};

template <class Total, class Function>
struct JoinCells {
  using value_type = Total;

  Unravelled<Function> cells;

  KOKKOS_FUNCTION void init(Total& total) const { total = {}; }
  KOKKOS_FUNCTION void join(Total& total, const Total& other) const { total.join(other); }
  KOKKOS_FUNCTION void operator()(unsigned index, Total& total) const { total.join(cells(index)); }
};

struct Joined {
  template <class Total>
  KOKKOS_FUNCTION Total operator()(Total total, const Total& other) const {
    total.join(other);
    return total;
  }
};

/// Adds Kokkos's flat range, and CUB on CUDA. `function(m, k, j, i)` gives a cell's total, whose type starts
/// as the identity, and has `join(other)` and `results()`.
template <class Function>
void add_total_rivals(Runs& runs, const DeviceState& state, const Function& function) {
  using Total = decltype(function(0, 0, 0, 0));
  const Unravelled<Function> cells{function, state.side};
  const unsigned count = state.cells();
  runs.push_back({"Kokkos", "flat", [=] {
                    Total total;
                    Kokkos::parallel_reduce("rival", FlatRange(0, count), JoinCells<Total, Function>{cells},
                                            total);
                    return total.results();
                  }});
#ifdef KOKKOS_ENABLE_CUDA
  const Kokkos::View<Total, Kokkos::SharedHostPinnedSpace> total("total");
  const auto reduce = with_cub_scratch([=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Reduce(scratch, bytes, values_of(cells), total.data(), static_cast<int>(count),
                                     Joined{}, Total{}, stream);
  });
  runs.push_back({"CUB", "", [=] {
                    reduce();
                    Kokkos::Cuda().fence("rival");
                    return total().results();
                  }});
#endif
}

}  // namespace bench
