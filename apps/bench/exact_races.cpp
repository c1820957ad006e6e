// Exact sums by axis and by bin, and exact moments, each as a multiple of the plain ones' time.

#include <cstdio>
#include <optional>
#include <string>
#include <utility>

#include <blockfold/blockfold.hpp>

#include "cells.hpp"
#include "race.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

constexpr int cube_side = 256;

/// A plain sum of widely spread values is too far off to compare.
template <class Output, class Field, class Grouping>
Runs sums_into(const Output& sums, const Field& field, const Grouping& grouping, Data data) {
  const auto call = [=](const auto& reducer) {
    bf::reduce_into(sums, field, grouping, reducer);
    return Results{sums.data()[0], sums.data()[sums.size() / 2]};
  };
  return {{"exact", "", [=] { return call(bf::exact(bf::Sum{})); }},
          {"plain", "", [=] { return call(bf::Sum{}); }, data != Data::wide}};
}

auto cube_of(const Cells& cells) {
  const int g = cells.ghosts(3);
  return bf::field(bf::Box<3>{{g, g, g}, {cube_side + g, cube_side + g, cube_side + g}},
                   Kokkos::subview(cells.view(), 0, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL));
}

Runs by_axis(const Cells& cells, Data data, int axis) {
  return sums_into(Kokkos::View<double**, Kokkos::HostSpace>("sums", cube_side, cube_side), cube_of(cells),
                   bf::over_axes(axis), data);
}

Runs by_bin(const Cells& cells, Data data, int bins) {
  const Cells keys = make_cells(1, cube_side, 2, Data::random);
  return sums_into(Kokkos::View<double*, Kokkos::HostSpace>("sums", bins + 3), cube_of(cells),
                   bf::bins(cube_of(keys), bf::Edges::linear(bins, -0.25, 0.75)), data);
}

Runs by_column(const Cells& cells, Data data, int depth) {
  constexpr int n = 2 * cube_side;
  const auto mesh = bf::Mesh<3>::split({{bf::Axis(depth), bf::Axis(n), bf::Axis(n)}}, {16, 32, 32});
  const bf::MeshArray<double, 3, Kokkos::HostSpace> array("array", mesh);
  bf::for_each(array, [=](int m, int k, int j, int i) {
    array(m, k, j, i) = cells(0, (m / 64 * 16 + k) % cube_side, m / 8 % 8 * 32 + j, m % 8 * 32 + i);
  });
  return sums_into(Kokkos::View<double**, Kokkos::HostSpace>("sums", n, n), array, bf::keep_axes(1, 2), data);
}

Runs moments(const Cells& cells, Data data, int /*unused*/) {
  const auto call = [cube = cube_of(cells)](const auto& form) {
    const auto [sum, mean, variance, l1, l2] =
        bf::reduce(cube, form(bf::Sum{}), form(bf::Mean{}), form(bf::Variance{}), form(bf::NormL1{}),
                   form(bf::NormL2{}));
    return Results{sum, mean, variance, l1, l2};
  };
  return {{"exact", "", [=] { return call([](auto reducer) { return bf::exact(reducer); }); }},
          {"plain", "", [=] { return call([](auto reducer) { return reducer; }); }, data != Data::wide}};
}

struct Case {
  const char* title;
  Runs (*make)(const Cells& cells, Data data, int parameter);
  int parameter;
};

}  // namespace

void race_exact(const Wanted& wanted, const RaceOptions& options) {
  constexpr Case cases[] = {{"over axis 0", by_axis, 0},
                            {"over axis 1", by_axis, 1},
                            {"over axis 2", by_axis, 2},
                            {"64 bins", by_bin, 64},
                            {"16384 bins", by_bin, 16384},
                            {"mesh columns of 16", by_column, 16},
                            {"mesh columns of 128", by_column, 128},
                            {"five moments", moments, 0}};
  for (const auto& [data, name] :
       {std::pair{Data::smooth, "smooth"}, {Data::gaussian, "Gaussian"}, {Data::wide, "wide"}}) {
    std::optional<Cells> cells;
    for (const Case& each : cases) {
      const std::string title = std::string("exactly ") + each.title + " " + name;
      if (!wanted(title)) continue;
      if (!cells) cells = make_cells(1, cube_side, 2, data);
      auto seconds = race(title, each.make(*cells, data, each.parameter), options);
      std::printf("%-38s %10.1f us  %5.2f times the plain one's time\n", title.c_str(),
                  seconds["exact"] * 1e6, seconds["exact"] / seconds["plain"]);
    }
  }
}

}  // namespace bench
