#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <span>

#include "../race.hpp"
#include "state.hpp"

// The ways in which a Kokkos user visits the cells of a box. The kernels are flattened and inlined, so that a
// rival never pays for a call that the compiler chose not to inline.

namespace bench {

using IntRange = Kokkos::RangePolicy<Kokkos::IndexType<int>>;
using TiledRange = Kokkos::MDRangePolicy<Kokkos::Rank<4, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                         Kokkos::IndexType<int>>;

/// What one index of a range stands for.
enum class Item : std::uint8_t { cell, row };

/// A functor for every policy. It calls `body(m, k, j, begin, end, accumulator...)` for a row or for one
/// cell.
template <class Body, Item Each = Item::cell>
struct Visitor : Body {
  Kokkos::Array<int, 4> begin;
  Kokkos::Array<int, 4> end;

  Visitor(const bf::Box<4>& box, const Body& body)
      : Body(body),
        begin{box.begin[0], box.begin[1], box.begin[2], box.begin[3]},
        end{box.end[0], box.end[1], box.end[2], box.end[3]} {}

  template <class... Total>
  [[gnu::always_inline]] void operator()(int m, int k, int j, int i, Total&&... total) const {
    Body::visit(m, k, j, i, i + 1, total...);
  }

  template <class... Total>
    requires(sizeof...(Total) <= 1)
  [[gnu::always_inline]] void operator()(int item, Total&&... total) const {
    if constexpr (Each == Item::row) {
      in_row(item, begin[3], end[3], total...);
    } else {
      const int i = begin[3] + item % extent(3);
      in_row(item / extent(3), i, i + 1, total...);
    }
  }

  int extent(int axis) const { return end[axis] - begin[axis]; }

  template <class... Total>
  [[gnu::always_inline]] void in_row(int row, int first, int last, Total&... total) const {
    const int plane = row / extent(2);
    Body::visit(plane / extent(1), begin[1] + plane % extent(1), begin[2] + row % extent(2), first, last,
                total...);
  }
};

inline std::span<double> span_of(const auto& view) { return {view.data(), view.size()}; }

/// Adds a rival for each policy. `launch(policy, functor)` runs one, and gives its results.
template <class Body, class Launch>
void add_policies(Runs& runs, const bf::Box<4>& box, const Body& body, const Launch& launch,
                  std::span<double> outputs = {}) {
  const Visitor<Body> visitor(box, body);
  const auto add = [&](const char* variant, const auto& policy, const auto& functor) {
    runs.push_back({"Kokkos", variant, [=] { return launch(policy, functor); }, true, outputs});
  };
  const auto cells = static_cast<int>(box.size());
  const Kokkos::Array<int, 4> plane{1, 1, visitor.extent(2), visitor.extent(3)};
  add("flat", IntRange(0, cells), visitor);
  add("rows", IntRange(0, cells / visitor.extent(3)), Visitor<Body, Item::row>(box, body));
  add("MDRange, default tiles", TiledRange(visitor.begin, visitor.end), visitor);
  add("MDRange, plane tiles", TiledRange(visitor.begin, visitor.end, plane), visitor);
}

/// The body of a `parallel_for`.
template <class Function>
struct Loop {
  Function visit;
};

/// The body of a `parallel_reduce`. A `Total` starts as the identity, and has `join(other)` and `results()`.
template <class Total, class Add>
struct Reduction {
  using value_type = Total;

  Add add;

  void init(Total& total) const { total = {}; }
  void join(Total& total, const Total& other) const { total.join(other); }

  [[gnu::flatten, gnu::always_inline]] void visit(int m, int k, int j, int begin, int end,
                                                  Total& total) const {
    if (end == begin + 1) return add(total, m, k, j, begin);
    // A local copy stays in registers; the reference might alias the arrays.
    Total local = total;
    for (int i = begin; i < end; ++i) add(local, m, k, j, i);
    total = local;
  }
};

/// Adds the rivals that call `add(total, m, k, j, i)` for each cell.
template <class Total, class Add>
void add_reductions(Runs& runs, const bf::Box<4>& box, const Add& add) {
  add_policies(runs, box, Reduction<Total, Add>{add}, [](const auto& policy, const auto& functor) {
    Total total;
    Kokkos::parallel_reduce("rival", policy, functor, total);
    return total.results();
  });
}

template <class T, int Count = 1>
struct Sums {
  T at[Count] = {};

  void join(const Sums& other) {
    for (int n = 0; n < Count; ++n) at[n] += other.at[n];
  }

  Results results() const {
    Results all{};
    std::copy_n(at, Count, all.begin());
    return all;
  }
};

/// The body of a `parallel_reduce` into an array that starts as zeros. Each row goes to the entry `key(m, k,
/// j)`.
template <class Key, class Cell, class Combine>
struct ArrayReduction {
  using value_type = double[];

  int value_count;
  Key key;
  Cell cell;
  Combine combine;

  void init(double* totals) const { std::fill_n(totals, value_count, 0); }

  void join(double* totals, const double* others) const {
    for (int n = 0; n < value_count; ++n) totals[n] = combine(totals[n], others[n]);
  }

  [[gnu::flatten, gnu::always_inline]] void visit(int m, int k, int j, int begin, int end,
                                                  double* totals) const {
    double local = cell(m, k, j, begin);
    for (int i = begin + 1; i < end; ++i) local = combine(local, cell(m, k, j, i));
    double& total = totals[key(m, k, j)];
    total = combine(total, local);
  }
};

/// Adds the rivals that reduce into `totals`, and then multiply them by `scale`.
template <class Key, class Cell, class Combine>
void add_array_reductions(Runs& runs, const bf::Box<4>& box, const Values& totals, const Key& key,
                          const Cell& cell, const Combine& combine, double scale = 1) {
  const ArrayReduction<Key, Cell, Combine> body{totals.extent_int(0), key, cell, combine};
  const auto launch = [=](const auto& policy, const auto& functor) {
    Kokkos::parallel_reduce("rival", policy, functor, totals);
    Kokkos::fence("rival");
    if (scale != 1) {
      for (double& total : span_of(totals)) total *= scale;
    }
    return Results{};
  };
  add_policies(runs, box, body, launch, span_of(totals));
}

/// A run that leaves all its results in `outputs`.
template <class Call>
Run run_into(const char* column, const char* variant, const auto& outputs, const Call& call) {
  return {column, variant,
          [call] {
            call();
            Kokkos::fence("outputs");
            return Results{};
          },
          true, span_of(outputs)};
}

}  // namespace bench
