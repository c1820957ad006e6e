#include <blockfold/detail/diagnostics/host/word_folds.hpp>

#include <algorithm>
#include <cstddef>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/diagnostics/host/operation_loops.hpp>
#include <blockfold/detail/host/kernels/kernels.hpp>

namespace blockfold::detail::diagnostics {
namespace {

struct WordFold {
  const Task& task;
  const Leaf& leaf;
  const Tile& tile;
  Inputs inputs;
  const int* outputs;
  Word* states;
  WordRules rules{task.plan, leaf};

  std::ptrdiff_t output_of(int index) const { return outputs != nullptr ? outputs[index] : 0; }

  void count() const {
    const int cells = tile.count;
    if (outputs == nullptr) {
      states[0] += inputs.mask != nullptr ? count_kept(inputs.mask, cells) : cells;
    } else {
      for (int index = 0; index < cells; ++index) states[outputs[index]] += inputs.keeps(index) ? 1 : 0;
    }
  }

  void extremes() const {
    const bool greatest = leaf.seeks_greatest();
    for (int index = 0, cells = tile.count; index < cells; ++index) {
      const Word score = score_of(inputs.x[index], greatest);
      if (score < states[output_of(index)]) states[output_of(index)] = score;
    }
  }

  void offer(Word* state, Word score, const Patch& patch, std::int64_t offset) const {
    Word place[place_axes + 3 * most_axes];
    describe_place(place, score, task.plan, task.owner, patch, offset);
    rules.merge(state, place);
  }

  void places() const {
    tile.for_each_row([&](const Row& row) {
      // A later cell of the row cannot win a tie.
      const Word* offered = nullptr;
      for (int index = row.at; index < row.at + row.count; ++index) {
        Word* const state = states + output_of(index) * rules.width;
        const Word score = score_of(inputs.x[index], leaf.seeks_greatest());
        if (score > state[0] || (score == state[0] && state == offered) || !inputs.keeps(index)) continue;
        offer(state, score, row.patch, row.offset + index - row.at);
        offered = state;
      }
    });
  }

  /// For one output. It returns false if the cells must be taken one by one.
  bool extreme_in_vectors() const {
#if BLOCKFOLD_HAS_HIGHWAY
    if (outputs != nullptr) return false;
    const bool greatest = leaf.seeks_greatest();
    const Packets packets(inputs.x, tile.count);
    const host::RawTile cells = packets.tile();
    simd::Summary summary;
    simd::kernels<double>().summarise(&cells, greatest ? simd::want_greatest : simd::want_least, &summary);
    const simd::Extreme& extreme = greatest ? summary.greatest : summary.least;
    const Word score = score_of(extreme.value, greatest);
    if (!leaf.is_place()) states[0] = std::min(states[0], score);
    if (!leaf.is_place() || score > states[0]) return true;
    // Masked cells have this value.
    if (extreme.value == value_of(no_score, greatest)) return false;

    int index = simd::kernels<double>().locate(cells, extreme, 0);
    int begin = 0;
    for (const auto& [patch, first, count] : tile.stretches) {
      while (index < begin + count) {
        const std::int64_t offset = first + index - begin;
        offer(states, score, *patch, offset);
        // The next match that may win a tie is in another stretch, or with the first index fastest in another
        // row.
        std::int64_t next = begin + count;
        if (patch->is_reversed)
          next = std::min(next, index + patch->lines[0].cells - patch->lines[0].index_at(offset));
        index = next < tile.count ? simd::kernels<double>().locate(cells, extreme, static_cast<int>(next))
                                  : tile.count;
      }
      begin += count;
    }
    return true;
#else
    return false;
#endif
  }

  void hashes() const {
    const Patch& any = *tile.stretches[0].patch;
    const int fastest = any.axis_by_speed(0);
    std::uint64_t step = 1;
    for (int axis = std::max(fastest, 0); axis < any.rank; ++axis) step *= hash::index_factor;
    tile.for_each_row([&](const Row& row) {
      const std::uint64_t key = key_at(row.patch, row.indices);
      for (int index = 0; index < row.count;) {
        const std::ptrdiff_t output = output_of(row.at + index);
        std::uint64_t sum = 0;
        std::uint64_t moment = 0;
        for (; index < row.count && output_of(row.at + index) == output; ++index) {
          const std::uint64_t word =
              hash::mix(hash::word_of(inputs.x[row.at + index]) ^ (key + index * step));
          sum += inputs.keeps(row.at + index) ? word : 0;
          moment += inputs.keeps(row.at + index) ? word * index : 0;
        }
        auto* const digest = reinterpret_cast<std::uint64_t*>(states + output * rules.width);
        add_hash(digest, row.patch, row.indices, sum);
        digest[2 + fastest] += moment;
      }
    });
  }
};

}  // namespace

void fold_words(const Task& task, const Leaf& leaf, const Tile& tile, const Inputs& inputs,
                const int* outputs, Word* states) {
  const WordFold fold{task, leaf, tile, inputs, outputs, states};
  if (leaf.kind == Leaf::Kind::count) return fold.count();
  if (leaf.kind == Leaf::Kind::hash) return fold.hashes();
  if (fold.extreme_in_vectors()) return;
  leaf.is_place() ? fold.places() : fold.extremes();
}

}  // namespace blockfold::detail::diagnostics
