#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"

// Both engines' tables of exact totals, against MPFR.

namespace test {
namespace {

using ExactCube = bf::HostBlock<double, 3>;
using ExactKeys = bf::HostBlock<int, 3>;

constexpr bf::Coordinates<3> exact_sizes{5, 24, 83};
constexpr int exact_cells = 5 * 24 * 83;

/// For each way through the kernels: one plane, two, several, all, and values that are not normal. The
/// constants fill their digits, so that those must carry.
std::vector<std::vector<double>> exact_samples() {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::mt19937_64 random(3);
  std::vector<std::vector<double>> samples;
  for (const auto& [lowest, highest] :
       {std::pair{-8, 8}, {0, 40}, {-200, 100}, {-1074, -1000}, {-1074, 1023}})
    samples.push_back(spread_values<double>(exact_cells, lowest, highest, random));
  samples.emplace_back(exact_cells, 0x1.ffffffbffffffp24);
  samples.emplace_back(exact_cells, -std::numeric_limits<double>::max());
  std::vector<double> gaps = samples[0];
  std::fill_n(gaps.begin() + 1000, 3000, 0);
  gaps[5] = gaps[5000] = infinity;
  gaps[7000] = -infinity;
  gaps[9000] = std::numeric_limits<double>::quiet_NaN();
  samples.push_back(gaps);
  return samples;
}

template <class T>
bf::HostBlock<T, 3> exact_block(const std::vector<T>& values) {
  const bf::HostBlock<T, 3> block("cells", exact_sizes, bf::Ghosts{1});
  for (int cell = 0; cell < exact_cells; ++cell)
    block(cell / 83 / 24, cell / 83 % 24, cell % 83) = values[cell];
  return block;
}

/// The answers for each output that has cells. A negative output means none.
template <class T>
std::map<int, ExactAnswers<T>> answers_by(const std::vector<int>& outputs, const std::vector<T>& values,
                                          const std::vector<double>& weights = {}) {
  std::map<int, std::pair<std::vector<T>, std::vector<double>>> groups;
  for (std::size_t cell = 0; cell < values.size(); ++cell) {
    if (outputs[cell] < 0) continue;
    groups[outputs[cell]].first.push_back(values[cell]);
    if (!weights.empty()) groups[outputs[cell]].second.push_back(weights[cell]);
  }
  std::map<int, ExactAnswers<T>> answers;
  for (const auto& [output, group] : groups) answers.emplace(output, exact_oracle(group.first, group.second));
  return answers;
}

/// `result(output)` against one member of the answers.
template <class T>
void expect_answers(const std::map<int, ExactAnswers<T>>& answers, T ExactAnswers<T>::* member, int ulps,
                    const std::type_identity_t<std::function<T(int)>>& result) {
  for (const auto& [output, right] : answers)
    ASSERT_TRUE(within_ulps(result(output), right.*member, ulps)) << output;
}

template <class T, int Rank>
void expect_answers(const std::map<int, ExactAnswers<T>>& answers, T ExactAnswers<T>::* member, int ulps,
                    const bf::Table<T, Rank>& results) {
  expect_answers(answers, member, ulps, [&](int output) { return results.data()[output]; });
}

using DoubleAnswers = ExactAnswers<double>;

template <class Grouping>
void check_exact_groups(const std::vector<double>& values, const std::vector<int>& outputs,
                        const Grouping& grouping) {
  const auto answers = answers_by(outputs, values);
  const ExactCube cube = exact_block(values);
  for_each_host_instance([&](const Host& host) {
    const auto [sum, count, mean, l1, variance] =
        bf::reduce(host, cube, grouping, exact(bf::Sum{}), bf::Count{}, exact(bf::Mean{}),
                   exact(bf::NormL1{}), exact(bf::Variance{}));
    expect_answers(answers, &DoubleAnswers::sum, 0, sum);
    expect_answers(answers, &DoubleAnswers::mean, 1, mean);
    expect_answers(answers, &DoubleAnswers::l1, 0, l1);
    expect_answers(answers, &DoubleAnswers::variance, 1, variance);
    // Without a variance, no whole state is built.
    const auto [short_sum, short_mean] =
        bf::reduce(host, cube, grouping, exact(bf::Sum{}), exact(bf::Mean{}));
    for (int output = 0; output < sum.size(); ++output) {
      ASSERT_TRUE(within_ulps(short_sum.data()[output], sum.data()[output], 0)) << output;
      ASSERT_TRUE(within_ulps(short_mean.data()[output], mean.data()[output], 0)) << output;
    }
    int filled = 0;
    for (int output = 0; output < sum.size(); ++output)
      filled += count.data()[output] != 0 || sum.data()[output] != 0 ? 1 : 0;
    EXPECT_EQ(filled, std::ssize(answers));
  });
}

std::vector<int> window_outputs(const std::array<int, 3>& widths) {
  std::vector<int> outputs(exact_cells);
  const auto count = [&](int axis) { return (exact_sizes[axis] + widths[axis] - 1) / widths[axis]; };
  for (int cell = 0; cell < exact_cells; ++cell) {
    outputs[cell] = (cell / 83 / 24 / widths[0] * count(1) + cell / 83 % 24 / widths[1]) * count(2) +
                    cell % 83 / widths[2];
  }
  return outputs;
}

/// Stretches of one key, of rising keys and of random ones, from a few hundred that are spread over the bins.
std::vector<int> mixed_keys(int bins) {
  std::mt19937_64 random(bins);
  std::vector<int> keys(exact_cells);
  for (int cell = 0; cell < exact_cells; ++cell) {
    const int kind = cell / 100 % 3;
    keys[cell] = (kind == 0   ? cell / 300 * 997
                  : kind == 1 ? bins / 2 + 60 + cell % 100
                              : static_cast<int>(random() % 200) * 163) %
                 bins;
  }
  return keys;
}

auto bins_of(const std::vector<int>& keys, int bins) {
  return bf::bins(exact_block(keys), bf::Edges::linear(bins, 0, bins));
}

TEST(ExactGroups, WindowsAreRightOverTheWholeRange) {
  for (const auto& values : exact_samples()) {
    for (const std::array<int, 3> widths : {std::array{5, 24, 1}, {1, 1, 83}, {5, 7, 3}, {5, 24, 83}}) {
      SCOPED_TRACE(testing::PrintToString(widths) + " from " + testing::PrintToString(values[0]));
      check_exact_groups(values, window_outputs(widths), bf::windows(widths[0], widths[1], widths[2]));
    }
  }
}

// Few bins have several copies in each thread, and many share one table.
TEST(ExactGroups, BinsAreRightOverTheWholeRange) {
  const auto samples = exact_samples();
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    for (const int bins : {2, 300, 9000}) {
      if (bins == 9000 && sample % 3 != 1) continue;
      SCOPED_TRACE(std::to_string(bins) + " bins of sample " + std::to_string(sample));
      check_exact_groups(samples[sample], mixed_keys(bins), bins_of(mixed_keys(bins), bins));
    }
  }
}

// So many bins get windows. The narrow samples fit those, and the others need more passes.
TEST(ExactGroups, TeamsFillLargeTablesOverTheWholeRange) {
  constexpr int bins = 9000;
  const std::vector<int> keys = mixed_keys(bins);
  const auto grouping = bins_of(keys, bins);
  auto samples = exact_samples();
  // One bin of the last slab misses a term.
  samples.push_back(samples[0]);
  samples.back()[std::ranges::max_element(keys) - keys.begin()] = 1e200;
  for (const auto& values : samples) {
    SCOPED_TRACE(values[0]);
    const auto answers = answers_by(keys, values);
    const ExactCube cube = exact_block(values);
    const auto peaks = bf::reduce(Host(), cube, grouping, bf::Max{});
    const auto check = [&](const auto& tables) {
      const auto& [sum, variance, peak] = tables;
      expect_answers(answers, &DoubleAnswers::sum, 0, sum);
      expect_answers(answers, &DoubleAnswers::variance, 1, variance);
      for (int bin = 0; bin < bins; ++bin) {
        ASSERT_TRUE(within_ulps(peak(bin), peaks(bin), 0)) << bin;
        ASSERT_TRUE(answers.contains(bin) || sum(bin) == 0) << bin;
      }
    };
    const bf::Teams teams(host_instances()[host_instances().size() / 2], {.teams = 3});
    check(bf::reduce(teams, cube, grouping, exact(bf::Sum{}), exact(bf::Variance{}), bf::Max{}));
    check(
        bf::reduce_state(teams, cube, grouping, exact(bf::Sum{}), exact(bf::Variance{}), bf::Max{}).finish());
  }
}

// Each pair of terms is as far apart as a window can hold, or just further, and is repeated until it
// overflows.
TEST(ExactGroups, AWindowIsExactOrSaysThatItMissed) {
  using Window = bf::detail::team::ExactWindow<1>;
  int held = 0;
  int missed = 0;
  for (const double first : {1.0, -0x1.fffffffffffffp-900, 0x1p-1074, 0x1.8p930}) {
    for (int apart = -170; apart < 100; ++apart) {
      for (const double factor : {0x1.fffffffffffffp0, -0x1.0000000000001p0, 1.0}) {
        const double second = std::ldexp(factor, std::min(std::ilogb(first) + apart, 1020));
        std::vector<double> terms(9, second);
        terms.front() = first;
        terms.back() = -first;
        Window window{};
        for (const double term : terms) window.add<true>(term);
        Window::Whole whole{};
        if (!window.add_to(whole)) {
          ASSERT_TRUE(apart < -100 || apart > 85) << first << " and " << second;
          ++missed;
          continue;
        }
        ++held;
        ASSERT_EQ(whole.value().rounded<double>(), exact_oracle(terms).sum) << first << " and " << second;
      }
    }
  }
  EXPECT_GT(held, missed);
  EXPECT_GT(missed, 0);
}

TEST(ExactGroups, TiesAreBrokenByTheLastBitAtAnyScale) {
  std::vector<double> values;
  for (int exponent = -40; exponent < 24; ++exponent) {
    for (const int depth : {54, 63, 64, 65, 95, 96, 97, 127, 128, 129, 160, 900}) {
      for (const double sign : {1, -1}) {
        const double leading = std::ldexp(sign * (exponent % 3 == 0 ? 1 : 2 - 0x1p-52), exponent);
        for (const double last : {1, 0, -1})
          values.insert(values.end(),
                        {leading, std::ldexp(sign, exponent - 53), std::ldexp(last, exponent - depth)});
      }
    }
  }
  std::vector<int> outputs(values.size());
  for (std::size_t cell = 0; cell < values.size(); ++cell) outputs[cell] = static_cast<int>(cell / 3);
  const auto answers = answers_by(outputs, values);
  for_each_host_instance([&](const Host& host) {
    expect_answers(answers, &DoubleAnswers::sum, 0,
                   bf::reduce(host, view_of(values), bf::windows(3), exact(bf::Sum{})));
  });
}

// Each call has one scale, so that its table has only the planes of that scale.
TEST(ExactGroups, ShortColumnsRoundTiesSubnormalsAndOverflows) {
  for (const int exponent :
       {-1074, -1060, -1023, -1022, -1021, -1000, -27, -26, -3, 0, 11, 24, 25, 26, 77, 1023}) {
    for (const int depth : {1, 52, 54, 63, 64, 65, 66, 104, 105, 117, 118, 170}) {
      std::vector<double> values;
      for (const double sign : {1, -1}) {
        for (const double leading : {1.0, 1 + 0x1p-52, 2 - 0x1p-52}) {
          for (const double half : {1, 0, -1}) {
            for (const double last : {1, 0, -1}) {
              values.insert(values.end(),
                            {std::ldexp(sign * leading, exponent), std::ldexp(half, exponent - 53),
                             std::ldexp(last, exponent - depth)});
            }
          }
        }
      }
      std::vector<int> outputs(values.size());
      for (std::size_t cell = 0; cell < values.size(); ++cell) outputs[cell] = static_cast<int>(cell / 3);
      SCOPED_TRACE(std::to_string(exponent) + " and " + std::to_string(depth));
      expect_answers(answers_by(outputs, values), &DoubleAnswers::sum, 0,
                     bf::reduce(Host(), view_of(values), bf::windows(3), exact(bf::Sum{})));
    }
  }
}

TEST(ExactGroups, DigitsCarryInLongColumnsAndFullBins) {
  constexpr int rows = 9000;
  const std::array<double, 2> cells{0x1.ffffffbffffffp24, -0x1.0000003fffffep24};
  const std::array sums{exact_oracle(std::vector(rows, cells[0])).sum,
                        exact_oracle(std::vector(rows, cells[1])).sum};
  const bf::Box<2> box{.end = {rows, 18}};
  const auto field = bf::field<Host>(box, [=](int /*j*/, int i) { return cells[i % 2]; });
  const auto keys = bf::field<Host>(box, [](int /*j*/, int i) { return 17 - i; });
  for_each_host_instance([&](const Host& host) {
    const auto columns = bf::reduce(host, field, bf::windows(rows, 1), exact(bf::Sum{}));
    const auto bins =
        bf::reduce(host, field, bf::bins(keys, bf::Edges::linear(500, 0, 500)), exact(bf::Sum{}));
    for (int i = 0; i < 18; ++i) {
      EXPECT_EQ(columns(0, i), sums[i % 2]);
      EXPECT_EQ(bins(17 - i), sums[i % 2]);
    }
  });
}

TEST(ExactGroups, TakeWeightsAndMasks) {
  std::mt19937_64 random(4);
  for (const int binades : {10, 700}) {
    const auto values = spread_values<double>(exact_cells, -binades, binades, random);
    auto weights = spread_values<double>(exact_cells, -binades, binades, random);
    for (double& weight : weights) weight = std::abs(weight);
    const auto kept = [](double value) { return std::bit_cast<std::uint64_t>(value) % 4 != 0; };
    const auto field = bf::weighted(bf::where(exact_block(values), kept), exact_block(weights));
    const auto check = [&](std::vector<int> outputs, const auto& grouping) {
      for (int cell = 0; cell < exact_cells; ++cell) outputs[cell] = kept(values[cell]) ? outputs[cell] : -1;
      const auto answers = answers_by(outputs, values, weights);
      for_each_host_instance([&](const Host& host) {
        const auto [mean, l2] = bf::reduce(host, field, grouping, exact(bf::Mean{}), exact(bf::NormL2{}));
        expect_answers(answers, &DoubleAnswers::mean, 1, mean);
        expect_answers(answers, &DoubleAnswers::l2, 2, l2);
      });
    };
    check(window_outputs({5, 24, 1}), bf::windows(5, 24, 1));
    check(window_outputs({1, 2, 50}), bf::windows(1, 2, 50));
    for (const int bins : {300, 12000}) check(mixed_keys(bins), bins_of(mixed_keys(bins), bins));
  }
}

TEST(ExactGroups, TakeArraysOfFloats) {
  std::mt19937_64 random(5);
  const std::array values{spread_values<float>(exact_cells, -10, 10, random),
                          spread_values<float>(exact_cells, -149, 127, random)};
  const auto field = bf::map([](float a, float b) { return Kokkos::Array<float, 2>{a, b}; },
                             exact_block(values[0]), exact_block(values[1]));
  for (const int bins : {300, 12000}) {
    const std::vector<int> keys = mixed_keys(bins);
    const std::array answers{answers_by(keys, values[0]), answers_by(keys, values[1])};
    for_each_host_instance([&](const Host& host) {
      const auto means = bf::reduce(host, field, bins_of(keys, bins), exact(bf::Mean{}));
      for (int n = 0; n < 2; ++n)
        expect_answers(answers[n], &ExactAnswers<float>::mean, 1, [&](int bin) { return means(bin)[n]; });
    });
  }
}

}  // namespace
}  // namespace test
