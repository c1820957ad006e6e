#include <blockfold/detail/diagnostics/language/memory.hpp>

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace blockfold::detail::diagnostics {
namespace {

std::string in_megabytes(double bytes) { return std::to_string(std::llround(bytes / 1e6)) + " MB"; }

}  // namespace

double memory_for_tables() {
  static const double half =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 2;
  return half;
}

void check_memory(const Plan& plan, double bytes) {
  for (const auto& [spot, needed] : plan.memory_needs) {
    if (needed <= bytes) continue;
    spot.refuse("this table is too large for memory: with it the tables need about " + in_megabytes(needed) +
                ", and may take " + in_megabytes(bytes));
  }
}

int workers_that_fit(const Plan& plan, int wanted) {
  return static_cast<int>(std::clamp<double>(memory_for_tables() / 4 / (plan.table_bytes + 1), 1, wanted));
}

}  // namespace blockfold::detail::diagnostics
