#include "mpi/splits.hpp"
#include "support/exact_oracle.hpp"
#include "support/places.hpp"

namespace test {
namespace {

TEST(ReducersAcrossRanks, PlacesOnAMeshAreThoseOfTheWhole) {
  const PlacedCells cells = placed_cells(bf::Mesh<3>(refined_grid(), refined_blocks()), value_at);
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const bf::Mesh<3> mesh(refined_grid(), share_of(refined_blocks(), ranks), ranks);
    const Array<double> array = filled(mesh);
    check_places(cells, engine, array);
    check_grouped_places(
        cells, [](const PlacedCell& cell) { return cell.index[1] >> cell.level; }, engine, array,
        bf::keep_axes(1));
  });
}

TEST(ReducersAcrossRanks, EqualCellsAtOneIndexGoByRank) {
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const auto least = bf::reduce(engine, ranks, view_of<double>({3, 1}), bf::Smallest<5>{});
    for (int n = 0; n < 5; ++n) {
      EXPECT_EQ(least[n].found, n < 2 * ranks.size());
      if (!least[n].found) continue;
      EXPECT_EQ(least[n].index[0], n < ranks.size() ? 1 : 0);
      EXPECT_EQ(least[n].owner, n % ranks.size());
    }
  });
}

TEST(ReducersAcrossRanks, ACovarianceIsThatOfAllTheCells) {
  std::vector<double> x;
  std::vector<double> y;
  for (int cell = 0; cell < 500; ++cell) {
    x.push_back(1e8 + cell / 300.0);
    y.push_back(-1e8 + std::sin(cell / 90.0));
  }
  const TrueComoments truth = true_comoments({x.begin(), x.end()}, {y.begin(), y.end()});
  const double alone = bf::reduce(Host(), bf::zip(view_of(x), view_of(y)), bf::exact(bf::Covariance{}));
  EXPECT_TRUE(within_ulps(alone, truth.covariance, 1));
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    const auto [exact, plain] =
        bf::reduce(engine, ranks, bf::zip(view_of(share_of(x, ranks)), view_of(share_of(y, ranks))),
                   bf::exact(bf::Covariance{}), bf::Correlation{});
    EXPECT_EQ(exact, alone);
    EXPECT_NEAR(plain, truth.correlation, 1e-14);
  });
}

}  // namespace
}  // namespace test
