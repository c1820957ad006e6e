#include <gmock/gmock.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "diagnostics/cells.hpp"
#include "support/exact_oracle.hpp"

// Each reduction of the language, against oracles and at the edges.

// NOLINTBEGIN(performance-inefficient-string-concatenation): the texts are built once.

namespace test {
namespace {

/// Calls `check` with the results of a text on each engine.
template <class Check>
void on_bound_columns(const std::string& text, const NamedColumns& columns, const Check& check) {
  bf::Diagnostics diagnostics(text);
  for (const auto& [name, values] : columns) {
    const auto shared = view_of(values);
    const Kokkos::View<double*> view(name, values.size());
    Kokkos::deep_copy(view, shared);
    diagnostics.bind(name, view);
  }
  for_each_runner([&](const auto& runner) { check(diagnostics.evaluate(runner)); });
}

TEST(DiagnosticReductions, SumsAreExactInEveryBinAndAtAnyRange) {
  std::mt19937_64 random(3);
  for (const auto& [lowest, highest] :
       {std::pair{-2, 2}, {-70, 70}, {-1070, -900}, {600, 1010}, {-1070, 1010}}) {
    const int cells = 2'500;
    NamedColumns columns{{"a", spread_values<double>(cells, lowest, highest, random)},
                         {"w", spread_values<double>(cells, -4, 4, random)},
                         {"key", spread_values<double>(cells, -2, 1, random)}};
    for (double& weight : columns["w"]) weight = std::fabs(weight);
    columns["key"][5] = std::numeric_limits<double>::quiet_NaN();
    std::string text;
    for (const std::string name : {"sum", "mean", "l1", "l2", "rms", "variance", "std", "median"}) {
      for (const std::string by : {"", ", by = bins(key, 2, -1, 1)"}) {
        for (const std::string weight : {"", ", weight = w"})
          text += "`" + name + weight + by + "` = " + name + "(a, where = w < 9" + weight + by + ")\n";
      }
    }
    std::vector<NamedColumns> groups(6);
    for (int cell = 0; cell < cells; ++cell) {
      const double key = columns["key"][cell];
      const int bin = std::isnan(key) ? 4 : key < -1 ? 2 : key > 1 ? 3 : key < 0 ? 0 : 1;
      for (const int group : {bin, 5}) {
        for (const char* name : {"a", "w"}) {
          if (columns["w"][cell] < 9 || cell == 5) groups[group][name].push_back(columns[name][cell]);
        }
      }
    }
    columns["w"][5] = groups[4]["w"][0] =
        groups[5]["w"][std::ranges::find(groups[5]["a"], columns["a"][5]) - groups[5]["a"].begin()] = 1;

    std::vector<std::map<std::string, double>> expected;
    for (NamedColumns& group : groups) {
      auto& answers = expected.emplace_back();
      for (const std::string weight : {"", ", weight = w"}) {
        const std::vector<double> weights = weight.empty() ? std::vector<double>() : group["w"];
        const auto sums = exact_oracle(group["a"], weights);
        const long double variance = true_moments(group["a"], weights).variance;
        answers.insert({{"sum" + weight, sums.sum},
                        {"mean" + weight, sums.mean},
                        {"l1" + weight, sums.l1},
                        {"l2" + weight, sums.l2},
                        {"rms" + weight, sums.rms},
                        {"variance" + weight, static_cast<double>(variance)},
                        {"std" + weight, static_cast<double>(std::sqrt(variance))}});
      }
      std::vector<double> sorted = group["a"];
      std::ranges::sort(sorted);
      answers["median"] = (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
    }
    on_bound_columns(text, columns, [&](const bf::DiagnosticResults& results) {
      for (int group = 0; group < 6; ++group) {
        for (const auto& [name, answer] : expected[group]) {
          const double value =
              group == 5 ? results[name].value() : results[name + ", by = bins(key, 2, -1, 1)"].value(group);
          const bool is_sum = name.starts_with("sum") || name.starts_with("l1");
          EXPECT_TRUE(within_ulps(value, answer, is_sum ? 0 : 1))
              << name << " of group " << group << " from 2^" << lowest;
        }
      }
    });
  }
}

TEST(DiagnosticReductions, WholeWeightsActAsRepeatedCells) {
  std::mt19937_64 random(4);
  for (const int scale : {0, 400}) {
    NamedColumns weighted{{"a", spread_values<double>(300, scale, scale + 3, random)},
                          {"b", spread_values<double>(300, -9, 9, random)}};
    NamedColumns repeats;
    for (int cell = 0; cell < 300; ++cell) {
      weighted["a"][cell] += std::ldexp(1, scale + 40);
      weighted["w"].push_back(cell % 4);
      for (int copy = 0; copy < cell % 4; ++copy) {
        for (const char* name : {"a", "b"}) repeats[name].push_back(weighted[name][cell]);
        repeats["w"].push_back(1);
      }
    }
    const auto text = [](const std::string& end) {
      return "v = variance(a" + end + "c = covariance(a, b" + end + "r = correlation(a, b" + end;
    };
    const auto expected = evaluate_row(text(")\n") + "m = quantile(b, 0.7, weight = w)", repeats);
    on_bound_columns(text(", weight = w)\n") + "m = quantile(b, 0.7, weight = w)", weighted,
                     [&](const bf::DiagnosticResults& results) { expect_same_results(results, expected); });
  }
}

TEST(DiagnosticReductions, NaNTiesAndEmptyGroupsFollowTheRules) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double inf = std::numeric_limits<double>::infinity();
  struct Case {
    std::string text;
    double value;
    std::int64_t index = -1;
  };
  const std::vector<Case> cases{{"sum(a)", nan},
                                {"min(a)", nan},
                                {"linf(a)", nan},
                                {"median(a)", nan},
                                {"std(a, weight = 2)", nan},
                                {"argmax(a)", nan, 1500},
                                {"argmin(-a)", nan, 1500},
                                {"sum(a, weight = not isnan(a))", nan},
                                {"sum(a, where = not isnan(a))", inf},
                                {"variance(a, where = a == a)", nan},
                                {"count(where = a)", 2098},
                                {"min(a, where = a < 2)", -0.0},
                                {"max(a, where = a < 1)", 0.0},
                                {"argmin(a, where = a < 2)", -0.0, 1100},
                                {"argmax(a, where = a < 2 and x > 1040)", 1, 1041},
                                {"argmin(a, where = a > 2)", inf, 2000},
                                {"mean(x, weight = 0)", nan},
                                {"correlation(x, 1)", nan},
                                {"correlation(x, -3 * x)", -1},
                                {"sum(a, where = 0)", 0},
                                {"l2(a, where = 0)", 0},
                                {"linf(a, where = 0)", 0},
                                {"count(where = 0)", 0},
                                {"min(a, where = 0)", inf},
                                {"argmax(a, where = 0)", -inf},
                                {"mean(a, where = 0)", nan},
                                {"rms(a, where = 0)", nan},
                                {"variance(a, where = 0)", nan},
                                {"median(a, where = 0)", nan}};
  std::vector<double> values(2100, 1);
  values[7] = 0;
  values[1100] = -0.0;
  values[1500] = values[2050] = -nan;
  values[2000] = inf;
  std::string text;
  for (const Case& one : cases) {
    text += "`" + one.text + "` = " + one.text + "\n";
    text +=
        "`by " + one.text + "` = " + one.text.substr(0, one.text.size() - 1) + ", by = bins(0, 1, 0, 1))\n";
  }
  on_bound_columns(text, {{"a", values}}, [&](const bf::DiagnosticResults& results) {
    for (const Case& one : cases) {
      for (const std::string& name : {one.text, "by " + one.text}) {
        EXPECT_EQ(bits_in(results[name].values)[0], bits_in({one.value})[0]) << name;
        if (results[name].kind != bf::Diagnostic::Kind::place) continue;
        EXPECT_EQ(results[name].places[0].found ? results[name].places[0].index[0] : -1, one.index) << name;
      }
    }
  });
  on_bound_columns("n = count()\nm = median(a)\np = argmin(a)", {{"a", {}}},
                   [](const bf::DiagnosticResults& results) {
                     EXPECT_EQ(results["n"].value(), 0);
                     EXPECT_TRUE(std::isnan(results["m"].value()));
                     EXPECT_FALSE(results["p"].places[0].found);
                   });
}

TEST(DiagnosticReductions, QuantilesOfManyCellsComeFromASample) {
  std::vector<double> values(200'001);
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    values[cell] = static_cast<double>(cell * 7919 % values.size());
  const std::string text = "m = median(a)\nq = quantile(a, 0.25)\nu = median(a, where = a >= 1e5)";
  const auto check = [](const bf::DiagnosticResults& results) {
    EXPECT_EQ(results["m"].value(), 100'000);
    EXPECT_EQ(results["q"].value(), 50'000);
    EXPECT_EQ(results["u"].value(), 150'000);
  };
  on_bound_columns(text, {{"a", values}}, check);
  int passes = 0;
  check(evaluate_row(text, {{"a", values}}, {}, &passes));
  EXPECT_LE(passes, 5);
}

TEST(DiagnosticReductions, AMaskedDivisionByZeroRaisesNothing) {
  std::feclearexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(evaluate_row("s = sum(log(a) / a, where = a > 0)", {{"a", {0, 1, -1}}})["s"].value(), 0);
  EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0);
}

}  // namespace
}  // namespace test

// NOLINTEND(performance-inefficient-string-concatenation)
