#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/diagnostics/parts.hpp>
#include <blockfold/detail/diagnostics/terms.hpp>
#include <blockfold/detail/diagnostics/words.hpp>
#include <blockfold/detail/partition/keyed.hpp>
#include <blockfold/detail/quantile/kernels.hpp>
#include <blockfold/detail/team/leaf_fold.hpp>

// A device takes each step of a pass in a kernel of its own, for a batch of cells. Threads meet only in
// atomics on integers, so their order does not matter.

namespace blockfold::detail::diagnostics {

/// A bound variable has no more axes than a View.
inline constexpr int most_bound_axes = 8;

struct OperationKernel {
  struct Operand {
    /// Null for a single number.
    const double* column;
    double number;

    KOKKOS_FORCEINLINE_FUNCTION double operator[](std::int64_t index) const {
      return column != nullptr ? column[index] : number;
    }
  };

  Op op;
  Operand operands[3];
  double* result;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    result[index] = apply(op, operands[0][index], operands[1][index], operands[2][index]);
  }
};

/// A position, the volume or the level.
struct GeometryKernel {
  Op op;
  int axis;
  Batch batch;
  double* result;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const Patch& patch = batch.patch_at(batch.first + index);
    const std::int64_t offset = batch.first + index - patch.place;
    double value = patch.level;
    if (op == Op::position) value = patch.lines[axis].position(patch.lines[axis].index_at(offset));
    if (op == Op::volume) {
      value = 1;
      for (const Line* line = patch.lines; line != patch.lines + patch.rank; ++line)
        value *= line->factors[line->index_at(offset)];
    }
    result[index] = value;
  }
};

/// Takes the outputs one axis further, and any shares with them.
struct OutputKernel {
  Batch batch;
  bool is_first;
  int entries;
  int* outputs;
  double* shares;

  /// Bins have keys.
  const double* keys = nullptr;
  EdgeTable edges{};

  int axis = 0;
  // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
  Parts parts{};
  std::int64_t part = 0;
  /// The table of `Shares` for each patch.
  const double* const* share_tables = nullptr;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    int entry = 0;
    double share = 1;
    if (keys != nullptr) {
      entry = edges.find(keys[index]);
    } else {
      const Patch& patch = batch.patch_at(batch.first + index);
      const std::int64_t cell = patch.lines[axis].index_at(batch.first + index - patch.place);
      entry = parts.output_of(patch.lines[axis].first + cell, part);
      if (share_tables != nullptr) share = share_tables[&patch - batch.patches][cell * parts.split + part];
    }
    outputs[index] = (is_first ? 0 : outputs[index] * entries) + entry;
    if (shares != nullptr) shares[index] = (is_first ? 1 : shares[index]) * share;
  }
};

/// Threads take turns along the batch. Each folds its successive cells for one output into a part, and only
/// then flushes that into the output's state. A `Fold` has `Part`, `start()`, `state(thread, output)`,
/// `add(part, state, inputs, index)` and `flush(part, state, inputs)`.
template <class Fold>
struct FoldKernel {
  Fold fold;
  Inputs inputs;
  /// Each cell's output, or null if there is only one output.
  const int* outputs;
  int count;
  int threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto part = fold.start();
    decltype(fold.state(0, 0)) state = nullptr;
    for (auto index = static_cast<int>(thread); index < count; index += threads) {
      if (!inputs.keeps(index)) continue;
      auto* const next = fold.state(static_cast<int>(thread), outputs != nullptr ? outputs[index] : 0);
      if (next != state && state != nullptr) {
        fold.flush(part, state, inputs);
        part = fold.start();
      }
      state = next;
      fold.add(part, state, inputs, index);
    }
    if (state != nullptr) fold.flush(part, state, inputs);
  }
};

template <class Of>
struct TotalOnDevice {
  using Reducer = ExactTotal<typename Of::Terms>;
  using Team = team::LeafFold<Reducer>;
  using Part = typename Team::Part;
  using Total = typename Of::Total;

  /// An output's copies lie together.
  Total* totals;
  int copies;

  KOKKOS_FUNCTION static Part start() { return {}; }
  KOKKOS_FUNCTION Total* state(int thread, int output) const {
    return totals + std::int64_t{output} * copies + thread % copies;
  }

  KOKKOS_FUNCTION static void add(Part& part, Total* total, const Inputs& inputs, int index) {
    Team::add(Reducer{}, part, *total, inputs.cell<typename Of::Cell>(index), 0);
  }

  KOKKOS_FUNCTION static void flush(const Part& part, Total* total, const Inputs& /*inputs*/) {
    Team::flush(Reducer{}, *total, part);
  }
};

/// A count, or the score of an extreme.
struct WordOnDevice {
  Word* words;
  bool counts;
  bool seeks_greatest;

  KOKKOS_FUNCTION Word start() const { return counts ? 0 : Word{no_score}; }
  KOKKOS_FUNCTION Word* state(int /*thread*/, int output) const { return words + output; }

  KOKKOS_FUNCTION void add(Word& part, Word* /*state*/, const Inputs& inputs, int index) const {
    part = counts ? part + 1 : Kokkos::min(part, score_of(inputs.x[index], seeks_greatest));
  }

  KOKKOS_FUNCTION void flush(Word part, Word* state, const Inputs& /*inputs*/) const {
    if (counts) return Kokkos::atomic_add(state, part);
    if (part < Kokkos::atomic_load(state)) Kokkos::atomic_min(state, part);
  }
};

struct HashOnDevice {
  struct Part {
    std::uint64_t words[2 + most_bound_axes];
  };

  std::uint64_t* digests;
  int width;
  Batch batch;

  KOKKOS_FUNCTION static Part start() { return {}; }
  KOKKOS_FUNCTION std::uint64_t* state(int /*thread*/, int output) const {
    return digests + std::int64_t{output} * width;
  }

  KOKKOS_FUNCTION void add(Part& part, std::uint64_t* /*digest*/, const Inputs& inputs, int index) const {
    const Patch& patch = batch.patch_at(batch.first + index);
    std::int64_t indices[most_bound_axes];
    for (int axis = 0; axis < patch.rank; ++axis)
      indices[axis] = patch.lines[axis].index_at(batch.first + index - patch.place);
    add_hash(part.words, patch, indices, hash::mix(hash::word_of(inputs.x[index]) ^ key_at(patch, indices)));
  }

  KOKKOS_FUNCTION void flush(const Part& part, std::uint64_t* digest, const Inputs& /*inputs*/) const {
    for (int word = 0; word < width; ++word) Kokkos::atomic_add(digest + word, part.words[word]);
  }
};

/// Threads swap the place of their best cell for that of the winner so far. The score of a winner in this
/// batch is in the column, and `KeepScores` then stores it for the later ones.
struct PlaceOnDevice {
  struct Winner {
    /// `no_score` if there is none.
    Word place;
    Word score;
  };

  Winner* winners;
  bool seeks_greatest;
  /// A bit for each axis.
  unsigned staggered;
  Batch batch;

  KOKKOS_FUNCTION static Winner start() { return {no_score, no_score}; }
  KOKKOS_FUNCTION Winner* state(int /*thread*/, int output) const { return winners + output; }

  KOKKOS_FUNCTION void add(Winner& best, Winner* /*winner*/, const Inputs& inputs, int index) const {
    const Winner cell{batch.first + index, score_of(inputs.x[index], seeks_greatest)};
    if (beats(cell, best)) best = cell;
  }

  KOKKOS_FUNCTION void flush(const Winner& best, Winner* winner, const Inputs& inputs) const {
    for (Word place = Kokkos::atomic_load(&winner->place);;) {
      const bool is_here = place >= batch.first && place - batch.first < batch.count;
      if (!beats(best,
                 {place, is_here ? score_of(inputs.x[place - batch.first], seeks_greatest) : winner->score}))
        return;
      const Word found = Kokkos::atomic_compare_exchange(&winner->place, place, best.place);
      if (found == place) return;
      place = found;
    }
  }

  KOKKOS_FUNCTION bool beats(const Winner& a, const Winner& b) const {
    if (a.score != b.score) return a.score < b.score;
    const Patch& left = batch.patch_at(a.place);
    const Patch& right = batch.patch_at(b.place);
    for (int axis = 0; axis < left.rank; ++axis) {
      const bool on_faces = (staggered >> axis & 1U) != 0;
      const Word order =
          middle_of(left.lines[axis], left.lines[axis].index_at(a.place - left.place), on_faces)
              .compared_with(
                  middle_of(right.lines[axis], right.lines[axis].index_at(b.place - right.place), on_faces));
      if (order != 0) return order < 0;
    }
    return left.block < right.block;
  }
};

struct KeepScores {
  PlaceOnDevice fold;
  const double* values;
  const int* outputs;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    PlaceOnDevice::Winner& winner = fold.winners[outputs != nullptr ? outputs[index] : 0];
    if (winner.place == fold.batch.first + index) winner.score = score_of(values[index], fold.seeks_greatest);
  }
};

struct FillWords {
  Word* words;
  Word value;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { words[index] = value; }
};

/// Columns, as the kernels of the search for quantiles read a field.
struct ColumnSamples {
  static constexpr int rank = 1;
  using index_type = std::int64_t;

  Inputs inputs;
  const int* outputs;
  Box<1, std::int64_t> box;

  KOKKOS_FUNCTION friend const Box<1, std::int64_t>& domain_of(const ColumnSamples& samples) {
    return samples.box;
  }

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Cell& cell, quantile::Sample& sample) const {
    const auto index = static_cast<int>(cell[0]);
    sample = sample_at(index, inputs.x, inputs.weight,
                       !inputs.keeps(index) ? -1
                       : outputs != nullptr ? outputs[index]
                                            : 0);
  }
};

}  // namespace blockfold::detail::diagnostics
