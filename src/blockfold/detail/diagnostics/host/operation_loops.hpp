#pragma once

#include <array>
#include <cstddef>

#include <blockfold/detail/diagnostics/operations.hpp>

namespace blockfold::detail::diagnostics {

/// A column, or a single number. That is one packet of copies, with a step of zero from each packet to the
/// next.
struct Operand {
  const double* cells;
  std::ptrdiff_t step;
};

/// Applies an operation to whole packets. The result's column is not an operand's.
void apply_to_packets(Op op, const std::array<Operand, 3>& operands, int packets, double* result);

/// How many cells of a mask are not zero.
int count_kept(const double* mask, int count);

}  // namespace blockfold::detail::diagnostics
