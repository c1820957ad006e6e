#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/engines.hpp"
#include "support/oracle.hpp"

// Compares every built-in reducer on a field, in every engine, with the oracle.

namespace test {

/// The same value, with the same sign; a NaN must be the positive quiet one.
template <class T>
testing::AssertionResult identical(T actual, std::type_identity_t<T> expected) {
  bool same = actual == expected;
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = [](T value) { return std::bit_cast<std::uint64_t>(static_cast<double>(value)); };
    same =
        std::isnan(expected) ? bits(actual) == 0x7ff8000000000000U : same && bits(actual) == bits(expected);
  }
  if (same) return testing::AssertionSuccess();
  return testing::AssertionFailure() << testing::PrintToString(actual) << " is not "
                                     << testing::PrintToString(expected);
}

/// Within the rounding of the result, and of sums in double of terms as large as `scale`.
template <class T>
testing::AssertionResult close(T actual, long double expected, long double scale) {
  if (!std::isfinite(expected)) return identical(actual, static_cast<T>(expected));
  const long double allowed = std::numeric_limits<T>::epsilon() * std::fabs(expected) + 1e-13L * scale;
  if (std::fabs(actual - expected) <= allowed) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " is " << actual - expected << " from " << expected;
}

/// A full reducer that does not commute, and notices any cell that is missing, repeated or out of order.
struct OrderedHash {
  struct State {
    std::uint64_t hash;
    std::uint64_t power;
  };

  KOKKOS_FUNCTION static State identity() { return {0, 1}; }
  KOKKOS_FUNCTION static std::uint64_t finish(const State& state) { return state.hash; }
  KOKKOS_FUNCTION static void merge(State& state, const State& later) {
    state = {state.hash * later.power + later.hash, state.power * later.power};
  }
  KOKKOS_FUNCTION static void add(State& state, double value) {
    const std::int64_t digit = Kokkos::fabs(value) < 1e6 ? static_cast<std::int64_t>(value * 1024) : 7;
    merge(state, {static_cast<std::uint64_t>(digit), hash_base});
  }
};

/// The index of every cell in a box, in index order.
template <int Rank, class Index>
std::vector<std::array<std::int64_t, Rank>> indices_of(const bf::Box<Rank, Index>& box) {
  std::vector<std::array<std::int64_t, Rank>> indices(1);
  for (int axis = 0; axis < Rank; ++axis) {
    std::vector<std::array<std::int64_t, Rank>> longer;
    for (auto index : indices) {
      for (index[axis] = box.begin[axis]; index[axis] < box.end[axis]; ++index[axis]) longer.push_back(index);
    }
    indices = longer;
  }
  return indices;
}

template <class T, int Rank>
void expect_located(const bf::Located<T, Rank>& actual, std::int64_t position, const Cells<T>& cells,
                    const std::vector<std::array<std::int64_t, static_cast<std::size_t>(Rank)>>& indices) {
  ASSERT_EQ(actual.found, position >= 0);
  if (position < 0) return;
  EXPECT_TRUE(identical(actual.value, *cells[position]));
  for (int axis = 0; axis < Rank; ++axis)
    EXPECT_EQ(actual.index[axis], indices[position][axis]) << "on axis " << axis;
}

template <class T, class Results, class Indices>
void expect_answers(const Results& results, const Answers<T>& right, const Cells<T>& cells,
                    const Indices& indices) {
  using Limits = std::numeric_limits<T>;
  const auto [count, sum, product, least, greatest, low, peak, mean, variance, l1, l2, linf, rms] = results;
  const long double n = right.count;
  EXPECT_EQ(count, right.count);
  if constexpr (std::is_integral_v<T>) {
    EXPECT_EQ(static_cast<std::uint64_t>(sum), right.wrapped_sum);
    EXPECT_EQ(static_cast<std::uint64_t>(product), right.wrapped_product);
    EXPECT_EQ(l1, right.wrapped_magnitudes);
    EXPECT_TRUE(identical(least, right.count > 0 ? *cells[right.least] : Limits::max()));
    EXPECT_TRUE(identical(greatest, right.count > 0 ? *cells[right.greatest] : Limits::lowest()));
  } else {
    EXPECT_TRUE(close(sum, right.sum, right.magnitudes));
    EXPECT_TRUE(close(l1, right.magnitudes, right.magnitudes));
    EXPECT_TRUE(identical(least, right.count > 0 ? *cells[right.least] : Limits::infinity()));
    EXPECT_TRUE(identical(greatest, right.count > 0 ? *cells[right.greatest] : -Limits::infinity()));
  }
  expect_located(low, right.least, cells, indices);
  expect_located(peak, right.greatest, cells, indices);
  EXPECT_TRUE(identical(linf, static_cast<decltype(linf)>(right.greatest_magnitude)));
  EXPECT_TRUE(close(mean, right.sum / n, right.magnitudes / n));
  EXPECT_TRUE(close(variance, right.spread / n, right.spread / n));
  EXPECT_TRUE(close(l2, std::sqrt(right.squares), std::sqrt(right.squares)));
  EXPECT_TRUE(close(rms, std::sqrt(right.squares / n), std::sqrt(right.squares / n)));
}

/// Random signed integers overflow, so their every bit is checked in an accumulator that wraps.
template <class T, class Reducer>
auto wrapping(const Reducer& reducer) {
  if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    return bf::accumulate_in<std::uint64_t>(reducer);
  } else {
    return reducer;
  }
}

template <class Engine, class Field>
IntegerTotals integer_totals(const Engine& engine, const Field& field) {
  const Kokkos::View<std::int64_t, Shared> sum("sum");
  const Kokkos::View<std::int64_t, Shared> product("product");
  const Kokkos::View<std::uint64_t, Shared> l1("l1");
  bf::reduce_into(engine, std::tie(sum, product, l1), field, bf::Sum{}, bf::Prod{}, bf::NormL1{});
  Kokkos::fence();
  return {sum(), product(), l1()};
}

template <class Field, int Rank, class Index, class T>
void check_against_oracle(const Field& field, const bf::Box<Rank, Index>& box, const Cells<T>& cells) {
  SCOPED_TRACE("box " + to_string(box));
  const auto right = oracle(cells);
  const auto indices = indices_of(box);
  for_each_engine([&](const auto& engine) {
    if (testing::Test::HasFailure()) return;
    expect_answers(bf::reduce(engine, field, bf::Count{}, wrapping<T>(bf::Sum{}), wrapping<T>(bf::Prod{}),
                              bf::Min{}, bf::Max{}, bf::ArgMin{}, bf::ArgMax{}, bf::Mean{}, bf::Variance{},
                              wrapping<T>(bf::NormL1{}), bf::NormL2{}, bf::NormLinf{}, bf::Rms{}),
                   right, cells, indices);
    EXPECT_EQ(bf::reduce(engine, field, OrderedHash{}), right.hash);
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      EXPECT_EQ(integer_totals(engine, field), limited_totals(cells));
    }
  });
}

/// Writes seeded values to the cells of `box` in anything that can be indexed, and returns them.
template <class T, class Array, int Rank, class Index>
Cells<T> scatter(const Array& array, const bf::Box<Rank, Index>& box, Data data, std::mt19937_64& random) {
  const auto indices = indices_of(box);
  const std::vector<T> values = make_values<T>(std::ssize(indices), data, random);
  for (std::size_t cell = 0; cell < indices.size(); ++cell) std::apply(array, indices[cell]) = values[cell];
  return {values.begin(), values.end()};
}

/// Checks a stored field with every kind of data.
template <class T, class Field, class Array, int Rank, class Index>
void check_all_data(const Field& field, const Array& array, const bf::Box<Rank, Index>& box) {
  std::mt19937_64 random(box.size());
  for (const Data data : all_data) {
    SCOPED_TRACE("data " + std::to_string(static_cast<int>(data)));
    check_against_oracle(field, box, scatter<T>(array, box, data, random));
  }
}

/// Checks a block whose ghosts hold a value that would spoil every result.
template <class T, int Rank>
void check_block(const bf::Coordinates<Rank>& sizes, const bf::Coordinates<Rank>& ghosts) {
  const bf::Block<T, Rank, Shared> block("block", sizes, bf::Ghosts<Rank>(ghosts));
  block.with_ghosts().fill(std::numeric_limits<T>::max());
  check_all_data<T>(block, block, block.box());
}

}  // namespace test
