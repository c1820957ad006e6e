#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/simulation.hpp"
#include "euler/scheme.hpp"

namespace euler {

/// The time loop, and all the reductions.
class Solver final : public apps::Simulation {
 public:
  Solver(const Settings& settings, const blockfold::Ranks& ranks);

  const blockfold::Mesh<3>& mesh() const override { return mesh_; }
  double progress() const override;
  void advance() override;
  std::vector<apps::Entry> diagnose() override;
  std::vector<apps::Field> fields() override;
  std::string restore(const blockfold::Snapshot& snapshot) override;
  std::optional<Earlier> before_short_step() override;
  bool retake_short_step(const blockfold::Snapshot& earlier, const blockfold::Snapshot& snapshot) override;

 private:
  /// Sets `limit_` from a state and returns "", or else describes an unphysical cell of it.
  std::string inspect(const State& state);

  Settings settings_;
  blockfold::Mesh<3> mesh_;
  Scheme scheme_;
  State now_;
  State next_;
  /// The shortest time in which a signal crosses a cell, and that cell.
  blockfold::MeshLocated<double, 3> limit_;
  /// When the last step began, if it was cut short. `next_` then still has the state of that time.
  std::optional<double> short_step_start_;
};

}  // namespace euler
