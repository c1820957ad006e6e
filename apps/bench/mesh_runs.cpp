#include <algorithm>
#include <cmath>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "runs.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

template <class Field>
Results do_job(Job job, const Field& field) {
  if (job == Job::sum) return {bf::reduce(field, bf::Sum{})};
  if (job == Job::exact) return {bf::reduce(field, bf::exact(bf::Sum{}))};
  const auto [sum, l1, l2, low, peak] =
      bf::reduce(field, bf::Sum{}, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{}, bf::ArgMax{});
  return {sum, l1, l2, low.value, 0, peak.value, 0};
}

}  // namespace

void add_mesh(Runs& runs, Job job, const Cells& cells) {
  const int side = cells.extent(3);
  const bf::Grid<3> column{{bf::Axis(std::int64_t{cells.extent(0)} * side), bf::Axis(side), bf::Axis(side)}};
  const auto mesh = bf::Mesh<3>::split(column, {side, side, side});
  std::vector<bf::HostBlock<double, 3>> blocks;
  for (int m = 0; m < mesh.block_count(); ++m) {
    const auto& block =
        blocks.emplace_back("block", bf::Coordinates<3>{side, side, side}, bf::Ghosts{cells.ghosts(3)})
            .view();
    std::copy_n(&cells.view()(m, 0, 0, 0), block.size(), block.data());
  }
  runs.push_back({"one View", "", [=] { return do_job(job, cells); }});
  runs.push_back({"mesh", "", [job, array = bf::wrap(mesh, blocks)] { return do_job(job, array); }});
}

void add_integral(Runs& runs, const Cells& cells) {
  const int side = cells.extent(3);
  const bf::Grid<3> shell{
      {bf::Axis(std::int64_t{cells.extent(0)} * side), bf::Axis(side), bf::Axis(side, 1, 2)},
      bf::Geometry::spherical};
  const auto mesh = bf::Mesh<3>::split(shell, {side, side, side});
  const auto field = bf::by_volume(bf::wrap(mesh, cells.view(), bf::Ghosts{cells.ghosts(3)}));
  runs.push_back({"Sum", "", [=] { return Results{bf::reduce(field, bf::Sum{})}; }});
  runs.push_back({"exact(Sum)", "", [=] { return Results{bf::reduce(field, bf::exact(bf::Sum{}))}; }});
  runs.push_back({"Mean", "", [=] { return Results{bf::reduce(field, bf::Mean{})}; }, false});

  // The rival has a table for each axis too, and multiplies by a row's factors once.
  const bf::HostBlock<double, 2> factors("factors", {2, side});
  for (int index = 0; index < side; ++index) {
    const auto rise = [&](int axis, auto of) {
      return of(shell.axes[axis].face(index + 1)) - of(shell.axes[axis].face(index));
    };
    factors(0, index) = shell.axes[0].width(0) * rise(1, [](double theta) { return -std::cos(theta); });
    factors(1, index) = rise(2, [](double r) { return r * r * r / 3; });
  }
  runs.push_back(
      {"Kokkos", "", [=] {
         double sum = 0;
         Kokkos::parallel_reduce(
             "rival", Kokkos::RangePolicy<Host, Kokkos::IndexType<int>>(0, cells.extent(0) * side * side),
             [=](int row, double& total) {
               double along = 0;
               for (int i = 0; i < side; ++i)
                 along += cells(row / side / side, row / side % side, row % side, i) * factors(1, i);
               total += along * factors(0, row % side);
             },
             sum);
         return Results{sum};
       }});
}

void add_mesh_building(Runs& runs, const std::string& column, const Cells& cells) {
  const int side = cells.extent(3);
  const bf::Grid<3> grid{
      {bf::Axis(std::int64_t{cells.extent(0)} / 400 * side), bf::Axis(20 * side), bf::Axis(20 * side)}};
  const auto sum_on = [cells](const bf::Mesh<3>& mesh) {
    return do_job(Job::exact, bf::wrap(mesh, cells.view()));
  };
  const auto split = [=] { return bf::Mesh<3>::split(grid, {side, side, side}); };
  const bf::Mesh<3> mesh = split();
  std::vector<bf::MeshBlock<3>> list(mesh.block_count());
  for (int block = 0; block < mesh.block_count(); ++block) list[block].box = mesh.box(block);
  runs.push_back({"split " + column, "", [=] { return sum_on(split()); }, false});
  runs.push_back({"listed " + column, "", [=] { return sum_on(bf::Mesh<3>(grid, list)); }, false});
}

}  // namespace bench
