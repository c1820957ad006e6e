#include "support/lattice.hpp"
#include "support/small_states.hpp"

namespace test {
namespace {

/// The team engine waits at a barrier for each output that has several lanes, so it gets only small fields.
template <class Field, class Array>
void check_all_lattices(const Field& field, const Array& array, const bf::Box<3>& box, double least = -100) {
  SCOPED_TRACE(to_string(box));
  for_each_lattice([&](const Widths& widths, const auto& grouping) {
    const Groups groups = lattice_groups(array, box, widths, least);
    if (box.size() < 2000) return check_groups(groups, field, grouping);
    for (const Host& host : host_instances()) {
      check_commutative(groups, field, grouping, host);
      check_ordered(groups, field, grouping, host);
    }
  });
}

TEST(Lattice, OfABlock) {
  for (const bf::Coordinates<3> sizes : std::vector<bf::Coordinates<3>>{
           {1, 1, 1}, {3, 0, 2}, {3, 5, 7}, {2, 3, 67}, {9, 11, 64}, {5, 3, 1100}, {70, 40, 3}}) {
    const Cube cube = random_cube(sizes);
    check_all_lattices(cube, cube, cube.box());
  }
}

TEST(Lattice, BeginsAtTheFieldsFirstCell) {
  const Cube part = random_cube({6, 7, 50}).sub({.begin = {1, 2, 3}, .end = {6, 7, 50}});
  check_all_lattices(part, part, part.box());
}

TEST(Lattice, OfALayoutLeftView) {
  for (const bf::Box<3> box : {bf::Box<3>{.end = {7, 5, 3}}, bf::Box<3>{.end = {200, 9, 6}}}) {
    const Kokkos::View<double***, Kokkos::LayoutLeft, Shared> view("left", box.end[0], box.end[1],
                                                                   box.end[2]);
    fill_randomly(view, box);
    check_all_lattices(view, view, box);
  }
}

TEST(Lattice, SkipsMaskedCells) {
  for (const bf::Coordinates<3> sizes : {bf::Coordinates<3>{3, 5, 7}, bf::Coordinates<3>{5, 6, 300}}) {
    const Cube cube = random_cube(sizes);
    for (const double least : {-40, 55})
      check_all_lattices(bf::where(cube, AtLeast{least}), cube, cube.box(), least);
  }
}

// Small states take rows of narrow windows at once, whether or not the rows are whole groups.
TEST(Lattice, OfNarrowWindows) {
  for (const int row : {8, 16, 36, 48, 50, 51, 1104}) {
    const Cube cube = random_cube({5, 7, row});
    for (const Widths& widths :
         std::vector<Widths>{{1, 1, 2}, {2, 2, 2}, {1, 3, 4}, {1, 3, 1}, {2, 7, 1}, {1, 1, 16}}) {
      SCOPED_TRACE(std::to_string(row) + testing::PrintToString(widths));
      const Groups groups = lattice_groups(cube, cube.box(), widths);
      const auto grouping = bf::windows(widths[0], widths[1], widths[2]);
      check_small_states(groups, cube, grouping);
    }
  }
}

void check_large(const bf::Coordinates<3>& sizes, const std::vector<Widths>& windows) {
  const Cube cube = random_cube(sizes);
  for (const Widths& widths : windows) {
    SCOPED_TRACE(to_string(sizes) + testing::PrintToString(widths));
    const Groups groups = lattice_groups(cube, cube.box(), widths);
    const auto width = [&](int axis) { return widths[axis] == 0 ? 1000 : widths[axis]; };
    const auto grouping = bf::windows(width(0), width(1), width(2));
    for (const Host& host : {host_instances().front(), host_instances().back()})
      check_commutative(groups, cube, grouping, host);
    const auto check_sums = [&] {
      expect_sums(groups, bf::reduce(Host(), cube, grouping, bf::Sum{}).data());
    };
    for_each_instruction_set(check_sums);
  }
}

TEST(Lattice, OfABlockTooLargeForTheCache) {
  for (const bf::Coordinates<3> sizes : {bf::Coordinates<3>{43, 48, 256}, bf::Coordinates<3>{171, 48, 64}})
    check_large(sizes, {{0, 0, 0}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}, {2, 3, 4}});
}

TEST(Lattice, OfALargeBlockWithRaggedRows) { check_large({54, 100, 100}, {{0, 1, 1}, {1, 1, 0}}); }

// The last window is ragged, and threads meet within one.
TEST(Lattice, OfLargeWindows) { check_large({5, 403, 272}, {{1, 0, 1}, {1, 301, 1}, {2, 250, 1}}); }

}  // namespace
}  // namespace test
