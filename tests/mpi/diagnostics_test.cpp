#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

#include <blockfold/detail/diagnostics/evaluator.hpp>

#include "diagnostics/cells.hpp"
#include "diagnostics/gas.hpp"
#include "mpi/splits.hpp"
#include "mpi/traffic.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

bf::Diagnostics bound_to(const std::string& text, const bf::Mesh<3>& mesh) {
  bf::Diagnostics diagnostics(text);
  const auto values = on_device(filled(mesh));
  diagnostics.bind("a", values);
  diagnostics.bind("b", other_values(values));
  return diagnostics;
}

/// Calls `body` once on each communicator, since both engines' tallies cross the ranks in one way.
template <class Body>
void on_each_communicator(const Body& body) {
  on_each_split([&]<class Engine>(MPI_Comm communicator, const bf::Ranks& ranks, const Engine& /*engine*/) {
    if constexpr (std::is_same_v<Engine, Host>) body(communicator, ranks);
  });
}

TEST(DiagnosticsAcrossRanks, GiveTheSameBitsOnAnySplit) {
  const std::string text = every_reduction("theta", "r");
  const auto expected = bound_to(text, bf::Mesh<3>(stretched_ball(), three_levels())).evaluate();
  on_each_communicator([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks) {
    const bf::Mesh<3> mesh(stretched_ball(), share_of(three_levels(), ranks), ranks);
    expect_same_results(bound_to(text, mesh).evaluate(), expected);
  });
}

TEST(DiagnosticsAcrossRanks, TwentyCostTwoCollectives) {
  std::string text =
      "peak = argmax(a)\nshells = std(b, by = bins(r, 64, 0, 2))\nimage = integral(a, by = cells(r))\n";
  for (int power = 1; power <= 17; ++power)
    text += "m" + std::to_string(power) + " = integral(a^" + std::to_string(power) + ")\n";
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const bf::Mesh<3> mesh(stretched_ball(), share_of(three_levels(), ranks), ranks);
  bf::Diagnostics diagnostics = bound_to(text, mesh);
  bf::DiagnosticResults results;
  EXPECT_THAT(traffic(MPI_COMM_WORLD, [&] { results = diagnostics.evaluate(); }),
              ElementsAre("Iallreduce", "Iallreduce"));
  const bf::DiagnosticPlace& peak = results["peak"].places[0];
  EXPECT_EQ(peak.owner == ranks.rank(),
            peak.block >= mesh.first_block() && peak.block < mesh.first_block() + mesh.block_count());
}

TEST(DiagnosticsAcrossRanks, NeedNoMeshAndFailTogether) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const bool is_odd_one = ranks.rank() == 2;
  const Kokkos::View<double*> cells("cells", ranks.rank());
  Kokkos::deep_copy(cells, ranks.rank());
  const auto evaluate = [&](const std::string& text, const std::string& name) {
    bf::Diagnostics diagnostics(text, ranks);
    diagnostics.bind(name, cells);
    return diagnostics.evaluate();
  };
  EXPECT_THAT(error_of([&] { evaluate("s = sum(a)", is_odd_one ? "b" : "a"); }), HasSubstr("unknown name a"));
  EXPECT_THAT(error_of([&] { evaluate(is_odd_one ? "s = l1(a)" : "s = sum(a)", "a"); }),
              HasSubstr("the ranks were given different"));
  const auto results = evaluate("s = sum(a)\np = argmax(a > 1)\nm = median(a)", "a");
  EXPECT_EQ(results["s"].value(), 14);
  EXPECT_EQ(results["p"].places[0].owner, 2);
  EXPECT_EQ(results["m"].value(), 2.5);

  bf::Diagnostics timed("n = count(by = bins(a, 2, 0, time))", ranks);
  timed.bind("a", cells);
  EXPECT_THAT(error_of([&] { timed.evaluate({.time = is_odd_one ? 0 : 1}); }), HasSubstr("they are 0 and 0"));

  // A stream's passes may be collective, even on a rank with no cells.
  bf::DiagnosticStream stream("m = median(x)", {{}, {{"x"}}}, 1, ranks);
  const bf::StreamPiece::Line line{ranks.rank()};
  EXPECT_EQ(stream
                .evaluate([&](bf::StreamPass& pass) {
                  ranks.together([&] { pass.add(0, {{&line, 1}, {}}); });
                })["m"]
                .value(),
            0.5);
  const auto failing = [&](bf::StreamPass& /*pass*/) {
    if (is_odd_one) throw std::runtime_error("the disk failed");
  };
  EXPECT_THAT(error_of([&] { stream.evaluate(failing); }), HasSubstr("the disk failed (on rank 2)"));
}

TEST(DiagnosticsAcrossRanks, OnlyACollectiveCallRefusesTablesForMemory) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  // These need tens of terabytes.
  std::string text = "g = bins(x, 2e8, 0, 1)\n";
  for (int line = 0; line < 1'000; ++line)
    text += 't' + std::to_string(line) + " = sum(x + " + std::to_string(line) + ", by = g)\n";
  const auto refusal = HasSubstr("too large for memory: with it");
  const Kokkos::View<double*> cells("cells", 1);
  bf::Diagnostics shared(text, ranks);
  shared.bind("a", cells);
  EXPECT_EQ(shared.describe().size(), 1'000U);
  EXPECT_THAT(error_of([&] { shared.evaluate(); }), refusal);
  bf::DiagnosticStream stream(text, {{}, {{"x"}}}, 1, ranks);
  EXPECT_THAT(error_of([&] { stream.evaluate([](bf::StreamPass& /*pass*/) { ADD_FAILURE(); }); }), refusal);
  bf::Diagnostics alone(text);
  alone.bind("a", cells);
  EXPECT_THAT(error_of([&] { alone.describe(); }), refusal);
}

TEST(DiagnosticsAcrossRanks, TheRankWithLeastMemoryDecidesForAll) {
  namespace diagnostics = bf::detail::diagnostics;
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto plan = diagnostics::make_plan("s = sum(x, by = bins(x, 1e5, 0, 1))", {{{}, {{"x"}}}});
  EXPECT_NO_THROW(diagnostics::check_memory_together(plan, 1e9, ranks));
  EXPECT_THAT(
      error_of([&] { diagnostics::check_memory_together(plan, ranks.rank() == 2 ? 3e6 : 1e9, ranks); }),
      HasSubstr("and may take 3 MB"));
}

}  // namespace
}  // namespace test
