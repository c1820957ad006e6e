#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "diagnostics/cells.hpp"
#include "diagnostics/gas.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

template <class T, int Rank>
std::vector<std::uint64_t> bits_of_table(const bf::Table<T, Rank>& table) {
  return bits_in({table.begin(), table.end()});
}

TEST(Diagnostics, HaveTheBitsOfTheCompiledReducers) {
  const bf::Mesh<3> mesh(stretched_ball(), three_levels());
  const Array<double> a = filled(mesh);
  const auto b = other_values(a);
  const auto [mass, mean, l2] =
      bf::reduce(bf::by_volume(a), bf::exact(bf::Sum{}), bf::exact(bf::Mean{}), bf::exact(bf::NormL2{}));
  const auto [variance, peak, digest] =
      bf::reduce(a, bf::exact(bf::Variance{}), bf::ArgMax{}, bf::Fingerprint{});
  const auto [covariance, correlation] =
      bf::reduce(bf::zip(a, b), bf::exact(bf::Covariance{}), bf::exact(bf::Correlation{}));
  const auto shells =
      bf::reduce(bf::by_volume(a), bf::bins(bf::radius(mesh), bf::Edges::logarithmic(7, 0.6, 1.9)),
                 bf::exact(bf::Mean{}));
  const auto image =
      bf::reduce(bf::by_volume(a), bf::at_level(mesh, {0, 1, 2}, bf::over_axes(0)), bf::exact(bf::Sum{}));

  bf::Diagnostics diagnostics(R"(
    mass = integral(a)
    mean = mean(a, weight = volume)
    l2 = l2(a, weight = volume)
    variance = variance(a)
    peak = argmax(a)
    digest = fingerprint(a)
    covariance = covariance(a, b)
    correlation = correlation(a, b)
    shells = mean(a, weight = volume, by = logbins(radius, 7, 0.6, 1.9))
    image = integral(a, by = [cells(theta, level = 1), cells(r, level = 2)])
    shared = sum(1, by = cells(r, level = 3)))");
  diagnostics.bind("a", on_device(a));
  diagnostics.bind("b", other_values(on_device(a)));
  EXPECT_EQ(diagnostics.describe()[9].axes[1].bins, 80);
  for_each_runner([&](const auto& runner) {
    const auto results = diagnostics.evaluate(runner);
    for (const auto& [name, value] : std::map<std::string, double>{{"mass", mass},
                                                                   {"mean", mean},
                                                                   {"l2", l2},
                                                                   {"variance", variance},
                                                                   {"peak", peak.value},
                                                                   {"covariance", covariance},
                                                                   {"correlation", correlation}})
      EXPECT_EQ(results[name].value(), value) << name;
    const bf::DiagnosticPlace& place = results["peak"].places[0];
    EXPECT_THAT(place.index, ElementsAre(peak.index[0], peak.index[1], peak.index[2]));
    EXPECT_THAT(place.position, ElementsAre(peak.position[0], peak.position[1], peak.position[2]));
    EXPECT_EQ(std::pair(place.block, place.level), std::pair(std::int64_t{peak.block}, peak.level));
    EXPECT_THAT(results["digest"].fingerprints, ElementsAre(to_string(digest)));
    EXPECT_EQ(bits_in(results["shells"].values), bits_of_table(shells));
    EXPECT_EQ(bits_in(results["image"].values), bits_of_table(image));
    EXPECT_EQ(results["image"].axes[1].edges[3], mesh.grid().axes[2].face(3, 2));
    const std::vector<double>& shared = results["shared"].values;
    EXPECT_NEAR(std::reduce(shared.begin(), shared.end()), static_cast<double>(mesh.size()), 1e-9);
  });
}

/// Hands a mesh array to a stream as a reader of files would: whole blocks, with the covered cells masked.
void feed_blocks(bf::StreamPass& pass, const Array<double>& a, int worker, int workers) {
  const bf::Mesh<3>& mesh = a.mesh();
  const auto& tables = tables_of(mesh);
  const std::vector<Spot> spots = spots_of(mesh);
  for (int block = worker; block < mesh.block_count(); block += workers) {
    std::vector<double> columns[2];
    std::vector<std::uint8_t> mask;
    for (const Spot& spot : spots) {
      if (spot.local[0] != block) continue;
      columns[0].push_back(a(spot.local));
      columns[1].push_back(OtherValue{}(a(spot.local)));
      mask.push_back(1);
      for (int other = 0; other < mesh.block_count(); ++other) {
        if (mesh.level(other) == spot.level + 1 &&
            mesh.box(other).contains(Index3{2 * spot.global[0], 2 * spot.global[1], 2 * spot.global[2]}))
          mask.back() = 0;
      }
    }
    std::vector<bf::StreamPiece::Line> lines;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t offset = tables.blocks[block].offsets[axis];
      lines.push_back({mesh.extent(block, axis), mesh.box(block).begin[axis], 1 << mesh.level(block),
                       &tables.positions[offset], &tables.factors[offset]});
    }
    std::vector<const double*> values;
    for (const int variable : pass.variables()) values.push_back(columns[variable].data());
    pass.add(worker, {lines, values, mask.data(), mesh.level(block), block});
  }
}

TEST(Diagnostics, EveryEngineAndAStreamGiveTheSameBits) {
  const bf::Grid<3> grid = stretched_ball();
  const Array<double> a = filled(bf::Mesh<3>(grid, three_levels()));
  const std::string text = every_reduction("theta", "r");
  const bf::StreamLayout layout{
      {"a", "b"},
      {{"phi", true, grid.axes[0]}, {"theta", true, grid.axes[1]}, {"r", false, grid.axes[2]}},
      grid.geometry};
  const auto expected = bf::DiagnosticStream(text, layout, 2).evaluate([&](bf::StreamPass& pass) {
    const std::jthread other([&] { feed_blocks(pass, a, 1, 2); });
    feed_blocks(pass, a, 0, 2);
  });
  bf::Diagnostics diagnostics(text);
  diagnostics.bind("a", on_device(a));
  diagnostics.bind("b", other_values(on_device(a)));
  for_each_runner([&](const auto& runner) { expect_same_results(diagnostics.evaluate(runner), expected); });
}

template <class T, class Layout>
Kokkos::View<T*****, Layout> numbered_state() {
  const Kokkos::View<T*****, Layout> state("state", 2, 3, 6, 7, 40);
  const auto host = Kokkos::create_mirror_view(state);
  for (int at = 0; at < 2 * 3 * 6 * 7 * 40; ++at)
    host(at / 5040, at / 1680 % 3, at / 280 % 6, at / 40 % 7, at % 40) = static_cast<T>(at * 37 % 101);
  Kokkos::deep_copy(state, host);
  return state;
}

TEST(Diagnostics, BindViewsOfAnyLayoutAndType) {
  const std::string text =
      "s = sum(u * (x + 3 * y + 7 * z))\np = argmax(u)\nf = fingerprint(u)\nc = max(u, by = cells(y))\nt = "
      "argmin(u, by = cells(x))";
  const auto right = numbered_state<double, Kokkos::LayoutRight>();
  const auto left = numbered_state<float, Kokkos::LayoutLeft>();
  const auto all = Kokkos::ALL;
  double sum = 0;
  for (int at = 0; at < 1680; ++at)
    sum += (at + 8400) * 37 % 101 *
           (at % 40 + 3 * (at / 40 % 7) + 7 * (at / 280));  // NOLINT(bugprone-integer-division)

  bf::Diagnostics diagnostics(text);
  diagnostics.bind("u", Kokkos::subview(right, 1, 2, all, all, all));
  const auto expected = diagnostics.evaluate();
  EXPECT_EQ(expected["s"].value(), sum);
  const auto check = [&](const auto& runner) { expect_same_results(diagnostics.evaluate(runner), expected); };
  diagnostics.bind("u", Kokkos::subview(left, 1, 2, all, all, all));
  for_each_runner(check);
  const bf::Block<int, 3, Device::memory_space> block("block", {6, 7, 40}, bf::Ghosts{1});
  const auto inner = [](int cells) { return std::pair(1, cells + 1); };
  Kokkos::deep_copy(Kokkos::subview(block.view(), inner(6), inner(7), inner(40)),
                    Kokkos::subview(numbered_state<int, Kokkos::LayoutRight>(), 1, 2, all, all, all));
  diagnostics.bind("u", block);
  for_each_runner(check);

  // On a mesh, with ghosts and uneven volumes.
  const bf::Mesh<3> mesh = bf::Mesh<3>::split(
      {{bf::Axis::geometric(8, 1, 2, 1.1), bf::Axis(5), bf::Axis::geometric(38, 0, 3, 1.01)}}, {4, 5, 38});
  bf::Diagnostics on_mesh(text + "\nv = integral(u * radius(1, 2, 3))");
  on_mesh.bind("u", bf::wrap(mesh, right, 2, bf::Ghosts{1}));
  const auto by_rows = on_mesh.evaluate();
  on_mesh.bind("u", bf::wrap(mesh, left, 2, bf::Ghosts{1}));
  for_each_runner([&](const auto& runner) { expect_same_results(on_mesh.evaluate(runner), by_rows); });
}

TEST(Diagnostics, CanBeBoundAgainAfterARegrid) {
  bf::Diagnostics diagnostics("n = count(where = a == b)\nsize = integral(1)\ndeepest = max(level)");
  EXPECT_THAT(error_of([&] { diagnostics.evaluate(); }), HasSubstr("no variable has been bound"));
  const auto before = on_device(filled(bf::Mesh<3>(refined_grid(), refined_blocks())));
  const auto after = on_device(filled(bf::Mesh<3>(refined_grid(), three_levels())));
  diagnostics.bind("a", before);
  EXPECT_THAT(error_of([&] { diagnostics.describe(); }), HasSubstr("unknown name b"));
  diagnostics.bind("b", before);
  EXPECT_EQ(diagnostics.evaluate()["n"].value(), before.mesh().size());
  diagnostics.bind("a", after);
  EXPECT_THAT(error_of([&] { diagnostics.evaluate(); }), HasSubstr("but b is on another, a mesh of"));
  diagnostics.bind("b", Kokkos::View<double*>("b", 4));
  EXPECT_THAT(error_of([&] { diagnostics.evaluate(); }), HasSubstr("put a View on the mesh with wrap"));
  diagnostics.bind("b", after);
  const auto results = diagnostics.evaluate();
  EXPECT_EQ(results["n"].value(), after.mesh().size());
  EXPECT_NEAR(results["size"].value(), 1, 1e-15);
  EXPECT_EQ(results["deepest"].value(), 2);
}

TEST(Diagnostics, TellCellsFromFaces) {
  const auto mesh = bf::Mesh<3>::split({{bf::Axis(2), bf::Axis(3), bf::Axis(4)}}, {2, 3, 2});
  const auto evaluate = [&](const std::string& text) {
    bf::Diagnostics diagnostics(text);
    diagnostics.bind("a", on_device(filled(mesh)));
    diagnostics.bind("b", on_device(filled(mesh.on_faces(2))));
    return diagnostics.evaluate();
  };
  EXPECT_EQ(evaluate("n = count()")["n"].value(), 24);
  EXPECT_EQ(evaluate("n = count(where = b == b)")["n"].value(), 30);
  EXPECT_THAT(error_of([&] { evaluate("n = sum(a * b)"); }), HasSubstr("they are staggered differently"));
}

struct CountedCalls {
  Kokkos::View<int> calls;

  KOKKOS_FUNCTION double operator()(int index) const {
    Kokkos::atomic_add(&calls(), 1);
    return index;
  }
};

TEST(Diagnostics, ReadEachVariableOnceAndKeepKokkossManners) {
  const CountedCalls counted{Kokkos::View<int>("calls")};
  bf::Diagnostics diagnostics(
      "a = sum(f^2)\nb = max(f^2 + 1, where = f > 3)\nc = mean(f, by = bins(f, 9, 0, 99))");
  diagnostics.bind("f", bf::field(bf::Box<1>{{0}, {5000}}, counted));
  for_each_runner([&](const auto& runner) {
    diagnostics.evaluate(runner);
    Kokkos::deep_copy(counted.calls, 0);
    const Events events = watch([&] { diagnostics.evaluate(runner); });
    int calls = 0;
    Kokkos::deep_copy(calls, counted.calls);
    EXPECT_EQ(calls, 5000);
    EXPECT_THAT(events.launches, testing::Each("blockfold::Diagnostics"));
    EXPECT_THAT(events.global_fences, IsEmpty());
    EXPECT_THAT(events.allocations, IsEmpty());
  });
}

TEST(DiagnosticStream, WorkersShareTablesThatWouldNotFitForEach) {
  constexpr int workers = 1 << 30;
  const bf::StreamPiece::Line line{5'000};
  const auto add_as = [&](bf::StreamPass& pass, int first) {
    for (int turn = 0; turn < 8; ++turn) pass.add(first + 2 * turn, {{&line, 1}, {}});
  };
  const auto results = bf::DiagnosticStream("s = sum(x, by = bins(x, 1e5, 0, 1e5))", {{}, {{"x"}}}, workers)
                           .evaluate([&](bf::StreamPass& pass) {
                             const std::jthread other([&] { add_as(pass, workers - 16); });
                             add_as(pass, 0);
                           });
  for (const int bin : {1, 1'024, 4'999}) EXPECT_EQ(results["s"].value(bin), 16 * bin);
}

TEST(DiagnosticStream, RefusesAPieceThatDoesNotFit) {
  bf::DiagnosticStream stream("s = integral(1, by = cells(x))", {{}, {{"x", false, bf::Axis(4)}}});
  const std::vector<double> factors(4, 1);
  const auto error_with = [&](int worker, const std::vector<bf::StreamPiece::Line>& lines) {
    return error_of([&] { stream.evaluate([&](bf::StreamPass& pass) { pass.add(worker, {lines, {}}); }); });
  };
  EXPECT_THAT(error_with(1, {{4}}), HasSubstr("no worker 1"));
  EXPECT_THAT(error_with(0, {}), HasSubstr("needs 1 lines"));
  EXPECT_THAT(error_with(0, {{4}}), HasSubstr("no factors"));
  EXPECT_THAT(error_with(0, {{4, 1, 1, nullptr, factors.data()}}),
              HasSubstr("cells 1 to 4 at a refinement of 1 do not fit"));

  // A dataset may be a single number.
  const double number = 5;
  const double* const values = &number;
  const auto results = bf::DiagnosticStream("p = argmax(a)\nf = fingerprint(a)\nv = integral(a)", {{"a"}, {}})
                           .evaluate([&](bf::StreamPass& pass) { pass.add(0, {{}, {&values, 1}}); });
  EXPECT_EQ(results["p"].value(), 5);
  EXPECT_EQ(results["v"].value(), 5);
}

}  // namespace
}  // namespace test
