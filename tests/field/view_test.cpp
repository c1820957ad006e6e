#include <Kokkos_OffsetView.hpp>

#include "support/check.hpp"

namespace test {
namespace {

TEST(View, LayoutLeft) {
  for (const int rows : {1, 3, 16, 37}) {
    const Kokkos::View<double***, Kokkos::LayoutLeft, Shared> view("left", rows, 2500 / rows / 7, 7);
    check_all_data<double>(view, view, bf::Box<3>{.end = {view.extent(0), view.extent(1), view.extent(2)}});
  }
}

TEST(View, PartOfLayoutLeft) {
  const Kokkos::View<double***, Kokkos::LayoutLeft, Shared> view("left", 36, 12, 12);
  const bf::Box<3> box{{2, 2, 1}, {34, 10, 11}};
  check_all_data<double>(bf::field(box, view), view, box);
}

TEST(View, StridedEitherWayRound) {
  using Strided = Kokkos::View<int***, Kokkos::LayoutStride, Shared>;
  for (const auto& layout :
       {Kokkos::LayoutStride(5, 800, 20, 35, 32, 1), Kokkos::LayoutStride(5, 1700, 20, 70, 33, 2),
        Kokkos::LayoutStride(32, 1, 20, 35, 5, 800), Kokkos::LayoutStride(9, 20, 20, 1, 12, 200)}) {
    const Kokkos::View<int*, Shared> storage("storage", 9000);
    Kokkos::deep_copy(storage, 1 << 30);
    const Strided view(storage.data(), layout);
    check_all_data<int>(view, view, bf::Box<3>{.end = {view.extent(0), view.extent(1), view.extent(2)}});
  }
}

TEST(View, ConstUnmanagedStaticAndSubviews) {
  const Kokkos::View<double* [3], Kokkos::LayoutRight, Shared> view("velocity", 1000);
  for (int cell = 0; cell < 3000; ++cell) view.data()[cell] = cell;
  const Kokkos::View<const double*, Shared, Kokkos::MemoryTraits<Kokkos::Unmanaged>> flat(view.data() + 1,
                                                                                          2000);
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, view, bf::Sum{}), 4498500);
    EXPECT_EQ(bf::reduce(engine, flat, bf::Sum{}), 2001000);
    EXPECT_EQ(bf::reduce(engine, Kokkos::subview(view, Kokkos::ALL, 1), bf::Sum{}), 1499500);
  });
}

TEST(View, OffsetViewsKeepTheirIndices) {
  const Kokkos::Experimental::OffsetView<double**, Shared> view("offset", {-3, 4}, {10, 19});
  view(-2, 17) = 4;
  view(4, 19) = 1;
  for_each_engine([&](const auto& engine) {
    const auto [count, sum, peak] = bf::reduce(engine, view, bf::Count{}, bf::Sum{}, bf::ArgMax{});
    EXPECT_EQ(count, 80);
    EXPECT_EQ(sum, 5);
    EXPECT_EQ(to_string(peak.index), "(-2, 17)");
  });
}

TEST(View, NeverAllocated) {
  EXPECT_EQ(bf::reduce(Kokkos::View<double**, Shared>(), bf::Count{}), 0);
  EXPECT_EQ(error_of([] { bf::reduce(Kokkos::View<double[3], Shared>(), bf::Count{}); }),
            "blockfold::field: an unlabelled View is 3 but has no memory");
}

TEST(View, APartMustBeInside) {
  const Kokkos::View<double**, Shared> view("u", 4, 5);
  EXPECT_EQ(error_of([&] { bf::field(bf::Box<2>{{1, 1}, {3, 6}}, view); }),
            "blockfold::field: the box [1, 3)×[1, 6) reaches outside \"u\", which is 4×5");
}

}  // namespace
}  // namespace test
