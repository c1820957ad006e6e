#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

namespace test {

/// The MPI calls that communicate during `call`, through the profiling interface. One on a communicator other
/// than `expected` has " elsewhere" after its name.
std::vector<std::string> traffic(MPI_Comm expected, const std::function<void()>& call);

}  // namespace test
