#include <algorithm>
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
