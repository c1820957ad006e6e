#include <numeric>

#include "support/engines.hpp"

// Functions that read one array at two strides. Built at -O2, where GCC PR 110702 loses their values unless
// the library's target passes on its flag.

namespace test {
namespace {

constexpr int rows = 20;

struct TwoStrides {
  Kokkos::View<double*, Shared> u;

  KOKKOS_FUNCTION double operator()(int j, int i) const {
    return u(2 * i + j) + u(j + i + 1024) + u(j + i + 2048) + u(j + i + 3072);
  }
};

/// Each element is its index, so a cell is 5 i + 4 j + 6144.
TwoStrides two_strides() {
  std::vector<double> indices(8192);
  std::iota(indices.begin(), indices.end(), 0.0);
  return {view_of(indices)};
}

double row_total(int j, int length) { return length * (2.5 * (length - 1) + 4 * j + 6144); }

double whole_total(int length) { return rows * (row_total(0, length) + row_total(rows - 1, length)) / 2; }

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > 0; }
};

struct AddInOrder {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return a + b; }
};

TEST(TwoStrides, InAField) {
  for (const int length : {5, 8, 48, 50, 1000}) {
    const auto field = bf::field(bf::Box<2>{.end = {rows, length}}, two_strides());
    EXPECT_EQ(bf::reduce(field, bf::Sum{}), whole_total(length));
    EXPECT_EQ(bf::reduce(field, AddInOrder{}), whole_total(length));
    EXPECT_EQ(bf::reduce(bf::where(field, IsPositive{}), bf::Sum{}), whole_total(length));
    EXPECT_EQ(bf::reduce(bf::Teams(Host()), field, bf::Sum{}), whole_total(length));
    const auto sums = bf::reduce(field, bf::keep_axes(0), bf::Sum{});
    for (int j = 0; j < rows; ++j) EXPECT_EQ(sums(j), row_total(j, length));
  }
}

/// A loop of the user's, which no code of the library could guard.
[[gnu::noinline]] void fill_row(const double* u, std::int64_t j, std::int64_t length,
                                double* __restrict row) {
  for (std::int64_t i = 0; i < length; ++i)
    row[i] = u[2 * i + j] + u[j + i + 1024] + u[j + i + 2048] + u[j + i + 3072];
}

TEST(TwoStrides, InAFunctionOfTheUsersOwn) {
  const auto u = two_strides().u;
  for (const int length : {5, 50, 64}) {
    const auto row_sums = bf::field<Host>(bf::Box<1>{.end = rows}, [&](int j) {
      double row[64] = {};
      fill_row(u.data(), j, length, row);
      return std::accumulate(row, row + 64, 0.0);
    });
    EXPECT_EQ(bf::reduce(row_sums, bf::Sum{}), whole_total(length));
  }
}

TEST(TwoStrides, InForEachAndATeamReducer) {
  const TwoStrides function = two_strides();
  for (const int length : {5, 50, 1000}) {
    const bf::Box<2> box{.end = {rows, length}};
    const Kokkos::View<double**, Shared> cells("cells", rows, length);
    bf::for_each(Host(), box, [&](int j, int i) { cells(j, i) = function(j, i); });
    Kokkos::fence();
    EXPECT_EQ(std::accumulate(cells.data(), cells.data() + cells.size(), 0.0), whole_total(length));
    EXPECT_EQ(bf::team_reducer<double>(bf::Sum{})(length, [&](int i) { return function(3, i); }),
              row_total(3, length));
  }
}

}  // namespace
}  // namespace test
