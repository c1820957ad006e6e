#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include <blockfold/blockfold.hpp>

namespace bf = blockfold;

namespace test {

using Host = Kokkos::DefaultHostExecutionSpace;
using Device = Kokkos::DefaultExecutionSpace;

/// Memory that the host and the device can both reach.
using Shared = Kokkos::SharedHostPinnedSpace;

/// On OpenMP, instances of 1, 2 and 3 threads; otherwise the default one.
const std::vector<Host>& host_instances();

/// Runs `body` with the folds limited to each instruction set that this processor has.
void for_each_instruction_set(const std::function<void()>& body);

template <class Body>
void for_each_host_instance(const Body& body) {
  for_each_instruction_set([&] {
    for (const Host& host : host_instances()) {
      SCOPED_TRACE("host engine on " + std::to_string(host.concurrency()) + " threads");
      body(host);
    }
  });
}

/// Calls `body` with what to pass as the instance for both engines on the host, in several configurations.
template <class Body>
void for_each_host_engine(const Body& body) {
  for_each_host_instance(body);
  for (const bf::TeamLimits limits :
       {bf::TeamLimits{}, {.team_size = 2, .teams = 5}, {.team_size = 3, .teams = 1}}) {
    SCOPED_TRACE("team engine, at most " + std::to_string(limits.teams) + " of " +
                 std::to_string(limits.team_size));
    // A team that outnumbers the cores waits long at its barriers, so only one configuration has that.
    const auto& instances = host_instances();
    body(bf::Teams(limits.team_size == 3 ? instances.back() : instances[instances.size() / 2], limits));
  }
}

/// The same, and also the device if there is one.
template <class Body>
void for_each_engine(const Body& body) {
  for_each_host_engine(body);
  if constexpr (!std::is_same_v<Host, Device>) {
    SCOPED_TRACE("device");
    body(Device());
  }
}

template <class T>
Kokkos::View<T*, Shared> view_of(const std::vector<T>& values) {
  const Kokkos::View<T*, Shared> view("values", values.size());
  std::copy(values.begin(), values.end(), view.data());
  return view;
}

/// The message of the `bf::Error` that `call` throws.
std::string error_of(const std::function<void()>& call);

}  // namespace test
