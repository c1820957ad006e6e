#include <blockfold/detail/diagnostics/device/device_engine.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include <blockfold/detail/diagnostics/device/kernels.hpp>

namespace blockfold::detail::diagnostics {
namespace {

using Kind = Leaf::Kind;
using Winner = PlaceOnDevice::Winner;

constexpr int cells_for_a_thread = 32;
constexpr std::int64_t column_bytes = 256 << 20;

/// Enough to fill a device, unless the caller has limits.
int threads_within(const TeamLimits& limits) {
  return std::min(limits.teams > 0 ? limits.teams : 512, 512) *
         std::min(limits.team_size > 0 ? limits.team_size : 256, 256);
}

/// Threads that flush into few outputs would queue at their addresses.
int copies_for(std::int64_t outputs) {
  return static_cast<int>(std::clamp<std::int64_t>(1024 / outputs, 1, 64));
}

class DevicePass {
 public:
  DevicePass(const Task& task, const Teams<Device>& teams, const Domain& domain,
             std::span<const std::shared_ptr<const Variable>> variables, DeviceMemory& memory)
      : task_(&task),
        plan_(&task.plan),
        device_(teams.execution),
        domain_(&domain),
        variables_(variables),
        memory_(&memory),
        threads_(threads_within(teams.limits)),
        pitch_(std::min({domain.cells, std::int64_t{threads_} * cells_for_a_thread,
                         column_bytes / 8 / std::max(task.pass.column_count, 1)})) {}

  void run() {
    begin();
    const Patch* const patches = memory_->patches(device_, *domain_);
    for (std::int64_t place = 0; place < domain_->cells; place += batch_.count) {
      const Patch& patch = domain_->patch_at(place);
      batch_ = {patches, static_cast<int>(domain_->patches.size()), place,
                static_cast<int>(std::min(pitch_, domain_->end_of_level(patch) - place))};
      follow(*task_, patch, *this);
    }
    end();
  }

  // For `follow`.
  void take(const Step& step) {
    if (step.kind == Step::Kind::compute) return compute(step.number);
    if (step.kind == Step::Kind::fold) return fold(step.number);
    for (const int leaf : task_->pass.moments[step.number]) {
      if (leaf != none) fold(leaf);
    }
  }

  void find_outputs(const Section& section, const PartChoice& choice) {
    const std::vector<int>& scales = plan_->groupings[section.grouping].scales;
    for (std::size_t index = 0; index < scales.size(); ++index) {
      const int number = scales[index];
      const Scale& scale = plan_->scales[number];
      OutputKernel kernel{batch_, index == 0, static_cast<int>(scale.entries()), memory_->outputs.data<int>(),
                          column(section.share)};
      if (scale.is_cells()) {
        kernel.axis = scale.axis;
        kernel.parts = choice.parts[index];
        kernel.part = choice.part[index];
        if (section.share != none)
          kernel.share_tables = memory_->share_tables(device_, *domain_, *plan_, number);
      } else {
        const double* const edges = memory_->edges[number].data<double>();
        kernel.keys = column(scale.key);
        kernel.edges = {{edges, edges}, task_->known.grids[number]};
      }
      launch(batch_.count, kernel);
    }
  }

 private:
  template <class Kernel>
  void launch(std::int64_t count, const Kernel& kernel) const {
    parallel_range(label(), device_, count, kernel);
  }

  double* column(int node) const {
    return node != none && plan_->nodes[node].is_field
               ? memory_->columns.data<double>() + task_->pass.columns[node] * pitch_
               : nullptr;
  }

  void begin() {
    memory_->columns.reserve<double>(device_, task_->pass.column_count * pitch_);
    for (const Section& section : task_->pass.sections) {
      for (const int scale : plan_->groupings[section.grouping].scales) {
        memory_->outputs.reserve<int>(device_, pitch_);
        if (!plan_->scales[scale].is_cells())
          memory_->edges[scale].upload<double>(device_, task_->known.edges[scale]);
      }
    }
    if (const quantile::Sieve* const sieve = task_->sieve) {
      memory_->search.reserve<quantile::Word>(device_, sieve->end - sieve->begin());
      memory_->search.upload<quantile::Word>(
          device_, {sieve->begin(), reinterpret_cast<quantile::Word*>(sieve->ordinals)});
    }
    if (task_->tallies == nullptr) return;
    for (const int number : task_->pass.leaves) {
      const Leaf& leaf = plan_->leaves[number];
      const std::int64_t outputs = plan_->outputs_of(leaf);
      const WordRules rules(*plan_, leaf);
      std::int64_t width = leaf.is_place() ? 2 : rules.width;
      if (leaf.is_total())
        with_total(leaf, [&](const auto& zero) {
          width = copies_for(outputs) * std::int64_t{sizeof zero / sizeof(Word)};
        });
      launch(outputs * width, FillWords{memory_->states[number].reserve<Word>(device_, outputs * width),
                                        leaf.is_total() ? 0 : rules.identity()});
    }
  }

  void compute(int number) const {
    const Node& node = plan_->nodes[number];
    if (node.op == Op::share) return;
    if (node.op == Op::variable) return variables_[node.number]->load(device_, batch_, column(number));
    if (node.operands[0] == none)
      return launch(batch_.count, GeometryKernel{node.op, node.number, batch_, column(number)});
    OperationKernel kernel{node.op, {}, column(number)};
    for (int index = 0; index < 3 && node.operands[index] != none; ++index) {
      const int operand = node.operands[index];
      kernel.operands[index] = {column(operand),
                                plan_->nodes[operand].is_field ? 0 : task_->known.values[operand][0]};
    }
    launch(batch_.count, kernel);
  }

  void fold(int number) {
    const Leaf& leaf = plan_->leaves[number];
    const Inputs inputs{column(leaf.x), column(leaf.y), column(leaf.weight), column(leaf.mask)};
    const int* const outputs = leaf.grouping != ungrouped ? memory_->outputs.data<int>() : nullptr;
    if (leaf.kind == Kind::quantiles) return search({inputs, outputs, {{0}, {batch_.count}}});
    const int threads = std::min(threads_, (batch_.count + 7) / 8);
    const auto run_fold = [&]<class Fold>(const Fold& own) {
      launch(threads, FoldKernel<Fold>{own, inputs, outputs, batch_.count, threads});
    };
    const DeviceBuffer& states = memory_->states[number];
    if (leaf.is_total()) {
      with_terms(leaf.kind, [&]<class Of>(Of /*terms*/) {
        run_fold(TotalOnDevice<Of>{states.data<typename Of::Total>(), copies_for(plan_->outputs_of(leaf))});
      });
    } else if (leaf.kind == Kind::hash) {
      run_fold(HashOnDevice{states.data<std::uint64_t>(), plan_->words_of(leaf), batch_});
    } else if (leaf.is_place()) {
      PlaceOnDevice places{states.data<Winner>(), leaf.seeks_greatest(), 0, batch_};
      for (int axis = 0; axis < plan_->rank(); ++axis)
        places.staggered |= plan_->layout.coordinates[axis].is_staggered ? 1U << axis : 0;
      run_fold(places);
      launch(batch_.count, KeepScores{places, inputs.x, outputs});
    } else {
      run_fold(WordOnDevice{states.data<Word>(), leaf.kind == Kind::count, leaf.seeks_greatest()});
    }
  }

  void search(const ColumnSamples& samples) {
    constexpr bool on_host = runs_on_host<Device>;
    if (task_->sieve != nullptr) {
      return launch(batch_.count,
                    quantile::SieveKernel<on_host, ColumnSamples>{
                        samples, task_->sieve->moved_to(memory_->search.data<quantile::Word>())});
    }
    // What the rounding leaves over goes to the next batch.
    runs_ += batch_.count / task_->spacing;
    const auto count = std::min<std::int64_t>(std::llround(runs_), batch_.count);
    if (count <= 0) return;
    runs_ -= static_cast<double>(count);
    auto* const room = memory_->search.reserve<quantile::Sample>(device_, count);
    launch(count,
           quantile::DrawKernel<on_host, ColumnSamples>{samples, room, count, task_->seed + batch_.first});
    std::vector<quantile::Sample> drawn(count);
    memory_->search.download<quantile::Sample>(device_, 0, drawn);
    std::ranges::copy_if(drawn, std::back_inserter(*task_->drawn),
                         [](const quantile::Sample& sample) { return sample.group >= 0; });
  }

  void end() const {
    if (const quantile::Sieve* const sieve = task_->sieve) {
      auto* const results = reinterpret_cast<quantile::Word*>(sieve->strays);
      memory_->search.download<quantile::Word>(device_, results - sieve->begin(), {results, sieve->end});
    }
    if (task_->tallies == nullptr) return;
    for (const int number : task_->pass.leaves) {
      const Leaf& leaf = plan_->leaves[number];
      Tally& tally = (*task_->tallies)[number];
      const DeviceBuffer& states = memory_->states[number];
      if (leaf.is_total()) {
        with_total(leaf, [&]<class Total>(const Total& /*zero*/) {
          collect_totals<Total>(states, plan_->outputs_of(leaf), tally);
        });
      } else if (leaf.is_place()) {
        collect_places(states, leaf, tally);
      } else {
        states.download<Word>(device_, 0, tally.words);
      }
    }
  }

  template <class Total>
  void collect_totals(const DeviceBuffer& states, std::int64_t outputs, Tally& tally) const {
    constexpr std::int64_t at_once = 4096;
    const std::int64_t copies = copies_for(outputs);
    std::vector<Total> totals;
    for (std::int64_t first = 0; first < outputs; first += at_once) {
      totals.resize(std::min(at_once, outputs - first) * copies);
      states.download<Total>(device_, first * copies, totals);
      for (std::int64_t at = 0; at < std::ssize(totals); at += copies) {
        Total sum{};
        for (Total& copy : std::span(totals).subspan(at, copies)) {
          if (!copy.must_carry()) continue;
          copy.carry();
          sum.add(copy);
        }
        tally.totals.put(first + at / copies, &sum);
      }
    }
  }

  void collect_places(const DeviceBuffer& states, const Leaf& leaf, Tally& tally) const {
    std::vector<Winner> winners(plan_->outputs_of(leaf));
    states.download<Winner>(device_, 0, winners);
    for (std::size_t output = 0; output < winners.size(); ++output) {
      const auto [place, score] = winners[output];
      if (score == no_score) continue;
      const Patch& patch = domain_->patch_at(place);
      describe_place(&tally.words[output * plan_->words_of(leaf)], score, *plan_, task_->owner, patch,
                     place - patch.place);
    }
  }

  const Task* task_;
  const Plan* plan_;
  Device device_;
  const Domain* domain_;
  std::span<const std::shared_ptr<const Variable>> variables_;
  DeviceMemory* memory_;
  int threads_;
  /// How many cells a column has room for.
  std::int64_t pitch_;
  Batch batch_{};
  /// How many cells are still to be drawn from the batches so far.
  double runs_ = 0;
};

}  // namespace

void DeviceEngine::run(const Task& task) {
  if (domain_->cells > 0) DevicePass(task, *teams_, *domain_, variables_, *memory_).run();
}

}  // namespace blockfold::detail::diagnostics
