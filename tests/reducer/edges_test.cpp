#include <bit>

#include "support/check.hpp"

namespace test {
namespace {

template <class T>
class Edges : public testing::Test {};

using Floats = testing::Types<float, double>;
TYPED_TEST_SUITE(Edges, Floats);

template <class T>
constexpr T inf = std::numeric_limits<T>::infinity();

template <class T>
constexpr T nan = std::numeric_limits<T>::quiet_NaN();

/// Checks one reducer, alone, on the values and on each of them repeated, which reaches the vector loops.
template <class T, class Reducer, class Check>
void check(const std::vector<T>& values, const Reducer& reducer, const Check& expect) {
  for (const int repeats : {1, 700}) {
    std::vector<T> repeated;
    for (const T value : values) repeated.insert(repeated.end(), repeats, value);
    const auto view = view_of(repeated);
    for_each_engine([&](const auto& engine) { expect(bf::reduce(engine, view, reducer), repeats); });
  }
}

template <class T, class Reducer>
void expect_value(const std::vector<T>& values, const Reducer& reducer, std::type_identity_t<T> right) {
  check(values, reducer, [&](T result, int /*repeats*/) { EXPECT_TRUE(identical(result, right)); });
}

template <class T, class Reducer>
void expect_place(const std::vector<T>& values, const Reducer& reducer, std::type_identity_t<T> right,
                  int index) {
  check(values, reducer, [&](const bf::Located<T, 1>& result, int repeats) {
    EXPECT_TRUE(result.found);
    EXPECT_TRUE(identical(result.value, right));
    EXPECT_EQ(result.index[0], index * repeats);
  });
}

TYPED_TEST(Edges, IdentitiesDoNotShow) {
  using T = TypeParam;
  expect_value(std::vector<T>(10, inf<T>), bf::Min{}, inf<T>);
  expect_place(std::vector<T>(10, inf<T>), bf::ArgMin{}, inf<T>, 0);
  expect_place(std::vector<T>(10, -inf<T>), bf::ArgMax{}, -inf<T>, 0);
  expect_value<T>({-3, -1, -2}, bf::Max{}, -1);
}

TYPED_TEST(Edges, TheFirstWinsATie) { expect_place(std::vector<TypeParam>(20, 1), bf::ArgMax{}, 1, 0); }

TYPED_TEST(Edges, MinusZeroIsLessThanZero) {
  using T = TypeParam;
  expect_place<T>({0.0, -0.0, 0.0}, bf::ArgMin{}, -0.0, 1);
  expect_place<T>({-0.0, 0.0, -0.0}, bf::ArgMax{}, 0.0, 1);
  expect_value<T>({-0.0}, bf::Max{}, -0.0);
  expect_value<T>({-0.0}, bf::MaxAbs{}, 0.0);
}

TYPED_TEST(Edges, NanPropagates) {
  using T = TypeParam;
  expect_value<T>({-nan<T>, -nan<T>}, bf::NormLinf{}, nan<T>);
  expect_value<T>({1, -nan<T>, 3}, bf::Max{}, nan<T>);
  expect_value<T>({1, std::numeric_limits<T>::signaling_NaN(), 3}, bf::Min{}, nan<T>);
  expect_place<T>({1, nan<T>, 3, -nan<T>}, bf::ArgMax{}, nan<T>, 1);
  expect_value<T>({inf<T>, -nan<T>}, bf::NormL2{}, nan<T>);
  expect_value<T>({inf<T>, -inf<T>}, bf::Sum{}, nan<T>);
  expect_value<T>({inf<T>, 0}, bf::Prod{}, nan<T>);
  expect_value<T>({inf<T>, -inf<T>}, bf::Max{}, inf<T>);
  expect_value<T>({1, -inf<T>}, bf::NormL2{}, inf<T>);
}

TYPED_TEST(Edges, ComputedExtremaOrderEveryKindOfValue) {
  using T = TypeParam;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const T tiny = std::numeric_limits<T>::denorm_min();
  const T huge = std::numeric_limits<T>::max();
  std::vector<T> values{-inf<T>, -huge, -1, -tiny, -0.0, 0.0, tiny, 1, huge, inf<T>};
  const auto numbers = static_cast<int>(values.size());
  // The first and the last NaN of each sign.
  for (const Bits bits :
       {std::bit_cast<Bits>(inf<T>) + 1, ~Bits{0} >> 1U, std::bit_cast<Bits>(-inf<T>) + 1, ~Bits{0}})
    values.push_back(std::bit_cast<T>(bits));
  const auto view = view_of(values);

  for_each_host_instance([&](const Host& host) {
    for (int low = 0; low < std::ssize(values); ++low) {
      for (int high = low; high < std::ssize(values); ++high) {
        SCOPED_TRACE(testing::Message() << "values " << low << " and " << high);
        // Cell 0 is masked, and so must not count as a zero.
        const bf::Box<1> box{.end = {21}};
        const int place = 1 + (low + 3 * high) % 20;
        const auto cells = bf::field<Host>(box, [=](int i) { return view(i == place ? high : low); });
        const auto kept = bf::where(cells, bf::field<Host>(box, [](int i) { return i > 0; }));
        const auto [least, greatest, norm] = bf::reduce(host, kept, bf::Min{}, bf::Max{}, bf::NormLinf{});
        const auto or_nan = [&](T right) { return high < numbers ? right : nan<T>; };
        EXPECT_TRUE(identical(least, or_nan(values[low])));
        EXPECT_TRUE(identical(greatest, or_nan(values[high])));
        EXPECT_TRUE(identical(norm, or_nan(std::max(std::abs(values[low]), std::abs(values[high])))));
      }
    }
  });
}

TYPED_TEST(Edges, NothingToReduce) {
  using T = TypeParam;
  expect_value<T>({}, bf::Sum{}, 0);
  expect_value<T>({}, bf::Prod{}, 1);
  expect_value<T>({}, bf::Min{}, inf<T>);
  expect_value<T>({}, bf::Max{}, -inf<T>);
  expect_value<T>({}, bf::NormL2{}, 0);
  expect_value<T>({}, bf::NormLinf{}, 0);
  expect_value<T>({}, bf::Variance{}, nan<T>);
  check<T>({}, bf::ArgMin{}, [](const auto& result, int) { EXPECT_FALSE(result.found); });
}

TYPED_TEST(Edges, NormsSurviveTheWholeRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent - 8;
       exponent += 13) {
    // The second pair straddles any threshold between two scales.
    for (const T ratio : {T{1}, T{4096}}) {
      const std::vector<T> values{std::ldexp(T{3}, exponent) / ratio, std::ldexp(T{-4}, exponent)};
      const long double right =
          std::hypot(static_cast<long double>(values[0]), static_cast<long double>(values[1]));
      check(values, bf::NormL2{}, [&](T norm, int repeats) {
        const long double scaled = right * std::sqrt(static_cast<long double>(repeats));
        EXPECT_TRUE(close(norm, scaled, scaled + Limits::denorm_min() * 1e13L)) << "exponent " << exponent;
      });
    }
  }
  expect_value<T>({Limits::max(), Limits::max()}, bf::NormL2{}, inf<T>);
  check<T>({Limits::max() / 2, Limits::max() / -2}, bf::Rms{},
           [](T rms, int) { EXPECT_TRUE(close(rms, Limits::max() / 2, rms)); });
}

TEST(Edges, NormsThatWouldOverflow) {
  const auto floats = view_of<float>({3e30F, 4e30F});
  const auto doubles = view_of<double>({3e-200, 4e-200});
  for_each_engine([&](const auto& engine) {
    EXPECT_FLOAT_EQ(bf::reduce(engine, floats, bf::NormL2{}), 5e30F);
    EXPECT_FLOAT_EQ(bf::reduce(engine, floats, bf::accumulate_in<float>(bf::NormL2{})), 5e30F);
    EXPECT_DOUBLE_EQ(bf::reduce(engine, doubles, bf::NormL2{}), 5e-200);
  });
}

TYPED_TEST(Edges, Products) {
  std::vector<TypeParam> values(3000, -1);
  values[5] = 3;
  values[1500] = 0.5;
  values[2999] = 7;
  const auto view = view_of(values);
  for_each_engine([&](const auto& engine) { EXPECT_EQ(bf::reduce(engine, view, bf::Prod{}), -10.5); });
}

TYPED_TEST(Edges, AProductLeavesTheRangeOnlyIfTheTrueOneDoes) {
  using T = TypeParam;
  std::vector<T> alternating(8192, 0x1p100);
  for (std::size_t cell = 0; cell < alternating.size(); cell += 2) alternating[cell] = 0x1p-100;
  const auto view = view_of(alternating);
  for_each_engine([&](const auto& engine) { EXPECT_EQ(bf::reduce(engine, view, bf::Prod{}), 1); });
  expect_value<T>({std::numeric_limits<T>::max(), 1e30, 0}, bf::Prod{}, 0);
  expect_value<T>({std::numeric_limits<T>::max(), 2}, bf::Prod{}, inf<T>);
  expect_value<T>({std::numeric_limits<T>::denorm_min(), 0.25}, bf::Prod{}, 0);
}

TEST(Variance, KeepsTheLowBitsOfLargeIntegers) {
  for (const std::int64_t base : {1LL << 60, -(1LL << 60) - 77}) {
    check<std::int64_t>({base, base + 1, base + 2}, bf::Variance{},
                        [](double result, int) { EXPECT_NEAR(result, 2.0 / 3, 1e-9); });
  }
}

TEST(Variance, IsStableWhenTheMeanDwarfsTheSpread) {
  check<double>({1e15 + 1, 1e15 + 2, 1e15 + 6}, bf::Variance{},
                [](double result, int) { EXPECT_NEAR(result, 14.0 / 3, 1e-12); });
  expect_value<double>({1e300, 1e300}, bf::Variance{}, 0);
  expect_value<double>({0.1, 0.1, 0.1}, bf::Variance{}, 0);
  expect_value<double>({1e200, -1e200, 0}, bf::Variance{}, inf<double>);
}

TEST(Variance, IsStableWhenTheFirstCellIsAnOutlier) {
  std::mt19937_64 random(5);
  auto values = make_values<double>(200'000, Data::spread, random);
  values[0] = 1e9 / 3;
  const long double right = oracle<double>({values.begin(), values.end()}).spread / 200'000;
  const auto view = view_of(values);
  for_each_engine([&](const auto& engine) {
    EXPECT_TRUE(close(bf::reduce(engine, view, bf::Variance{}), right, 5 * right));
  });
}

TEST(Variance, OfASample) {
  for_each_engine([](const auto& engine) {
    EXPECT_DOUBLE_EQ(bf::reduce(engine, view_of<double>({1, 2, 6}), bf::Variance{.sample = true}), 7);
    EXPECT_TRUE(
        identical(bf::reduce(engine, view_of<double>({1}), bf::Variance{.sample = true}), nan<double>));
  });
}

}  // namespace
}  // namespace test
