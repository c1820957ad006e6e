#include <climits>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"

// Also built with -O3 -march=native, where the folds run inside the loop that evaluates the function.

namespace test {
namespace {

/// Reads a block at an offset.
template <class T, int Rank>
struct Shifted {
  bf::Block<T, Rank, Shared> block;
  int shift;

  template <class... Indices>
  KOKKOS_FUNCTION T& operator()(Indices... indices) const {
    return block((std::int64_t{indices} - shift)...);
  }
};

template <class T, class Layout>
void check_function(int planes, int rows, int length, int shift) {
  const Shifted<T, 3> function{{"cells", {planes, rows, length}}, shift};
  const bf::Box<3> box{{shift, shift, shift}, {shift + planes, shift + rows, shift + length}};
  check_all_data<T>(bf::field(box, function, Layout{}), function, box);
}

TEST(Function, RowsAroundEveryBoundary) {
  for (const int row : {0, 1, 8, 15, 16, 17, 32, 48, 1023, 1024, 1032, 1040}) {
    check_function<double, Kokkos::LayoutRight>(3, 1 + 700 / (row + 1), row, -5);
  }
}

TEST(Function, ShortRowsInOddNumbers) {
  for (const int row : {8, 16, 32}) {
    for (const int rows : {1, 7}) check_function<double, Kokkos::LayoutRight>(23, rows, row, INT_MAX - 32);
  }
}

TEST(Function, FirstIndexFastest) {
  for (const int row : {3, 8, 16, 48}) check_function<float, Kokkos::LayoutLeft>(row, 9, 7, 2);
}

// These keep no copy of the values, so they deal with NaN and signed zeros in another way.
TEST(Function, PlainExtremaAndSums) {
  std::mt19937_64 random(8);
  for (const int rows : {1, 9, 70}) {
    const Shifted<double, 2> function{{"cells", {rows, 48}}, 0};
    const auto field = bf::field(function.block.box(), function);
    for (int trial = 0; trial < 40; ++trial) {
      auto cells = scatter<double>(function, field.box(), all_data[trial % 5], random);
      for (std::size_t cell = 0; trial % 2 == 1 && cell < cells.size(); ++cell) {
        function.block.view().data()[cell] = *cells[cell] *= -1;
      }
      const auto right = oracle(cells);
      for_each_host_instance([&](const Host& host) {
        EXPECT_TRUE(identical(bf::reduce(host, field, bf::Max{}), *cells[right.greatest]));
        const auto [least, linf, sum, l1] =
            bf::reduce(host, field, bf::Min{}, bf::NormLinf{}, bf::Sum{}, bf::NormL1{});
        EXPECT_TRUE(identical(least, *cells[right.least]));
        EXPECT_TRUE(identical(linf, static_cast<double>(right.greatest_magnitude)));
        EXPECT_TRUE(close(sum, right.sum, right.magnitudes));
        EXPECT_TRUE(close(l1, right.magnitudes, right.magnitudes));
      });
    }
  }
}

template <class T>
void check_exact_sum(std::initializer_list<std::pair<int, int>> ranges) {
  std::mt19937_64 random(7);
  std::vector<T> values;
  for (const auto& [lowest, highest] : ranges) {
    for (const T value : spread_values<T>(1024, lowest, highest, random)) values.push_back(value);
  }
  // Their negatives follow one row on, so that every bit matters and no tile cancels itself.
  const std::vector<T> first = values;
  values.insert(values.end(), 48, std::numeric_limits<T>::min());
  for (const T value : first) values.push_back(-value);
  const auto field = bf::field<Host>(bf::Box<2>{.end = {values.size() / 16, 16}},
                                     [&](int j, int i) { return values[16 * j + i]; });
  for (const T last : {values.back(), std::numeric_limits<T>::infinity()}) {
    values.back() = last;
    const T right = exact_oracle(values).sum;
    for_each_host_instance(
        [&](const Host& host) { EXPECT_EQ(bf::reduce(host, field, exact(bf::Sum{})), right); });
  }
}

TEST(Function, AnExactSumFollowsTheScaleFromTileToTile) {
  check_exact_sum<double>({{0, 3},
                           {0, 3},
                           {0, 14},
                           {-9, 35},
                           {-9, 35},
                           {-80, 0},
                           {-80, 0},
                           {-1, 1},
                           {-500, 500},
                           {-2, -2},
                           {-1074, -1000},
                           {1000, 1023},
                           {1000, 1015},
                           {1000, 1015}});
  check_exact_sum<float>({{0, 3}, {0, 3}, {-70, 0}, {-70, 0}, {-149, 127}, {120, 127}, {120, 127}});
}

TEST(Function, AtTheLimitsOfInt) {
  check_function<double, Kokkos::LayoutRight>(32, 32, 32, INT_MAX - 32);
  check_function<double, Kokkos::LayoutRight>(3, 5, 7, INT_MIN);
}

TEST(Function, APredicateKeepsItsOrder) {
  // The affine maps x -> a x + b, composed.
  struct Affine {
    std::uint64_t a, b;
  };
  const auto then = [](Affine f, Affine g) { return Affine{g.a * f.a, g.a * f.b + g.b}; };
  for (const int length : {7, 16, 80}) {
    const auto cell = [](int j, int i) { return Affine{2U * i + 3U, 1U * j + i}; };
    Affine right{1, 0};
    for (int position = 0; position < 90 * length; ++position)
      right = then(right, cell(position / length, position % length));
    for_each_host_engine([&](const auto& engine) {
      EXPECT_EQ(bf::reduce(engine, bf::field(bf::Box<2>{.end = {90, length}}, cell), then).b, right.b);
    });
  }
}

TEST(Function, MayWriteItsOwnCell) {
  for_each_host_engine([](const auto& engine) {
    const bf::HostBlock<double, 2> rho("rho", {50, 48}, bf::Ghosts{1});
    bf::for_each(rho, [=](int j, int i) { rho(j, i) = i - j; });
    const auto floored = bf::field(rho.box(), [=](int j, int i) {
      const bool low = rho(j, i) < 0;
      if (low) rho(j, i) = 0;
      return low ? 1.0 : 0.0;
    });
    EXPECT_EQ(std::get<0>(bf::reduce(engine, floored, bf::Sum{}, bf::ArgMax{}, bf::Variance{})), 1224);
    EXPECT_EQ(bf::reduce(rho, bf::Min{}), 0);
  });
}

TEST(Function, AProductIsRoundedBeforeItIsSummed) {
  std::mt19937_64 random(3);
  const bf::HostBlock<double, 2> factors("factors", {40, 64});
  scatter<double>(factors, factors.box(), Data::spread, random);
  const bf::HostBlock<double, 2> products("products", {40, 64});
  bf::for_each(products, [=](int j, int i) { products(j, i) = factors(j, i) * 0.1; });
  const auto computed = bf::map([](double factor) { return factor * 0.1; }, factors);
  // A sum's bracketing differs between stored and computed fields.
  const double stored = bf::reduce(bf::map([](double product) { return product; }, products), bf::Sum{});
  for_each_host_instance([&](const Host& host) {
    EXPECT_EQ(bf::reduce(host, computed, bf::Sum{}), stored);
    EXPECT_EQ(std::get<1>(bf::reduce(host, computed, bf::NormL2{}, bf::Sum{}, bf::ArgMin{})), stored);
  });
}

}  // namespace
}  // namespace test
