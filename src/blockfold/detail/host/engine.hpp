#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/core/for_each.hpp>
#include <blockfold/detail/domain/traversal_choice.hpp>
#include <blockfold/detail/host/pass.hpp>
#include <blockfold/detail/reducer/fused.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/support/indices.hpp>

namespace blockfold::detail::host {

/// A computed field's values, stored so that they can be read twice while its functions run once.
template <class F>
struct StoredField : FieldOn<typename F::domain_type> {
  using value_type = typename F::value_type;
  static constexpr bool masked = F::masked;

  struct Entry {
    value_type value;
    bool kept;
  };

  struct Store {
    const F* field;
    const StoredField* stored;

    template <class... Indices>
    BLOCKFOLD_NO_CONTRACTION void operator()(Indices... indices) const {
      const Coordinates<F::rank, typename F::index_type> cell(indices...);
      Entry& entry = stored->entry_at(cell);
      entry.kept = field->template load<true>(cell, entry.value);
    }
  };

  std::unique_ptr<Entry[]> entries;
  /// On a mesh, the run of whole blocks that each block is in.
  std::vector<const Piece<F::rank>*> runs;

  template <class Execution>
  StoredField(const std::string& label, const Execution& execution, const F& field) {
    set_domain(*this, domain_of(field));
    if constexpr (PiecewiseField<F>) {
      const Pieces<F::rank>& whole = whole_blocks_of(field.mesh());
      for (std::int64_t run = 0; run < whole.count; ++run)
        runs.resize(whole.list[run].box.end[0], &whole.list[run]);
      entries = std::make_unique_for_overwrite<Entry[]>(whole.cells);
      for_each_cell(label, execution, pieces_of(field.mesh()), Store{&field, this});
    } else {
      entries = std::make_unique_for_overwrite<Entry[]>(field.box().size());
      for_each_cell(label, execution, field.box(), Store{&field, this});
    }
  }

  template <class Cell>
  Entry& entry_at(const Cell& cell) const {
    if constexpr (PiecewiseField<F>) {
      return entries[runs[cell[0]]->first + position_of(runs[cell[0]]->box, cell)];
    } else {
      return entries[position_of(this->box(), cell)];
    }
  }

  template <bool OnHost, class Cell>
  bool load(const Cell& cell, value_type& value) const {
    const Entry& entry = entry_at(cell);
    value = entry.value;
    return entry.kept;
  }
};

/// The host engine, for a backend whose launches are synchronous.
template <class Execution, class... Reducers>
class Engine {
  using All = std::index_sequence_for<Reducers...>;
  using State = typename Fused<Reducers...>::state_type;

  /// Some reducer needs index order, and another's bits depend on being given memory order.
  static constexpr bool conflict =
      !Fused<Reducers...>::commutative && ((Reducers::commutative && Reducers::rounds) || ...);

 public:
  const std::string& label;
  const Execution& execution;
  Arena<Kokkos::HostSpace>& arena;
  const Fused<Reducers...>& reducers;

  template <class F>
  State reduce(const F& field) const {
    State state = reducers.identity();
    if (domain_of(field).size() == 0) return state;
    with_traversal<Fused<Reducers...>::commutative || conflict>(
        field, [&]<Traversal Order>(TraversalTag<Order>) {
          if constexpr (Order == Traversal::last_fastest || !conflict) {
            this->template pass<Order>(field, state, All{});
          } else if constexpr (is_array_field<F> || StoredByBlock<F>) {
            this->template pass_both_ways<Order>(field, state);
          } else {
            this->template pass_both_ways<Order>(StoredField<F>(label, execution, field), state);
          }
        });
    return state;
  }

 private:
  template <Traversal Order, class F, std::size_t... I>
  void pass(const F& field, State& state, std::index_sequence<I...> /*parts*/) const {
    Pass<Order, F, Fused<Reducers...>, LeavesAt<Fused<Reducers...>, I...>>(field, reducers,
                                                                           threads_of(execution))
        .run(label, execution, arena, state);
  }

  /// A sum's bits must not depend on what it is fused with, so each side of a conflict gets the order it
  /// would alone.
  template <Traversal Order, class F>
  void pass_both_ways(const F& field, State& state) const {
    pass<Order>(field, state, indices_where<Reducers::commutative...>());
    pass<Traversal::last_fastest>(field, state, indices_where<!Reducers::commutative...>());
  }
};

}  // namespace blockfold::detail::host
