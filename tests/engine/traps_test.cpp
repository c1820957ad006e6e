#include <cfenv>
#include <cmath>

#include "support/engines.hpp"

// Codes trap floating-point exceptions, so a call must raise none that a plain loop would not.

namespace test {
namespace {

/// On one thread, because each has flags of its own.
template <class Call>
void expect_no_exception(const char* what, const Call& call) {
  for_each_instruction_set([&] {
    std::feclearexcept(FE_ALL_EXCEPT);
    call(host_instances().front());
    EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW), 0) << what;
  });
}

/// Its ghosts are zero, which is as bad for a divisor as anything beyond the row could be.
bf::HostBlock<double, 2> positive_cells(int length) {
  const bf::HostBlock<double, 2> cells("cells", {50, length}, bf::Ghosts{2});
  bf::for_each(cells, [=](int j, int i) { cells(j, i) = 1.5 + (j + i) % 7; });
  return cells;
}

TEST(Traps, OrdinaryCellsRaiseNone) {
  for (const int length : {6, 16, 90}) {
    const auto cells = positive_cells(length);
    const auto inverse = bf::field(cells.box(), [=](int j, int i) { return 1 / std::sqrt(cells(j, i)); });
    const auto reduce_all = [](const auto& field) {
      return [field](const Host& host) {
        bf::reduce(host, field, bf::Mean{}, bf::Variance{}, bf::NormL2{}, bf::ArgMin{}, bf::exact(bf::Sum{}));
      };
    };
    expect_no_exception("stored", reduce_all(cells));
    expect_no_exception("computed", reduce_all(inverse));
    expect_no_exception("weighted", reduce_all(bf::weighted(inverse, cells)));
    expect_no_exception("pairs", [&](const Host& host) {
      bf::reduce(host, bf::zip(cells, inverse), bf::Correlation{}, bf::Fingerprint{}, bf::Largest<4>{});
    });
    expect_no_exception("grouped", [&](const Host& host) {
      for (const auto& windows : {bf::windows(2, 2), bf::windows(1, 100), bf::windows(50, 1)})
        bf::reduce(host, inverse, windows, bf::Mean{}, bf::Max{});
      bf::reduce(host, cells, bf::bins(inverse, bf::Edges::linear(8, 0.4, 0.7)), bf::Sum{});
    });
  }
}

TEST(Traps, AFunctionAboveAMaskNeverSeesARejectedCell) {
  for (const int length : {6, 16, 90}) {
    const auto cells = positive_cells(length);
    const auto nonzero = bf::where(cells.with_ghosts(), [](double cell) { return cell != 0; });
    expect_no_exception("masked", [&](const Host& host) {
      bf::reduce(host, bf::map([](double cell) { return 1 / cell; }, nonzero), bf::Sum{}, bf::Min{});
    });
  }
}

}  // namespace
}  // namespace test
