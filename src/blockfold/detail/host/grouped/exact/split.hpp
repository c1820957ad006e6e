#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/host/grouped/exact/digit_table.hpp>
#include <blockfold/detail/host/grouped/tile_outputs.hpp>
#include <blockfold/detail/host/kernels/digit_kernels.hpp>
#include <blockfold/detail/host/load/term_tiles.hpp>
#include <blockfold/detail/reducer/exact/total.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/support/indices.hpp>
#include <blockfold/reducer/sum.hpp>

// A `LongAccumulator` is too large to keep for every output. So a grouped pass splits its reducer in two:
// each exact total gets a `DigitTable`, and the rest of the leaves make a reducer of their own.

namespace blockfold::detail::host {

/// One output's total in a table, with the members of a `LongAccumulator` that terms are added by.
struct TableTotal {
  DigitTable* table;
  int output;

  template <bool Shared>
  KOKKOS_FUNCTION void add([[maybe_unused]] const Unbounded& term) const {
    KOKKOS_IF_ON_HOST((table->add(output, term.mantissa, term.exponent, term.negative);))
  }

  template <bool Shared>
  KOKKOS_FUNCTION void add([[maybe_unused]] double term) const {
    KOKKOS_IF_ON_HOST((table->add(output, term);))
  }
};

template <class Terms, class T>
void add_to_table(const ExactTotal<Terms>& /*total*/, const Tile<T>& tile, const TileOutputs& outputs,
                  DigitTable& table) {
  if (with_term_tiles<Terms>(tile,
                             [&](const auto& terms, int /*n*/) { simd::add_digits(terms, outputs, table); }))
    return;
  int room[max_tile_cells];
  const int* const each = outputs.listed(room);
  for (int index = 0; index < tile.size; ++index) {
    const TableTotal total{&table, each[index]};
    Terms::template add<false>(total, tile[index]);
  }
}

template <class Reducer, class Leaves = LeavesOf<Reducer>,
          class Indices = std::make_index_sequence<Leaves::size>>
class Split;

/// How many tables a leaf needs. The elements of a wide array are too many to have one each.
template <class Reducer>
inline constexpr int tables_of = is_exact_total<Reducer> ? 1 : 0;

template <class Element, std::size_t Count>
  requires(Count <= most_columns)
inline constexpr int tables_of<Replicated<Element, Count>> = Count * Split<Element>::tables;

/// Whether anything of a leaf is left for the rest.
template <class Reducer>
constexpr bool leaves_a_rest() {
  if constexpr (IsReplicated<Reducer> && tables_of<Reducer> > 0) {
    return Split<decltype(Reducer::element)>::has_rest;
  } else {
    return tables_of<Reducer> == 0;
  }
}

template <class Reducer, class... Leaves, std::size_t... I>
class Split<Reducer, List<Leaves...>, std::index_sequence<I...>> {
  template <std::size_t Index, class Leaf>
  static constexpr std::size_t original = original_of<Index, Leaf, Leaves...>;

  /// Where each leaf's own tables begin, and then where they all end.
  static constexpr std::array<int, sizeof...(I) + 1> starts = [] {
    std::array<int, sizeof...(I) + 1> sums{};
    ((sums[I + 1] = sums[I] + (original<I, Leaves> == I ? tables_of<typename Leaves::type> : 0)), ...);
    return sums;
  }();

  template <std::size_t Index>
  using LeafAt = std::tuple_element_t<Index, std::tuple<Leaves...>>;

 public:
  static constexpr int tables = starts.back();
  static constexpr bool has_rest = (leaves_a_rest<typename Leaves::type>() || ...);

  /// The reducer itself if it has no exact total. If it has nothing else, this is a stand-in that gets no
  /// cells.
  static auto rest([[maybe_unused]] const Reducer& reducer) {
    if constexpr (tables == 0) {
      return reducer;
    } else if constexpr (!has_rest) {
      return Fused<Counting>{};
    } else {
      return [&]<std::size_t... Kept>(std::index_sequence<Kept...>) {
        return fuse(
            through(typename LeafAt<Kept>::projections{}, rest_of(LeafAt<Kept>::reducer_in(reducer)))...);
      }(kept());
    }
  }

  /// Adds a tile's cells to the tables.
  template <class T>
  static void add(const Reducer& reducer, const Tile<T>& tile, const TileOutputs& outputs,
                  DigitTable* first) {
    (add_leaf<I, Leaves>(reducer, tile, outputs, first + starts[I]), ...);
  }

  /// Calls `visit(table, total)` for each exact total in a state, with the number of its table. Here and
  /// below, the state may be that of the `shortened` reducer.
  template <class State, class Visit>
  static void for_each_total(State& state, const Visit& visit, int first = 0) {
    (visit_leaf<typename Leaves::type>(Leaves::state_in(state), visit, first + starts[original<I, Leaves>]),
     ...);
  }

  /// Copies a state of the rest to its places in a whole one.
  template <class RestState, class State>
  static void restore(const RestState& from, State& whole) {
    [&]<std::size_t... Kept, std::size_t... Part>(std::index_sequence<Kept...>,
                                                  std::index_sequence<Part...>) {
      (restore_leaf<typename LeafAt<Kept>::type>(item<Part>(from), LeafAt<Kept>::state_in(whole)), ...);
    }(kept(), std::make_index_sequence<decltype(kept())::size()>{});
  }

 private:
  static constexpr auto kept() { return indices_where<leaves_a_rest<typename Leaves::type>()...>(); }

  template <class Inner>
  static Inner through(List<> /*none*/, const Inner& inner) {
    return inner;
  }

  template <class First, class... Later, class Inner>
  static auto through(List<First, Later...> /*projections*/, const Inner& inner) {
    return project<First>(through(List<Later...>{}, inner));
  }

  template <class Part>
  static auto rest_of(const Part& part) {
    if constexpr (tables_of<Part> == 0) {
      return part;
    } else {
      const auto element = Split<decltype(Part::element)>::rest(part.element);
      return Replicated<std::remove_const_t<decltype(element)>, Part::count>{element};
    }
  }

  template <std::size_t Index, class Leaf, class T>
  static void add_leaf([[maybe_unused]] const Reducer& reducer, [[maybe_unused]] const Tile<T>& tile,
                       [[maybe_unused]] const TileOutputs& outputs, [[maybe_unused]] DigitTable* first) {
    using Part = typename Leaf::type;
    if constexpr (starts[Index + 1] > starts[Index]) {
      with_projected_tile(typename Leaf::projections{}, tile, [&](const auto& cells) {
        const Part& part = Leaf::reducer_in(reducer);
        if constexpr (is_exact_total<Part>) {
          add_to_table(part, cells, outputs, *first);
        } else {
          using Inner = Split<decltype(Part::element)>;
          for (std::size_t n = 0; n < Part::count; ++n) {
            with_element_tile(cells, n, [&](const auto& elements) {
              Inner::add(part.element, elements, outputs, first + n * Inner::tables);
            });
          }
        }
      });
    }
  }

  template <class Part, class State, class Visit>
  static void visit_leaf([[maybe_unused]] State& state, [[maybe_unused]] const Visit& visit,
                         [[maybe_unused]] int table) {
    if constexpr (is_exact_total<Part>) {
      visit(table, state);
    } else if constexpr (tables_of<Part> > 0) {
      using Inner = Split<decltype(Part::element)>;
      for (std::size_t n = 0; n < Part::count; ++n, table += Inner::tables)
        Inner::for_each_total(state[n], visit, table);
    }
  }

  template <class Part, class RestState, class State>
  static void restore_leaf(const RestState& from, State& state) {
    if constexpr (tables_of<Part> == 0) {
      state = from;
    } else {
      for (std::size_t n = 0; n < Part::count; ++n)
        Split<decltype(Part::element)>::restore(from[n], state[n]);
    }
  }
};

template <class Fusion>
using RestOf = decltype(Split<Fusion>::rest(std::declval<const Fusion&>()));

}  // namespace blockfold::detail::host
