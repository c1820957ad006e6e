#include <blockfold/detail/diagnostics/host/operation_loops.hpp>

#include <bit>
#include <cstdint>
#include <utility>

#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/load/raw_tile.hpp>

namespace blockfold::detail::diagnostics {
namespace {

using host::packet_cells;
using Operands = std::array<Operand, 3>;

template <Op Operation>
struct OperationLoop {
  [[gnu::always_inline]] static void run(int packets, const Operands& operands, double& first) {
    const auto [a, b, c] = operands;
    for (std::ptrdiff_t packet = 0; packet < packets; ++packet) {
      double* const result = &first + packet * packet_cells;
      // GCC would unroll this before it vectorised it, and then leave the selections as branches.
      BLOCKFOLD_INDEPENDENT
      BLOCKFOLD_UNROLL(4)
      for (std::ptrdiff_t lane = 0; lane < packet_cells; ++lane) {
        result[lane] = apply(Operation, a.cells[packet * a.step + lane], b.cells[packet * b.step + lane],
                             c.cells[packet * c.step + lane]);
      }
    }
  }
};

template <std::size_t... Number>
constexpr auto loops_for(std::index_sequence<Number...> /*operations*/) {
  return std::array{&host::dispatch<OperationLoop<static_cast<Op>(Number)>, const Operands, double>...};
}

struct CountLoop {
  /// Of a mask's two values, only 1 has this bit.
  [[gnu::always_inline]] static int run(int count, const double& first) {
    std::uint64_t kept = 0;
    for (int index = 0; index < count; ++index) kept += std::bit_cast<std::uint64_t>((&first)[index]) >> 61U;
    return static_cast<int>(kept);
  }
};

}  // namespace

void apply_to_packets(Op op, const Operands& operands, int packets, double* result) {
  static constexpr auto loops = loops_for(std::make_index_sequence<operation_count>{});
  loops[static_cast<int>(op)](packets, operands, *result);
}

int count_kept(const double* mask, int count) { return host::dispatch<CountLoop>(count, *mask); }

}  // namespace blockfold::detail::diagnostics
