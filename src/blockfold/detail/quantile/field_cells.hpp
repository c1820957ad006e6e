#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include <blockfold/core/for_each.hpp>
#include <blockfold/detail/call/plan.hpp>
#include <blockfold/detail/host/schedule.hpp>
#include <blockfold/detail/quantile/host_sieve.hpp>
#include <blockfold/detail/quantile/kernels.hpp>
#include <blockfold/detail/quantile/search.hpp>
#include <blockfold/field/map.hpp>

// How the search reads a field, in each engine.

namespace blockfold::detail::quantile {

template <class Engine, class F, class Partition>
class FieldCells final : public Cells {
  using Execution = std::remove_cvref_t<decltype(execution_of(std::declval<const Engine&>()))>;
  using Samples = SampleField<F, Partition>;
  using T = typename F::value_type;
  static constexpr bool host_engine = ExecutionSpace<Engine>;

 public:
  FieldCells(const std::string& label, const Execution& execution, Arenas& arenas, const F& field,
             const Partition& partition)
      : label_(&label), execution_(&execution), arenas_(&arenas), field_(field), samples_(field, partition) {}

  std::int64_t size() const override { return domain_of(field_).size(); }

  int most_copies() const override {
    if (!runs_on_host<Execution>) return 1024;
    return static_cast<int>(
        std::min<std::int64_t>(threads_of(*execution_), divide_up(size() + 1, host::max_tile_cells)));
  }

  const Sample* draw(std::int64_t count, Word seed) override {
    auto* const drawn = host_arena().template reserve<Sample>(*execution_, count);
    const DrawKernel<runs_on_host<Execution>, Samples> kernel{samples_, drawn, count, seed};
    if constexpr (host_engine) {
      // Unlike a plain launch, this passes on what a user's function throws.
      const int workers = std::min(most_copies(), static_cast<int>(divide_up(count, host::max_tile_cells)));
      host::on_workers(*label_, *execution_, workers, [&](int worker) {
        const std::int64_t end = share_begin(count, workers, worker + 1);
        for (std::int64_t run = share_begin(count, workers, worker); run < end; ++run) kernel(run);
      });
    } else {
      parallel_range(*label_, *execution_, count, kernel);
      fence(*execution_, *label_);
    }
    return drawn;
  }

  Word* reserve(std::int64_t words) override {
    return host_arena().template reserve<Word>(*execution_, words);
  }

  void pass(const Sieve& sieve) override {
    if constexpr (!host_engine) {
      pass_anywhere(sieve);
    } else if constexpr (is_weighted<T> || !std::is_same_v<Partition, OneGroup>) {
      pass_on_host(InColumns<Samples, F::masked>(samples_), sieve);
    } else if constexpr (F::masked && Ieee<T>) {
      pass_on_host(WithHoles<F>(field_), sieve);
    } else if constexpr (std::is_same_v<T, std::invoke_result_t<AsVectorType, T>>) {
      pass_on_host(field_, sieve);
    } else {
      pass_on_host(map(AsVectorType{}, field_), sieve);
    }
  }

 private:
  auto& host_arena() const {
    if constexpr (host_engine) {
      return arenas_->host;
    } else {
      return arenas_->shared;
    }
  }

  template <class Source>
  void pass_on_host(const Source& source, const Sieve& sieve) const {
    using Cell = typename Source::value_type;
    constexpr int tile = host::tile_cells<Cell>;
    const std::int64_t tiles = divide_up(size(), tile);
    const auto workers = static_cast<int>(std::min<std::int64_t>(sieve.copies, tiles));
    with_traversal<true>(source, [&]<Traversal Order>(TraversalTag<Order>) {
      const auto walk = host::walk_of<Order>(domain_of(source));
      host::on_workers(*label_, *execution_, workers, [&](int worker) {
        std::int64_t place = share_begin(tiles, workers, worker) * tile;
        const std::int64_t end = std::min(share_begin(tiles, workers, worker + 1) * tile, size());
        host::TileBuffer<Cell> buffer;
        host::Tiles<Source, Order> reader(source, walk, place, buffer);
        HostSieve own(sieve, worker);
        for (; place < end; place += tile) {
          const auto cells = reader.next(static_cast<int>(std::min<std::int64_t>(tile, end - place)));
          if constexpr (HasParts<Cell>) {
            own.take({cells.columns.element(0), reinterpret_cast<const Word*>(cells.columns.element(1)),
                      cells.columns.element(2), cells.size});
          } else {
            own.take<Cell>(cells, F::masked && !Source::masked);
          }
        }
        own.close();
      });
    });
  }

  void pass_anywhere(const Sieve& sieve) const {
    Word* const memory =
        arenas_->scratch<Execution>().template reserve<Word>(*execution_, sieve.end - sieve.begin());
    const Sieve there = sieve.moved_to(memory);
    parallel_range(*label_, *execution_, reinterpret_cast<Word*>(sieve.ordinals) - sieve.begin(),
                   CopyWords{memory, sieve.begin()});
    const SieveKernel<runs_on_host<Execution>, Samples> kernel{samples_, there};
    if constexpr (PiecewiseField<F>) {
      for_each_cell<F::layout>(*label_, *execution_, pieces_of(field_.mesh()), kernel, field_.memory_order);
    } else {
      for_each_cell<F::layout>(*label_, *execution_, field_.box(), kernel, field_.memory_order);
    }
    Word* const results = reinterpret_cast<Word*>(sieve.strays);
    parallel_range(*label_, *execution_, sieve.end - results,
                   CopyWords{results, reinterpret_cast<Word*>(there.strays)});
    fence(*execution_, *label_);
  }

  const std::string* label_;
  const Execution* execution_;
  Arenas* arenas_;
  F field_;
  Samples samples_;
};

/// For the host engine and a partition that can list each group's cells. If the groups are small, a sample
/// says little about any of them, but a thread can copy one at a time.
template <class F, class Partition>
struct SmallGroups {
  SampleField<F, OneGroup> samples;
  const Partition& partition;

  std::int64_t most_cells() const {
    if constexpr (is_lattice<Partition>) {
      return partition.usual_cells(domain_of(samples).size());
    } else {
      return partition.longest;
    }
  }

  bool suits() const { return partition.outputs() > 0 && most_cells() <= 1 << 14; }

  template <class Execution>
  Answers search(const std::string& label, const Execution& execution, const Request& request) const {
    Answers answers(request);
    const GroupReader reader{[](const void* groups, std::int64_t group, Sample* cells) {
                               return static_cast<const SmallGroups*>(groups)->read(group, cells);
                             },
                             this, most_cells()};
    const std::int64_t useful = std::min(request.groups, domain_of(samples).size() / host::max_tile_cells);
    const auto workers = static_cast<int>(std::clamp<std::int64_t>(useful, 1, threads_of(execution)));
    host::on_workers(label, execution, workers, [&](int worker) {
      search_each(request, reader, share_begin(request.groups, workers, worker),
                  share_begin(request.groups, workers, worker + 1), answers);
    });
    return answers;
  }

 private:
  using Span = BoxOf<typename F::domain_type>;

  std::int64_t read(std::int64_t group, Sample* cells) const {
    std::int64_t done = 0;
    partition.template spans<true, Traversal::last_fastest>(
        domain_of(samples), group, group + 1, [&](const Span& box, std::int64_t place, std::int64_t count) {
          read_span(box, place, count, cells + done);
          done += count;
        });
    return done;
  }

  BLOCKFOLD_NO_CONTRACTION void read_span(const Span& box, std::int64_t place, std::int64_t count,
                                          Sample* cells) const {
    auto cell = place == 0 ? box.begin : cell_at(box, place);
    for (std::int64_t index = 0; index < count; ++index) {
      samples.template load<true>(cell, cells[index]);
      for (int axis = F::rank - 1; ++cell[axis] == box.end[axis] && axis > 0; --axis)
        cell[axis] = box.begin[axis];
    }
  }
};

/// The quantiles of a field of numbers, which may have weights. It copies the field and the partition. The
/// other arguments must outlast the stages of the peers.
template <class Engine, class F, class Partition>
void search_field(const std::string& label, const Engine& engine, Arenas& arenas, const Peers& peers,
                  const F& field, const Partition& partition, const Request& request, Answers& answers) {
  if constexpr (ExecutionSpace<Engine> && !Partition::scatters && !std::is_same_v<Partition, OneGroup>) {
    const SmallGroups<F, Partition> groups{{field, {}}, partition};
    if (peers.alone() && groups.suits()) {
      answers = groups.search(label, engine, request);
      return;
    }
  }
  search(request,
         std::unique_ptr<Cells>(
             new FieldCells<Engine, F, Partition>(label, execution_of(engine), arenas, field, partition)),
         peers, answers);
}

}  // namespace blockfold::detail::quantile
