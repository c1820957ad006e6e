#pragma once

#include <string>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "common/simulation.hpp"
#include "heat/scheme.hpp"
#include "heat/settings.hpp"

namespace heat {

/// The scheme on the device, as the driver sees it.
class Solver final : public apps::Simulation {
 public:
  using DeviceScheme = Scheme<Kokkos::DefaultExecutionSpace::memory_space>;

  Solver(const Settings& settings, const blockfold::Ranks& ranks);

  const blockfold::Mesh<3>& mesh() const override { return temperature().mesh(); }
  double progress() const override {
    return step >= settings_.steps ? 1 : static_cast<double>(step) / settings_.steps;
  }
  void advance() override;
  std::vector<apps::Entry> diagnose() override;
  std::vector<apps::Field> fields() override { return {{"temperature", temperature()}}; }
  std::string restore(const blockfold::Snapshot& snapshot) override;
  const DeviceScheme::Field& temperature() const { return scheme_.temperature(); }

 private:
  Settings settings_;
  DeviceScheme scheme_;
};

}  // namespace heat
