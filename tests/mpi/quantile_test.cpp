#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "mpi/splits.hpp"
#include "support/mesh_groups.hpp"
#include "support/quantile_oracle.hpp"

namespace test {
namespace {

using testing::HasSubstr;

template <class Engine>
std::vector<double> quantiles_across(const Engine& engine, const bf::Ranks& ranks,
                                     const std::vector<double>& values, const std::vector<double>& weights,
                                     double share = 0.9) {
  const auto [plain, weighted] = bf::reduce(engine, ranks, bf::weighted(view_of(values), view_of(weights)),
                                            bf::unweighted(bf::Median{}), bf::Quantiles{0.25, share});
  return {plain, weighted[0], weighted[1]};
}

TEST(QuantilesAcrossRanks, AreThoseOfAllTheCells) {
  for (const auto& [pattern, weighting, count] : {std::tuple{"sorted", "equal", 20'000},
                                                  {"random", "one heavy", 150'000},
                                                  {"floored", "wide", 5000},
                                                  {"random", "random", 2},
                                                  {"random", "random", 0}}) {
    const std::vector<double> values = patterned(pattern, count);
    const std::vector<double> weights = patterned_weights(weighting, count);
    std::vector<double> expected = weighted_quantiles(values, weights, {0.25, 0.9});
    expected.insert(expected.begin(), sorted_median(values));
    on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
      EXPECT_EQ(
          bit_patterns(quantiles_across(engine, ranks, share_of(values, ranks), share_of(weights, ranks))),
          bit_patterns(expected));
    });
  }
}

TEST(QuantilesAcrossRanks, OfAMeshAreTheSameOnAnySplit) {
  const bf::Mesh<3> whole(refined_grid(), refined_blocks());
  std::vector<double> expected;
  for (const auto& members : mesh_groups(whole, 8, [](const Spot& spot) { return coarse(spot, 1); })) {
    std::vector<double> values;
    values.reserve(members.size());
    for (const Member& member : members) values.push_back(member.value);
    expected.push_back(sorted_median(values));
  }
  const auto by_block = bit_patterns(bf::reduce(Host(), filled(whole), bf::per_block(), bf::Median{}));
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const Array<double> array = filled(bf::Mesh<3>(refined_grid(), share_of(refined_blocks(), ranks), ranks));
    EXPECT_EQ(bit_patterns(bf::reduce(engine, array, bf::keep_axes(1), bf::Median{})),
              bit_patterns(expected));
    EXPECT_EQ(bit_patterns(bf::reduce(engine, ranks, array, bf::per_block(), bf::Median{})), by_block);
  });
}

TEST(QuantilesAcrossRanks, ShareOneRanksFlawsAndErrors) {
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const bool last = ranks.rank() == ranks.size() - 1;
    EXPECT_THAT(quantiles_across(engine, ranks, {last ? std::nan("") : 1}, {1}),
                testing::Each(testing::IsNan()));
    EXPECT_THAT(error_of([&] { quantiles_across(engine, ranks, {1}, {last ? -2.0 : 1}); }),
                HasSubstr("negative weight, but one is -2"));
    EXPECT_THAT(error_of([&] { quantiles_across(engine, ranks, {1}, {1}, last ? 90 : 0.9); }),
                HasSubstr("a share must be from 0 to 1, but one is 90"));
    if (ranks.size() == 1) return;
    EXPECT_THAT(error_of([&] { quantiles_across(engine, ranks, {1}, {1}, last ? 0.8 : 0.9); }),
                HasSubstr("the ranks were given different"));
  });
}

}  // namespace
}  // namespace test
