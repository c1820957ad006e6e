#include "support/engines.hpp"

// Billions of cells, so these are built only with full optimisation.

namespace test {
namespace {

template <class Body>
void on_both_engines(const Body& body) {
  body(Host());
  body(bf::Teams(Host()));
}

TEST(Long, CountsBeyond32Bits) {
  const auto ones = bf::field(bf::Box<1, std::int64_t>{.end = 9'999'999'999}, [](std::int64_t) { return 1; });
  on_both_engines([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, ones, bf::Sum{}, bf::Count{}),
              std::make_tuple(9'999'999'999, 9'999'999'999));
  });
}

TEST(Long, LocatesBeyond32Bits) {
  const auto spike = bf::field(bf::Box<2>{.end = {66'000, 65'536}},
                               [](int j, int i) { return j == 65'999 && i == 7 ? 1.0F : 0.0F; });
  on_both_engines([&](const auto& engine) {
    EXPECT_EQ(to_string(bf::reduce(engine, spike, bf::ArgMax{}).index), "(65999, 7)");
  });
}

TEST(Long, AFloatSumDoesNotStall) {
  const auto ones = bf::field(bf::Box<1>{.end = 1 << 26}, [](int) { return 1.0F; });
  on_both_engines([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, ones, bf::Sum{}, bf::Mean{}), std::make_tuple(67'108'864.0F, 1.0F));
  });
}

}  // namespace
}  // namespace test
