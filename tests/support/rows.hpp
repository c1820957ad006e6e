#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "support/engines.hpp"

// Many cases in one array, a row for each, so that a grouped call and an ungrouped one take the same cells.

namespace test {

template <class T>
using Rows = std::vector<std::vector<T>>;

template <class T>
using RowArray = bf::Block<T, 2, Shared>;

/// The rows must be of one length.
template <class T>
RowArray<T> array_of(const Rows<T>& rows) {
  const RowArray<T> array("rows", {rows.size(), rows[0].size()});
  for (int row = 0; row < array.extent(0); ++row) std::ranges::copy(rows[row], &array(row, 0));
  return array;
}

template <class Field>
auto row_of(const Field& field, int row) {
  return bf::field(bf::Box<2>{{row, 0}, {row + 1, field.box().extent(1)}}, field);
}

/// Reads an array through a function, and gives `junk` in each second cell, where `IsEven` rejects it.
template <class T>
struct Spaced {
  RowArray<T> array;
  T junk;

  KOKKOS_FUNCTION T operator()(int row, int i) const { return i % 2 == 0 ? array(row, i / 2) : junk; }
};

struct IsEven {
  KOKKOS_FUNCTION bool operator()(int /*row*/, int i) const { return i % 2 == 0; }
};

/// The same cells in each row, but computed and masked.
template <class T>
auto masked(const RowArray<T>& array, T junk) {
  const bf::Box<2> box{.end = {array.extent(0), 2 * array.extent(1)}};
  return bf::where(bf::field(box, Spaced<T>{array, junk}), bf::field(box, IsEven{}));
}

struct RowNumber {
  KOKKOS_FUNCTION double operator()(int row, int /*i*/) const { return row; }
};

/// Calls `body(grouping, outputs)` with a grouping of each kind whose first outputs are the rows of the box.
template <class Body>
void for_each_grouping_by_row(const bf::Box<2>& box, const Body& body) {
  const auto rows = static_cast<int>(box.extent(0));
  const auto run = [&](const char* name, const auto& grouping, int outputs) {
    SCOPED_TRACE(name);
    body(grouping, outputs);
  };
  run("an axis", bf::keep_axes(0), rows);
  std::vector<std::int64_t> offsets(rows + 1);
  for (int row = 0; row <= rows; ++row) offsets[row] = std::int64_t{row} * box.extent(1);
  run("segments", bf::segments(offsets), rows);
  const auto edges = bf::Edges::linear(rows, -0.5, rows - 0.5);
  run("bins", bf::bins(bf::field(box, RowNumber{}), edges), edges.outputs());
}

/// Calls `expect(row, results...)` for each row, from one call for each row.
template <class Field, class Expect, class... Reducers>
void check_each_row(const Field& field, const Expect& expect, const Reducers&... reducers) {
  for_each_engine([&](const auto& engine) {
    for (int row = 0; row < field.box().extent(0) && !testing::Test::HasFailure(); ++row) {
      SCOPED_TRACE("row " + std::to_string(row));
      std::apply([&](const auto&... results) { expect(row, results...); },
                 bf::reduce(engine, row_of(field, row), reducers...));
    }
  });
}

/// The same, from one call with each grouping.
template <class Field, class Expect, class... Reducers>
void check_grouped_rows(const Field& field, const Expect& expect, const Reducers&... reducers) {
  const auto check = [&](const auto& grouping, int /*outputs*/) {
    for_each_engine([&](const auto& engine) {
      const auto all = bf::reduce(engine, field, grouping, reducers...);
      for (int row = 0; row < field.box().extent(0) && !testing::Test::HasFailure(); ++row) {
        SCOPED_TRACE("row " + std::to_string(row));
        std::apply([&](const auto&... tables) { expect(row, tables.data()[row]...); }, all);
      }
    });
  };
  for_each_grouping_by_row(field.box(), check);
  check(bf::windows(1, field.box().extent(1)), 0);
}

/// A team reducer's function is device code under nvcc, so it cannot be a plain lambda.
template <class Cells>
struct CellsOfRow {
  Cells cells;
  int row;

  KOKKOS_FUNCTION auto operator()(int i) const { return cells(row, i); }
};

template <class Cells>
CellsOfRow(Cells, int) -> CellsOfRow<Cells>;

}  // namespace test
