#pragma once

#include <memory>
#include <span>

#include <blockfold/detail/diagnostics/device/device_memory.hpp>
#include <blockfold/detail/diagnostics/engine.hpp>

namespace blockfold::detail::diagnostics {

/// Takes the cells of bound variables on the default execution space.
class DeviceEngine final : public Engine {
 public:
  DeviceEngine(const Teams<Device>& teams, const Domain& domain,
               std::span<const std::shared_ptr<const Variable>> variables, DeviceMemory& memory)
      : teams_(&teams), domain_(&domain), variables_(variables), memory_(&memory) {}

  void run(const Task& task) override;
  int most_copies() const override { return 1024; }

 private:
  const Teams<Device>* teams_;
  const Domain* domain_;
  std::span<const std::shared_ptr<const Variable>> variables_;
  DeviceMemory* memory_;
};

}  // namespace blockfold::detail::diagnostics
