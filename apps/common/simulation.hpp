#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/hdf5.hpp>

#include "common/entry.hpp"
#include "common/settings.hpp"

namespace apps {

/// What `advance` throws, on every rank, if the run cannot go on. The simulation is as it was before the
/// call.
class Breakdown : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One of the arrays that a snapshot holds, and its name there: by default its label.
struct Field {
  using Array = blockfold::MeshArray<double, 3>;

  std::string name;
  Array cells;

  Field(std::string given, Array array) : name(std::move(given)), cells(std::move(array)) {}
  Field(const Array& array) : Field(array.label(), array) {}
};

/// What the driver asks of an app. All but `mesh` and `progress` are collective.
class Simulation {
 public:
  Simulation() = default;
  Simulation(const Simulation&) = delete;
  Simulation(Simulation&&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  Simulation& operator=(Simulation&&) = delete;
  virtual ~Simulation() = default;

  virtual const blockfold::Mesh<3>& mesh() const = 0;

  /// From 0, to 1 or more once it has ended.
  virtual double progress() const = 0;

  /// Takes one step, and counts it.
  virtual void advance() = 0;

  /// The history's row, after the step.
  virtual std::vector<Entry> diagnose() = 0;

  virtual std::vector<Field> fields() = 0;

  /// `step` and `time` are the snapshot's already. Returns why it does not suit the deck, or "".
  virtual std::string restore(const blockfold::Snapshot& snapshot) = 0;

  struct Earlier {
    double time;
    std::vector<blockfold::NamedField> fields;
  };

  /// The state before the last step, if that step was cut short to land on the deck's end.
  virtual std::optional<Earlier> before_short_step() { return std::nullopt; }

  /// After `restore(snapshot)`: takes its short step again from `earlier`, as long as this deck allows, so
  /// that the run goes on as one that was never ended there. Returns false, with the snapshot's state, if
  /// `earlier` does not lead to the snapshot.
  virtual bool retake_short_step(const blockfold::Snapshot& /*earlier*/,
                                 const blockfold::Snapshot& /*snapshot*/) {
    return false;
  }

  std::int64_t step = 0;
  double time = 0;
  double reduction_seconds = 0;

  /// Returns `reduce()`, and adds its time to the reductions'.
  template <class Reduce>
  auto timed(const Reduce& reduce) {
    Kokkos::fence("apps::timed");
    const Kokkos::Timer timer;
    auto result = reduce();
    reduction_seconds += timer.seconds();
    return result;
  }
};

/// The ends are along x, y and z.
inline blockfold::Mesh<3> make_mesh(const MeshSettings& settings, const blockfold::Ranks& ranks,
                                    const std::array<double, 3>& lower = {0, 0, 0},
                                    const std::array<double, 3>& upper = {1, 1, 1}, bool periodic = false) {
  const auto axis = [&](int along) {
    return blockfold::Axis(settings.cells[along], lower[along], upper[along]).periodic(periodic);
  };
  const auto [x, y, z] = settings.block;
  return blockfold::Mesh<3>::split({{axis(2), axis(1), axis(0)}}, {z, y, x}, ranks);
}

}  // namespace apps
