#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <blockfold/diagnostics.hpp>

#include "support/engines.hpp"

// NOLINTBEGIN(performance-inefficient-string-concatenation): the texts are built once.

namespace test {

using NamedColumns = std::map<std::string, std::vector<double>>;

/// A text on one row of cells, with a coordinate `x` from 0 to 1 and no volumes.
inline bf::DiagnosticResults evaluate_row(const bf::DiagnosticText& text, const NamedColumns& columns,
                                          const bf::DiagnosticOptions& options = {}, int* passes = nullptr) {
  const auto cells = std::ssize(columns.begin()->second);
  bf::StreamLayout layout{{}, {{"x", false, bf::Axis(std::max<std::int64_t>(cells, 1))}}};
  layout.no_volumes = "it is a row";
  for (const auto& [name, values] : columns) layout.variables.push_back(name);
  const auto feed = [&](bf::StreamPass& pass) {
    std::vector<const double*> values;
    for (const int variable : pass.variables())
      values.push_back(columns.at(layout.variables[variable]).data());
    const bf::StreamPiece::Line line{cells};
    pass.add(0, {{&line, 1}, values});
    if (passes != nullptr) ++*passes;
  };
  return bf::DiagnosticStream(text, layout).evaluate(feed, options);
}

/// Calls `body` with what to pass to `Diagnostics::evaluate` for each engine that can read memory of `Space`.
template <class Space = Device, class Body>
void for_each_runner(const Body& body) {
  if constexpr (std::is_same_v<Space, Host>) {
    for (const Host& host : host_instances()) {
      SCOPED_TRACE("host engine on " + std::to_string(host.concurrency()) + " threads");
      body(host);
    }
  }
  if constexpr (std::is_same_v<Space, Device>) {
    for (const bf::TeamLimits limits : {bf::TeamLimits{}, {.team_size = 3, .teams = 5}}) {
      SCOPED_TRACE("device engine, at most " + std::to_string(limits.teams) + " teams");
      body(bf::Teams(Device(), limits));
    }
  }
}

inline std::vector<std::uint64_t> bits_in(const std::vector<double>& values) {
  std::vector<std::uint64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(),
                         [](double value) { return std::bit_cast<std::uint64_t>(value); });
  return bits;
}

/// The ranks that own the places may differ.
inline void expect_same_results(const bf::DiagnosticResults& actual, const bf::DiagnosticResults& expected) {
  EXPECT_EQ(actual.all.size(), expected.all.size());
  for (const bf::Diagnostic& wanted : expected) {
    SCOPED_TRACE(wanted.name);
    const bf::Diagnostic& got = actual[wanted.name];
    EXPECT_EQ(bits_in(got.values), bits_in(wanted.values));
    EXPECT_EQ(got.fingerprints, wanted.fingerprints);
    for (std::size_t axis = 0; axis < wanted.axes.size(); ++axis)
      EXPECT_EQ(got.axes.at(axis).edges, wanted.axes[axis].edges);
    for (std::size_t entry = 0; entry < wanted.places.size(); ++entry) {
      const auto parts = [](const bf::DiagnosticPlace& place) {
        return std::tie(place.found, place.block, place.level, place.index, place.position);
      };
      EXPECT_EQ(parts(got.places.at(entry)), parts(wanted.places[entry]));
    }
  }
}

/// Every reduction with every option, of the variables `a` and `b` on a mesh of three axes whose last two
/// coordinates are named here.
inline std::string every_reduction(const std::string& second, const std::string& third) {
  const std::vector<std::string> weighted{
      "sum(a",    "mean(a",          "variance(a",       "std(a",          "rms(a", "l1(a", "l2(a",
      "median(a", "covariance(a, b", "correlation(a, b", "quantile(a, 0.3"};
  const std::vector<std::string> plain{
      "integral(a * level + radius", "linf(a", "min(a", "max(a", "argmin(a", "argmax(a > 0", "fingerprint(a"};
  std::string text;
  const auto add = [&](const std::string& expression) {
    text += "r" + std::to_string(text.size()) + " = " + expression + "\n";
  };
  for (const std::string& by : std::vector<std::string>{
           "", ", by = logbins(abs(b), 5, 0.01, mean(abs(b)))",
           ", by = [bins(a, 3, -1, 1), cells(" + third + ")]",
           ", by = [cells(" + second + ", level = 1), cells(" + third + ", level = 2)]"}) {
    add("count(where = a < b" + by + ")");
    for (const std::string& rest : {by + ")", by + ", where = b > 0)"}) {
      for (const std::string& start : plain) add(start + rest);
      for (const std::string& start : weighted)
        add(start + (rest.ends_with("0)") ? ", weight = b * volume" : "") + rest);
    }
  }
  return text;
}

}  // namespace test

// NOLINTEND(performance-inefficient-string-concatenation)
