#include "support/check.hpp"

namespace test {
namespace {

/// The upper half of a float.
struct Brain {
  std::uint16_t bits;

  KOKKOS_FUNCTION explicit operator float() const {
    return Kokkos::bit_cast<float>(std::uint32_t{bits} << 16U);
  }
};

/// Value-initialised, it is 1.
struct PowerOfTwo {
  int exponent;

  KOKKOS_FUNCTION explicit operator double() const { return 1 << exponent; }
};

}  // namespace
}  // namespace test

template <>
struct blockfold::NumericTraits<test::PowerOfTwo> : NumericTraits<double> {};

template <>
struct blockfold::NumericTraits<test::Brain> : NumericTraits<float> {};

namespace test {
namespace {

template <class T, class Reducer>
using Result = decltype(bf::reduce(Kokkos::View<T*, Shared>(), Reducer{}));

static_assert(std::is_same_v<Result<float, bf::Sum>, float>);
static_assert(std::is_same_v<Result<float, bf::Count>, std::int64_t>);
static_assert(std::is_same_v<Result<std::int8_t, bf::Sum>, std::int64_t>);
static_assert(std::is_same_v<Result<std::uint8_t, bf::Prod>, std::uint64_t>);
static_assert(std::is_same_v<Result<std::int8_t, bf::Max>, std::int8_t>);
static_assert(std::is_same_v<Result<std::int8_t, bf::MaxAbs>, std::uint8_t>);
static_assert(std::is_same_v<Result<int, bf::Mean>, double>);
static_assert(std::is_same_v<Result<Kokkos::Experimental::half_t, bf::Sum>, float>);

TEST(Widths, SixteenBitFloatsGiveAFloat) {
  std::vector<Brain> values(5000, {0x3f80});
  values[3000] = {0xc000};
  const auto view = view_of(values);
  for_each_engine([&](const auto& engine) {
    const auto results = bf::reduce(engine, view, bf::Sum{}, bf::MaxAbs{}, bf::ArgMin{});
    static_assert(std::is_same_v<decltype(results), const std::tuple<float, float, bf::Located<float, 1>>>);
    EXPECT_EQ(std::get<0>(results), 4997);
    EXPECT_EQ(std::get<1>(results), 2);
    EXPECT_EQ(std::get<2>(results).index[0], 3000);
  });
}

#ifdef BLOCKFOLD_HAS_FLOAT16
static_assert(std::is_same_v<Result<_Float16, bf::Max>, float>);
#endif

static_assert(std::is_same_v<Result<Kokkos::Experimental::bhalf_t, bf::Mean>, float>);
static_assert(std::is_same_v<Result<bf::RelaxedFloat, bf::Sum>, float>);

struct HasExponentThree {
  KOKKOS_FUNCTION bool operator()(PowerOfTwo cell) const { return cell.exponent == 3; }
};

TEST(Widths, AMaskedCellAddsNothingWhateverItsTypeStartsAs) {
  std::vector<PowerOfTwo> cells(200, PowerOfTwo{5});
  cells[7] = cells[150] = cells[151] = {3};
  const auto kept = bf::where(view_of(cells), HasExponentThree{});
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, kept, bf::Sum{}, bf::Mean{}), std::tuple(24, 8));
    const auto halves = bf::reduce(engine, kept, bf::windows(100), bf::Sum{});
    EXPECT_EQ(std::pair(halves(0), halves(1)), std::pair(8.0, 16.0));
  });
}

TEST(Widths, ARelaxedFloatKeepsItsRangeAndItsEpsilon) {
  std::mt19937_64 random(1);
  const auto values = make_values<float>(5000, Data::spread, random);
  const auto right = oracle(Cells<float>(values.begin(), values.end()));
  const auto allowed = static_cast<double>(right.magnitudes) * bf::NumericTraits<bf::RelaxedFloat>::epsilon;
  for_each_engine([&](const auto& engine) {
    const auto all = [&](const std::vector<bf::RelaxedFloat>& cells) {
      return bf::reduce(engine, view_of(cells), bf::Sum{}, bf::Mean{}, bf::NormL1{}, bf::Max{});
    };
    const auto [sum, mean, l1, most] = all({values.begin(), values.end()});
    EXPECT_NEAR(sum, right.sum, allowed);
    EXPECT_NEAR(mean, right.sum / 5000, allowed / 5000);
    EXPECT_NEAR(l1, right.magnitudes, allowed);
    EXPECT_EQ(most, values[right.greatest]);
    EXPECT_EQ(all({3e38F, 3e38F, -3e38F}), std::tuple(3e38F, 3e38F / 3, INFINITY, 3e38F));
  });
}

TEST(Widths, InputAccumulatorAndResultMayAllDiffer) {
  const auto wrapped = bf::result_as<float>(bf::accumulate_in<std::uint8_t>(bf::Sum{}));
  const auto sum = bf::reduce(view_of<int>({200, 100}), wrapped);
  static_assert(std::is_same_v<decltype(sum), const float>);
  EXPECT_EQ(sum, 44);
}

TEST(Widths, AResultOfSeveralValuesIsConvertedValueByValue) {
  using Cell = bf::Tuple<double, Kokkos::Array<double, 2>>;
  const auto cells = view_of<Cell>({Cell(1.5, {{100, -2}}), Cell(1.25, {{200, -3}})});
  const auto [first, rest] = bf::reduce(cells, bf::result_as<std::int8_t>(bf::Sum{}));
  static_assert(std::is_same_v<decltype(rest), const Kokkos::Array<std::int8_t, 2>>);
  EXPECT_EQ(std::tuple(first, rest[0], rest[1]), std::tuple(2, 127, -5));
}

TEST(Widths, SmallStatesFuse) {
  const auto view = view_of(std::vector<std::int8_t>(3001, -128));
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, view, bf::MaxAbs{}, bf::accumulate_in<std::uint16_t>(bf::Sum{}), bf::Mean{},
                         bf::Min{}),
              std::make_tuple(128, 9088, -128.0, -128));
  });
}

TEST(Widths, TheCallerMayNameTheAccumulator) {
  const auto view = view_of<float>({0x1p30F, 1});
  for_each_engine([&](const auto& engine) {
    const auto results =
        bf::reduce(engine, view, bf::accumulate_in<double>(bf::Sum{}), bf::accumulate_in<double>(bf::Mean{}));
    EXPECT_EQ(results, std::make_tuple(0x1p30 + 1, 0x1p29 + 0.5));
  });
}

}  // namespace
}  // namespace test
