#include "cli/statistics.hpp"

#include <cmath>
#include <cstddef>

#include <blockfold/blockfold.hpp>

namespace cli {
namespace {

namespace bf = blockfold;

Place unravel(const bf::Located<double, 1>& located, const std::vector<std::uint64_t>& shape) {
  if (!located.found) return std::nullopt;
  auto position = static_cast<std::uint64_t>(located.index[0]);
  std::vector<std::uint64_t> index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
  return index;
}

}  // namespace

Statistics measure(const Hdf5File& file, const Dataset& dataset) {
  // Flat, because HDF5 allows more axes than a View has.
  const Kokkos::View<double*, Kokkos::HostSpace> values(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, dataset.name), static_cast<std::size_t>(dataset.cells));
  file.read(dataset, values.data());
  const auto [count, low, peak, sum, mean, variance, l1, l2] =
      bf::reduce(values, bf::Count{}, bf::ArgMin{}, bf::ArgMax{}, bf::Sum{}, bf::Mean{}, bf::Variance{},
                 bf::NormL1{}, bf::NormL2{});
  return {dataset.name,
          count,
          low.value,
          peak.value,
          sum,
          mean,
          std::sqrt(variance),
          l1,
          l2,
          unravel(low, dataset.shape),
          unravel(peak, dataset.shape)};
}

}  // namespace cli
