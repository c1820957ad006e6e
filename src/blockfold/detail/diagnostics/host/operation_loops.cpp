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

using Ahead = std::span<const std::byte>;

/// How many cache lines an operation prefetches for each packet. A slow one has time for more.
constexpr int lines_for(Op op) {
  return (op >= Op::sqrt && op <= Op::cos) || (op >= Op::divide && op <= Op::atan2) ? 2 : 1;
}

template <Op Operation>
struct OperationLoop {
  [[gnu::always_inline]] static void run(int packets, const Operands& operands, double& first,
                                         const Ahead& ahead) {
    const auto [a, b, c] = operands;
    const std::byte* const wanted = ahead.empty() ? reinterpret_cast<const std::byte*>(&first) : ahead.data();
    const std::ptrdiff_t step = std::ssize(ahead) / (packets * lines_for(Operation));
    for (std::ptrdiff_t packet = 0; packet < packets; ++packet) {
      double* const result = &first + packet * packet_cells;
      for (std::ptrdiff_t line = 0; line < lines_for(Operation); ++line)
        __builtin_prefetch(wanted + (packet * lines_for(Operation) + line) * step);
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
  return std::array{
      &host::dispatch<OperationLoop<static_cast<Op>(Number)>, const Operands, double, const Ahead>...};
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

void apply_to_packets(Op op, const Operands& operands, int packets, double* result, Lookahead& lookahead) {
  static constexpr auto loops = loops_for(std::make_index_sequence<operation_count>{});
  const Ahead ahead = lookahead.take(std::size_t{64} * packets * lines_for(op));
  loops[static_cast<int>(op)](packets, operands, *result, ahead);
}

int count_kept(const double* mask, int count) { return host::dispatch<CountLoop>(count, *mask); }

}  // namespace blockfold::detail::diagnostics
