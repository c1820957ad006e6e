#include "support/check.hpp"

namespace test {
namespace {

struct Subtract {
  KOKKOS_FUNCTION double operator()(double a, int b) const { return a - b; }
};

struct Positive {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > 0; }
};

TEST(Map, CombinesFieldsOfAnyTypeAndLayout) {
  const bf::Block<double, 2, Shared> a("a", {70, 32}, bf::Ghosts{2});
  const Kokkos::View<int**, Kokkos::LayoutLeft, Shared> b("b", 70, 32);
  std::mt19937_64 random(1);
  for (const Data data : all_data) {
    auto cells = scatter<double>(a, a.box(), data, random);
    const auto others = scatter<int>(b, a.box(), Data::ties, random);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) *cells[cell] -= *others[cell];
    check_against_oracle(bf::map(Subtract{}, a, b), a.box(), cells);
  }
}

TEST(Where, ByValue) {
  const bf::Block<double, 2, Shared> block("block", {90, 37}, bf::Ghosts{1});
  std::mt19937_64 random(2);
  for (const Data data : all_data) {
    auto cells = scatter<double>(block, block.box(), data, random);
    for (auto& cell : cells) {
      if (!(*cell > 0)) cell.reset();
    }
    check_against_oracle(bf::where(block, Positive{}), block.box(), cells);
  }
}

TEST(Where, ByMaskOnLayoutLeft) {
  const Kokkos::View<float**, Kokkos::LayoutLeft, Shared> view("left", 37, 150);
  const bf::Block<bool, 2, Shared> mask("mask", {37, 150});
  std::mt19937_64 random(3);
  // One cell in a thousand leaves whole tiles empty.
  for (const unsigned one_in : {2, 1000}) {
    for (const Data data : all_data) {
      auto cells = scatter<float>(view, mask.box(), data, random);
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        mask.view().data()[cell] = random() % one_in == 0;
        if (!mask.view().data()[cell]) cells[cell].reset();
      }
      check_against_oracle(bf::where(view, mask), mask.box(), cells);
    }
  }
}

TEST(Where, SkipsAMaskedNan) {
  const auto values = view_of<double>({1, NAN, 2});
  const auto mask = view_of<int>({1, 0, 5});
  for_each_engine(
      [&](const auto& engine) { EXPECT_EQ(bf::reduce(engine, bf::where(values, mask), bf::Sum{}), 3); });
}

template <class Layout>
void check_calls() {
  for_each_host_engine([](const auto& engine) {
    const bf::HostBlock<int, 3> calls("calls", {4, 48, 48});
    const auto counted = [=](int place) {
      return [=](int j, int i) {
        ++calls(place, j, i);
        return 48.0 * j + i;
      };
    };
    const auto count_by_value = [=](int place, double value) {
      ++calls(place, static_cast<int>(value) / 48, static_cast<int>(value) % 48);
    };
    const bf::Box<2> box{.end = {48, 48}};
    const auto odd = bf::where(bf::field(box, counted(0), Layout{}), [=](double value) {
      count_by_value(1, value);
      return static_cast<int>(value) % 2 == 1;
    });
    const auto doubled = bf::map(
        [=](double a, double b) {
          count_by_value(3, a);
          return a + b;
        },
        odd, bf::field(box, counted(2)));
    const auto [sum, peak, variance, last] = bf::reduce(engine, doubled, bf::Sum{}, bf::ArgMax{},
                                                        bf::Variance{}, [](double, double b) { return b; });
    EXPECT_EQ(sum, 2 * 1152 * 1152);
    EXPECT_EQ(last, 4606);
    for (const auto [place, j, i] : indices_of(calls.box()))
      ASSERT_EQ(calls(place, j, i), place < 3 ? 1 : i % 2);
  });
}

TEST(Calls, EachFunctionRunsOnceAndNeverSeesARejectedCell) {
  check_calls<Kokkos::LayoutRight>();
  check_calls<Kokkos::LayoutLeft>();
}

TEST(Composite, APartOfOne) {
  const auto squares = bf::map([](int x) { return x * x; }, view_of<int>({1, 2, 3, 4}));
  EXPECT_EQ(bf::reduce(Host(), bf::field(bf::Box<1>{1, 3}, squares), bf::Sum{}), 13);
}

TEST(Composite, BoxesMustBeEqual) {
  const bf::HostBlock<double, 3> rho("rho", {8, 8, 8});
  const Kokkos::View<int***, Kokkos::HostSpace> ref("ref", 8, 8, 4);
  EXPECT_EQ(error_of([&] { bf::map(Subtract{}, rho, ref); }),
            "blockfold::map: \"rho\" is 8×8×8 but \"ref\" is 8×8×4");
  EXPECT_EQ(error_of([&] { bf::where(rho.sub({{0, 0, 4}, {8, 8, 8}}), ref); }),
            "blockfold::where: \"rho\" is [0, 8)×[0, 8)×[4, 8) but \"ref\" is 8×8×4");
}

}  // namespace
}  // namespace test
