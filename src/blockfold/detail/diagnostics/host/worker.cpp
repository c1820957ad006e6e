#include <blockfold/detail/diagnostics/host/worker.hpp>

#include <algorithm>
#include <cstddef>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/diagnostics/host/geometry.hpp>
#include <blockfold/detail/diagnostics/host/word_folds.hpp>
#include <blockfold/detail/quantile/kernels.hpp>

namespace blockfold::detail::diagnostics {
namespace {

/// Columns that were a power of two apart would compete for the same cache sets.
constexpr std::size_t column_packets = tile_cells / host::packet_cells + 1;

/// The cell that is drawn from a run.
std::int64_t choice_in(const Task& task, std::size_t run) {
  const double fraction = static_cast<double>(quantile::scramble(task.seed << 32U | run) >> 11U) * 0x1p-53;
  return static_cast<std::int64_t>((static_cast<double>(run) + fraction) * task.spacing);
}

}  // namespace

void Worker::begin(const Task& task, int copy, std::mutex* lock) {
  task_ = &task;
  const Pass& pass = task.pass;
  const std::size_t numbers_at = pass.column_count * column_packets;
  memory_.resize(std::max(memory_.size(), numbers_at + pass.numbers.size()));
  operands_.resize(task.plan.nodes.size());
  for (std::size_t index = 0; index < pass.numbers.size(); ++index) {
    auto& cells = memory_[numbers_at + index].cells;
    std::ranges::fill(cells, task.known.values[pass.numbers[index]][0]);
    operands_[pass.numbers[index]] = {cells, 0};
  }

  lookahead_.clear();
  steps_ = 0;
  for (const Section& section : pass.sections) steps_ += section.before.size() + section.by_part.size();
  surveys_.reserve(pass.moments.size());

  totals_.resize(task.plan.leaves.size());
  words_.resize(task.plan.leaves.size());
  for (const int number : pass.leaves) {
    const Leaf& leaf = task.plan.leaves[number];
    if (leaf.is_total()) {
      if (!totals_[number]) totals_[number] = std::make_unique<TotalFold>(task.plan, leaf);
      totals_[number]->clear();
    } else if (task.tallies != nullptr) {
      const WordRules rules(task.plan, leaf);
      words_[number].assign(task.plan.outputs_of(leaf) * rules.width, rules.identity());
    }
  }

  sieve_.reset();
  if (task.sieve != nullptr) sieve_.emplace(*task.sieve, copy);
  lock_ = lock;
  drawn_.clear();
  seen_ = 0;
  wanted_ = choice_in(task, 0);
}

void Worker::add(const Tile& tile, const Source& source) {
  tile_ = &tile;
  source_ = &source;
  surveys_.clear();
  follow(*task_, *tile.stretches[0].patch, *this);
}

void Worker::end() {
  if (sieve_) sieve_->close();
  if (task_->drawn != nullptr) task_->drawn->insert(task_->drawn->end(), drawn_.begin(), drawn_.end());
  if (task_->tallies == nullptr) return;
  for (const int leaf : task_->pass.leaves) {
    const WordRules rules(task_->plan, task_->plan.leaves[leaf]);
    std::vector<Word>& merged = (*task_->tallies)[leaf].words;
    for (std::size_t at = 0; at < merged.size(); at += rules.width)
      rules.merge(&merged[at], &words_[leaf][at]);
  }
}

double* Worker::room_for(int node) {
  auto* const room = reinterpret_cast<double*>(&memory_[task_->pass.columns[node] * column_packets]);
  operands_[node] = {room, host::packet_cells};
  return room;
}

Inputs Worker::inputs_of(const Leaf& leaf) const {
  const auto column = [&](int node) { return node != none ? operands_[node].cells : nullptr; };
  return {column(leaf.x), column(leaf.y), column(leaf.weight), column(leaf.mask)};
}

void Worker::take(const Step& step) {
  lookahead_.prefetch_one_of(steps_);
  switch (step.kind) {
    case Step::Kind::compute:
      if (!step.is_joined) compute(step.number);
      return;
    case Step::Kind::fold:
      return step.is_joined ? fold_product(step.number) : fold(step.number);
    case Step::Kind::fold_moments:
      return fold_moments(task_->pass.moments[step.number]);
  }
}

const double* Worker::volumes(double* room) {
  const double first = tile_->stretches[0].patch->volume;
  if (first == 0 ||
      std::ranges::any_of(tile_->stretches, [&](const Stretch& one) { return one.patch->volume != first; })) {
    find_volumes(*tile_, room);
    return room;
  }
  if (even_volumes_[0] != first) even_volumes_.fill(first);
  return even_volumes_.data();
}

void Worker::compute(int number) {
  const Node& node = task_->plan.nodes[number];
  double* const room = room_for(number);
  switch (node.op) {
    case Op::variable:
      operands_[number].cells = source_->load(node.number, *tile_, room);
      return;
    case Op::position:
      return find_positions(*tile_, node.number, room);
    case Op::volume:
      operands_[number].cells = volumes(room);
      return;
    case Op::level:
      std::fill_n(room, tile_->count, tile_->stretches[0].patch->level);
      return;
    case Op::share:
      return;
    default:
      break;
  }
  std::array<Operand, 3> operands{};
  for (int index = 0; index < 3; ++index)
    operands[index] = operands_[node.operands[node.operands[index] != none ? index : 0]];
  apply_to_packets(node.op, operands, tile_->packets(), room);
}

void Worker::find_outputs(const Section& section, const PartChoice& choice) {
  const Plan& plan = task_->plan;
  std::fill_n(outputs_.begin(), tile_->count, 0);
  double* const shares = section.share != none ? room_for(section.share) : nullptr;
  if (shares != nullptr) std::fill_n(shares, tile_->count, 1);
  const std::int64_t* part = choice.part.data();
  for (const int scale : plan.groupings[section.grouping].scales) {
    if (plan.scales[scale].is_cells()) {
      add_cells(plan, scale, *part, *tile_, outputs_.data());
      if (shares != nullptr) apply_shares(plan, scale, *part, *tile_, shares_, shares);
    } else {
      add_bins(task_->known, scale, operands_[plan.scales[scale].key].cells, tile_->count, outputs_.data());
    }
    ++part;
  }
}

const simd::Survey* Worker::survey_of(int node) const {
  const auto found = std::ranges::find(surveys_, node, &decltype(surveys_)::value_type::first);
  return found != surveys_.end() ? &found->second : nullptr;
}

/// Whether a leaf is an extreme, and a survey shows that no cell of the tile reaches it.
bool Worker::is_beaten(int number) const {
  const Leaf& leaf = task_->plan.leaves[number];
  const bool is_extreme =
      leaf.is_place() || leaf.kind == Leaf::Kind::least || leaf.kind == Leaf::Kind::greatest;
  const simd::Survey* const cells = is_extreme && leaf.grouping == ungrouped ? survey_of(leaf.x) : nullptr;
  if (cells == nullptr) return false;
  const double best = value_of(words_[number][0], leaf.seeks_greatest());
  return leaf.seeks_greatest() ? cells->greatest < best : cells->least > best;
}

void Worker::fold(int number) {
  const Leaf& leaf = task_->plan.leaves[number];
  const int* const outputs = leaf.grouping != ungrouped ? outputs_.data() : nullptr;
  const Inputs inputs = inputs_of(leaf);
  if (leaf.is_total()) return totals_[number]->add(inputs, tile_->count, outputs);
  if (is_beaten(number)) return;
  if (leaf.kind != Leaf::Kind::quantiles)
    return fold_words(*task_, leaf, *tile_, inputs, outputs, words_[number].data());
  task_->sieve != nullptr ? sift(inputs, outputs) : draw(inputs, outputs);
}

void Worker::fold_product(int number) {
  const Leaf& leaf = task_->plan.leaves[number];
  const auto& factors = task_->plan.nodes[leaf.x].operands;
  if (totals_[number]->add_product(operands_[factors[0]].cells, operands_[factors[1]].cells,
                                   operands_[leaf.weight].cells, tile_->count))
    return;
  compute(leaf.x);
  fold(number);
}

void Worker::fold_moments(const Moments& moments) {
#if BLOCKFOLD_HAS_HIGHWAY
  const auto sink = [&](int index) {
    return moments[index] != none ? totals_[moments[index]]->sink() : simd::ExactSink{};
  };
  const simd::MomentSinks sinks{sink(0), sink(1), sink(2), sink(3), sink(4)};
  const Inputs inputs = inputs_of(task_->plan.leaves[moments[0]]);
  const int count = tile_->count;
  if (count % host::packet_cells == 0) {
    const int node = task_->plan.leaves[moments[0]].x;
    if (survey_of(node) == nullptr) surveys_.emplace_back(node, simd::survey(inputs.x, count));
    const bool is_even = inputs.weight == even_volumes_.data();
    if (simd::add_moments({count, inputs.x, *survey_of(node), inputs.weight, is_even}, sinks)) return;
  } else if (const Packets values(inputs.x, count);
             inputs.weight != nullptr
                 ? simd::add_moments(values.tile(), Packets(inputs.weight, count).tile(), sinks)
                 : simd::add_moments(values.tile(), sinks)) {
    return;
  }
#endif
  for (const int leaf : moments) {
    if (leaf != none) fold(leaf);
  }
}

void Worker::sift(const Inputs& inputs, const int* outputs) {
  quantile::Ordinal ordinals[tile_cells];
  quantile::Word weights[tile_cells];
  std::int64_t groups[tile_cells];
  int kept = 0;
  for (int index = 0, count = tile_->count; index < count; ++index) {
    const quantile::Sample sample =
        sample_at(index, inputs.x, inputs.weight, outputs != nullptr ? outputs[index] : 0);
    ordinals[kept] = sample.ordinal;
    weights[kept] = sample.weight;
    groups[kept] = sample.group;
    kept += inputs.keeps(index) ? 1 : 0;
  }
  const std::scoped_lock lock(*lock_);
  if (sieve_) sieve_->take({ordinals, weights, groups, kept});
}

void Worker::draw(const Inputs& inputs, const int* outputs) {
  const std::int64_t end =
      seen_ + (inputs.mask != nullptr ? count_kept(inputs.mask, tile_->count) : tile_->count);
  for (int index = 0; wanted_ < end; ++index, ++seen_) {
    if (inputs.mask == nullptr) {
      index += static_cast<int>(wanted_ - seen_);
      seen_ = wanted_;
    }
    while (!inputs.keeps(index)) ++index;
    if (seen_ < wanted_) continue;
    drawn_.push_back(sample_at(index, inputs.x, inputs.weight, outputs != nullptr ? outputs[index] : 0));
    wanted_ = std::max(choice_in(*task_, drawn_.size()), seen_ + 1);
  }
  seen_ = end;
}

void Crew::begin(const Task& task, int workers) {
  task_ = &task;
  while (std::ssize(members_) < workers) members_.push_back(std::make_unique<Member>());
  for (const auto& member : members_) member->has_begun = false;
}

Worker& Crew::worker(int number) {
  Member& member = *members_[number];
  if (!member.has_begun) {
    const int copy = task_->sieve != nullptr ? number % task_->sieve->copies : 0;
    member.worker.begin(*task_, copy, &members_[copy]->lock);
    member.has_begun = true;
  }
  return member.worker;
}

void Crew::end() {
  std::vector<Worker*> workers;
  for (const auto& member : members_) {
    if (member->has_begun) workers.push_back(&member->worker);
  }
  for (Worker* const worker : workers) worker->end();
  std::vector<TotalFold*> folds(workers.size());
  for (const int leaf : task_->pass.leaves) {
    if (!task_->plan.leaves[leaf].is_total()) continue;
    std::ranges::transform(workers, folds.begin(), [leaf](Worker* worker) { return worker->total(leaf); });
    TotalFold::collect(task_->plan, task_->plan.leaves[leaf], folds, (*task_->tallies)[leaf]);
  }
}

}  // namespace blockfold::detail::diagnostics
