#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include <blockfold/detail/diagnostics/cells.hpp>
#include <blockfold/detail/diagnostics/language/plan.hpp>

// As with `at_level`, a cell that is coarser than the outputs of `cells` is cut into a part for each of them.

namespace blockfold::detail::diagnostics {

/// How the cells of one level meet a scale.
struct Parts {
  /// The global index of the cell that the first output begins with.
  std::int64_t origin = 0;
  /// How many parts a cell has, and how many cells an output. One of them is 1.
  std::int64_t split = 1;
  std::int64_t joined = 1;

  Parts() = default;
  Parts(const Plan& plan, const Scale& scale, const Line& line);

  KOKKOS_FORCEINLINE_FUNCTION int output_of(std::int64_t index, std::int64_t part) const {
    return static_cast<int>(joined > 1 ? (index - origin) / joined : (index - origin) * split + part);
  }
};

/// For a line and a scale, each part's share of its cell's volume, by cell and then by part.
class Shares {
 public:
  const std::vector<double>& of(const Plan& plan, int scale, const Line& line);

 private:
  std::map<std::tuple<int, std::int64_t, std::int64_t, std::int64_t, std::vector<double>>,
           std::vector<double>>
      known_;
};

}  // namespace blockfold::detail::diagnostics
