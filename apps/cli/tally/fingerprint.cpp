#include "cli/tally/fingerprint.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "cli/tally/across_ranks.hpp"
#include "cli/tally/workers.hpp"

namespace cli {
namespace {

namespace bf = blockfold;

/// Leading indices of zero change no hash, so one rank serves every field.
constexpr int most_axes = 8;
using Cells = bf::Box<most_axes, std::int64_t>;

/// `action(rank)` with the nearest rank that the library has, as a constant.
template <int Rank = 1, class Action>
auto with_rank(std::int64_t rank, const Action& action) {
  if constexpr (Rank < most_axes) {
    if (rank > Rank) return with_rank<Rank + 1>(rank, action);
  }
  return action(std::integral_constant<int, Rank>{});
}

/// The items of a buffer that holds a box, by their global indices.
template <class T>
struct InBuffer {
  const T* items;
  Cells box;

  template <class... Indices>
  T operator()(Indices... indices) const {
    std::int64_t offset = 0;
    int axis = 0;
    ((offset = offset * box.extent(axis) + (indices - box.begin[axis]), ++axis), ...);
    return items[offset];
  }
};

template <class T>
bf::Digest<most_axes> hash_batch(Workers::Room& room, Batch& batch, const T* values) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Grid& grid = *batch.grid;
  bf::Digest<most_axes> digest;
  for (std::int64_t number = 0; number < batch.piece.count[0]; ++number) {
    const std::int64_t block = batch.piece.begin[0] + number;
    Cells box{.end = {1, 1, 1, 1, 1, 1, 1, 1}};
    for (int axis = 0; axis < grid.rank(); ++axis) {
      const int padded = most_axes - grid.rank() + axis;
      box.begin[padded] = grid.line(block, axis).first + batch.piece.begin[axis + 1];
      box.end[padded] = box.begin[padded] + batch.piece.count[axis + 1];
    }
    const auto in_block = [&]<class U>(const U* items) {
      return bf::field<Host>(box, InBuffer<U>{items + number * box.size(), box});
    };
    const auto hash = [&](const auto& field) {
      return bf::reduce(room.instance, room.workspace, field, bf::Fingerprint{.level = grid.levels[block]});
    };
    digest += batch.mask.is_full() ? hash(in_block(values))
                                   : hash(bf::where(in_block(values), in_block(batch.mask.flags())));
  }
  return digest;
}

}  // namespace

std::optional<std::string> fingerprint_of(const Run& run, const Sweep& sweep) {
  const int rank = sweep.field().grid->rank();
  if (rank < 1 || rank > most_axes || sweep.is_extended()) return std::nullopt;
  std::vector<bf::Digest<most_axes>> digests(run.workers.count());
  sweep.pass([&](int worker, Batch& batch) {
    Workers::Room& room = run.workers.room(worker);
    digests[worker] += batch.column.numbers == Numbers::real
                           ? hash_batch(room, batch, batch.column.values.data())
                           : hash_batch(room, batch, batch.column.integers.data());
  });
  bf::Digest<most_axes> all;
  for (const auto& digest : digests) all += digest;
  merge_across(run.ranks, std::span(&all, 1), [](auto& sum, const auto& later) { sum += later; });
  return with_rank(rank, [&](auto axes) {
    bf::Digest<decltype(axes)::value> digest{{all.words[0], all.words[1]}};
    std::copy(std::end(all.words) - axes.value, std::end(all.words), digest.words + 2);
    return to_string(digest);
  });
}

std::optional<GlobalCell> differing_cell(const std::string& a, const std::string& b) {
  return with_rank(std::ranges::count(a, '-') - 1, [&](auto axes) -> std::optional<GlobalCell> {
    using Digest = bf::Digest<decltype(axes)::value>;
    const auto cell = bf::differing_cell(Digest::parse(a), Digest::parse(b));
    if (!cell) return std::nullopt;
    return GlobalCell{cell->level, Shape(cell->index.data(), cell->index.data() + axes.value)};
  });
}

}  // namespace cli
