#include <algorithm>

#include "support/exact_oracle.hpp"
#include "support/rows.hpp"

// Built at -O3 -march=native, where a compiler may fuse a multiplication with either of two additions. Every
// loop of both engines must give a cell the same value.

namespace test::contraction {
namespace {

constexpr int rows = 48;
constexpr int columns = 64;

/// Nearly everything cancels, so any difference in rounding shows.
struct Residual {
  RowArray<double> u;
  double dx;

  KOKKOS_FUNCTION double operator()(int j, int i) const {
    const double x = i * dx - 0.4;
    const double y = j * dx - 0.3;
    return u(j, i) * (x * x + y * y) + u(0, i) * dx - (u(j, i) * x * x + u(j, i) * y * y + dx * u(0, i));
  }
};

struct Anywhere {
  KOKKOS_FUNCTION bool operator()(double value) const { return value < 1e9; }
};

template <class Engine, class Field>
double sum_in_slabs(const Engine& engine, const Field& field, int width) {
  decltype(bf::reduce_state(engine, field, exact(bf::Sum{}))) state;
  for (int i = 0; i < columns; i += width) {
    const bf::Box<2> slab{{0, i}, {rows, std::min(i + width, columns)}};
    state.merge(bf::reduce_state(engine, bf::field(slab, field), exact(bf::Sum{})));
  }
  return state.finish();
}

TEST(Contraction, AnExactSumIsTheSameFromEveryLoop) {
  std::mt19937_64 random(1);
  Rows<double> values(rows);
  for (auto& row : values) row = spread_values<double>(columns, -2, 2, random);
  const Residual function{array_of(values), 0.013 * std::fabs(values[0][0])};
  const auto field = bf::field(function.u.box(), function);

  // Each cell by itself.
  std::vector<double> cells;
  std::vector<double> row_sums(rows);
  for (int j = 0; j < rows; ++j) {
    for (int i = 0; i < columns; ++i)
      cells.push_back(bf::reduce(Host(), bf::field(bf::Box<2>{{j, i}, {j + 1, i + 1}}, field), bf::Max{}));
    row_sums[j] = exact_oracle(std::vector(cells.end() - columns, cells.end())).sum;
  }
  const double right = exact_oracle(cells).sum;
  ASSERT_NE(right, 0);

  for_each_host_engine([&](const auto& engine) {
    for (const int width : {64, 32, 20, 16, 8, 7, 1}) {
      EXPECT_EQ(sum_in_slabs(engine, field, width), right) << width;
      EXPECT_EQ(sum_in_slabs(engine, bf::where(field, Anywhere{}), width), right) << width;
    }
    for_each_grouping_by_row(field.box(), [&](const auto& grouping, int /*outputs*/) {
      const auto sums = bf::reduce(engine, field, grouping, exact(bf::Sum{}));
      EXPECT_EQ(std::vector(sums.begin(), sums.begin() + rows), row_sums);
    });
    const auto each = bf::reduce(engine, field, bf::windows(1, 1), bf::Max{});
    EXPECT_TRUE(std::ranges::equal(each, cells));
    EXPECT_EQ(bf::reduce(engine, field, bf::keep_axes(), exact(bf::Sum{})).data()[0], right);
  });
  EXPECT_EQ(bf::team_reducer<double>(exact(bf::Sum{}))(field.box(), function), right);
}

}  // namespace
}  // namespace test::contraction
