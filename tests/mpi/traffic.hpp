#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace test {

/// The MPI calls that communicate during `call`, through the profiling interface. One on a communicator other
/// than `expected` has " elsewhere" after its name.
std::vector<std::string> traffic(MPI_Comm expected, const std::function<void()>& call);

struct Cost {
  /// The sum of the sizes of this rank's messages to reductions.
  std::int64_t bytes = 0;
  /// Operations, datatypes and communicators.
  int objects_made = 0;
};

Cost cost_of(const std::function<void()>& call);

}  // namespace test
