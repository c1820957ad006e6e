// Must not compile for CUDA. Each misuse gives an error that contains the text of the comment above it.

#include <functional>

#include <blockfold/blockfold.hpp>

namespace bf = blockfold;

struct HostOnly {
  void inplace(double& a, double b) const { a += b; }
};

void misuse(const bf::HostBlock<double, 3>& host, const bf::DeviceBlock<double, 3>& device) {
#if MISUSE == 1
  // error: blockfold::reduce: the instance cannot reach the field's memory
  bf::reduce(Kokkos::Cuda(), host, bf::Sum{});
#elif MISUSE == 2
  // error: calling a constexpr __host__ function
  bf::reduce(device, std::plus<>());
#elif MISUSE == 3
  // error: calling a __host__ function
  bf::reduce(device, HostOnly{});
#endif
}
