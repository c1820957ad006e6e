#include <gmock/gmock.h>

#include <cmath>

#include "support/projections.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr double untouched = 1e6;

template <class Output>
void mark_untouched(const Output& output) {
  const int ghosts = output.ghosts(0);
  for (const Spot& spot : spots_of(output.mesh(), {ghosts, ghosts, ghosts})) output(spot.local) = untouched;
}

/// Each cell must have the greatest value of its window on its own level, unless a finer block covers it.
template <class Output>
void expect_coarsened(const Output& coarse, const Index3& widths, const bf::Box<3>& covered = {}) {
  Kokkos::fence();
  const int ghosts = coarse.ghosts(0);
  for (const Spot& spot : spots_of(coarse.mesh(), {ghosts, ghosts, ghosts})) {
    double most = -HUGE_VAL;
    Spot fine = spot;
    for (std::int64_t at = 0; at < widths[0] * widths[1] * widths[2]; ++at) {
      const Index3 step{at / widths[2] / widths[1], at / widths[2] % widths[1], at % widths[2]};
      for (int axis = 0; axis < 3; ++axis) fine.global[axis] = spot.global[axis] * widths[axis] + step[axis];
      most = std::max(most, value_at(fine));
    }
    const bool written =
        is_interior(coarse.mesh(), spot) && (spot.level > 0 || !covered.contains(fine.global));
    ASSERT_EQ(coarse(spot.local), written ? most : untouched) << "at " << to_string(spot.local);
  }
}

bf::Mesh<3> uneven_mesh() {
  return {unit_grid({4, 4, 12}),
          {{{{0, 0, 4}, {4, 4, 12}}, 0}, {{{0, 0, 8}, {4, 4, 16}}, 1}, {{{0, 0, 0}, {4, 4, 4}}, 0}}};
}

auto halving() { return bf::when_empty(bf::per_block(bf::windows(2, 2, 2)), bf::Empty::keep); }

TEST(MeshOutputs, EqualBlocksAreWrittenInPlace) {
  const auto mesh = bf::Mesh<3>::split(unit_grid({8, 4, 24}), {4, 4, 8});
  const Array<double> fine = filled(mesh);
  const bf::Mesh<3> coarse_mesh = mesh.coarsened({2, 2, 2});
  const Array<double> coarse("coarse", coarse_mesh, bf::Ghosts{1});
  const Kokkos::View<double*****, Kokkos::LayoutLeft, Shared> variables("variables", 6, 2, 2, 2, 4);
  const auto wrapped = bf::wrap(coarse_mesh, variables, 1);
  for_each_engine([&](const auto& engine) {
    mark_untouched(coarse);
    bf::reduce_into(engine, coarse, fine, halving(), bf::Max{});
    expect_coarsened(coarse, {2, 2, 2});
    mark_untouched(wrapped);
    bf::reduce_into(engine, wrapped, fine, halving(), bf::Max{});
    expect_coarsened(wrapped, {2, 2, 2});
  });
  EXPECT_EQ(watch([&] { bf::reduce_into(Device(), coarse, fine, halving(), bf::Max{}); }).launches.size(), 1);
  Kokkos::fence();
}

TEST(MeshOutputs, UnequalBlocksGetTheirOwnResultsAndNoMore) {
  const Array<double> fine = filled(uneven_mesh());
  const Array<double> coarse("coarse", fine.mesh().coarsened({2, 2, 2}), bf::Ghosts{1});
  for_each_engine([&](const auto& engine) {
    bf::Workspace workspace;
    const auto call = [&] { bf::reduce_into(engine, workspace, coarse, fine, halving(), bf::Max{}); };
    mark_untouched(coarse);
    call();
    expect_coarsened(coarse, {2, 2, 2}, {{0, 0, 4}, {2, 2, 8}});
    const Events events = watch(call);
    EXPECT_THAT(events.allocations, IsEmpty());
    EXPECT_THAT(events.instance_fences, IsEmpty());
    EXPECT_THAT(events.global_fences, IsEmpty());
    Kokkos::fence();
  });
}

TEST(MeshOutputs, WindowsOfTheGridGoToBlocksThatAreCutAnotherWay) {
  std::mt19937_64 random(3);
  const Array<double> fine = filled({unit_grid({6, 8, 21}), cut_up({.end = {6, 8, 21}}, 0, 5, random)});
  const bf::Mesh<3> mesh(unit_grid({3, 8, 7}), cut_up({.end = {3, 8, 7}}, 0, 4, random));
  const Array<double> most("most", mesh, bf::Ghosts{2});
  const Array<int> counts("counts", mesh);
  for_each_engine([&](const auto& engine) {
    mark_untouched(most);
    counts.fill(0);
    bf::reduce_into(engine, std::tie(counts, most), fine, bf::windows(2, 1, 3), bf::Count{}, bf::Max{});
    expect_coarsened(most, {2, 1, 3});
    for (const Spot& spot : spots_of(mesh)) ASSERT_EQ(counts(spot.local), 6);
  });
}

TEST(MeshOutputs, ThatDoNotFitAreRefused) {
  const Array<double> fine = filled(uneven_mesh());
  const auto refusal = [&](const bf::Mesh<3>& mesh) {
    return error_of([&] { bf::reduce_into(Host(), Array<double>("out", mesh), fine, halving(), bf::Max{}); });
  };
  EXPECT_EQ(refusal(fine.mesh().coarsened({2, 2, 4})),
            "blockfold::reduce_into: the output, \"out\", is 2×2×2 in block 0 but the grouping gives 2×2×4 "
            "results there");
  EXPECT_THAT(refusal({}), HasSubstr("has 0 blocks here, but the field has 3"));

  const auto by_grid = [&](const Array<int>& counts, const bf::Mesh<3>& mesh) {
    const Array<double> out("out", mesh);
    return error_of([&] {
      bf::reduce_into(Host(), std::tie(counts, out), fine, bf::windows(2, 2, 2), bf::Count{}, bf::Max{});
    });
  };
  const Array<int> counts("counts", bf::Mesh<3>::split(unit_grid({2, 2, 6}), {2, 2, 2}));
  EXPECT_THAT(by_grid(counts, fine.mesh().coarsened({2, 2, 2})), HasSubstr("must be on cells of one level"));
  EXPECT_THAT(by_grid(counts, counts.mesh().on_nodes()), HasSubstr("must be on cells of one level"));
  EXPECT_THAT(by_grid(counts, counts.mesh().coarsened({1, 1, 2})),
              HasSubstr("is on a grid of 2×2×3 but the grouping gives 2×2×6 results"));
  EXPECT_THAT(error_of([&] {
                bf::reduce_into(Host(), std::tie(counts, counts), fine, bf::windows(2, 2, 2), bf::Count{},
                                bf::Max{});
              }),
              HasSubstr("two of the outputs overlap"));
}

TEST(CoarsenedMeshes, HaveEveryOtherFace) {
  Blocks blocks{{{{0, 0, 0}, {2, 4, 8}}, 0}, {{{0, 4, 8}, {4, 8, 16}}, 1}};
  blocks[0].faces[1] = {0, 0.1, 0.3, 0.6, 1};
  const bf::Mesh<3> fine({{bf::Axis(2), bf::Axis(4), bf::Axis::geometric(8, 1, 5, 1.3).periodic()}}, blocks);
  const bf::Mesh<3> coarse = fine.coarsened({2, 2, 2});
  EXPECT_EQ(coarse.box(1), (Ruled{{0, 2, 4}, {2, 4, 8}}));
  EXPECT_EQ(coarse.size(), fine.size() / 8);
  EXPECT_EQ(coarse.width(0, 1, 1), 0.7);
  const bf::Axis along = coarse.grid().axes[2];
  EXPECT_TRUE(along.is_periodic());
  for (int face = 0; face <= 8; ++face) EXPECT_EQ(along.face(face, 1), fine.grid().axes[2].face(2 * face, 1));

  EXPECT_EQ(error_of([&] { fine.coarsened({1, 3, 1}); }),
            "blockfold::Axis::coarsened: its 4 cells are not whole windows of 3");
  EXPECT_THAT(error_of([&] { fine.coarsened({1, 0, 1}); }), HasSubstr("not whole windows of 0"));
  EXPECT_THAT(error_of([] { uneven_mesh().coarsened({1, 1, 3}); }),
              HasSubstr("on level 0, is not whole windows of (1, 1, 3)"));
}

}  // namespace
}  // namespace test
