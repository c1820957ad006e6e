#include <gmock/gmock.h>

#include "io/sample.hpp"
#include "support/engines.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void expect_same_geometry(const bf::Mesh<2>& read, const bf::Mesh<2>& written) {
  ASSERT_EQ(read.block_count(), written.block_count());
  EXPECT_EQ(read.size(), written.size());
  EXPECT_EQ(read.grid().geometry, written.grid().geometry);
  for (int block = 0; block < read.block_count(); ++block) {
    ASSERT_EQ(read.box(block), written.box(block));
    EXPECT_EQ(read.level(block), written.level(block));
    for (int axis = 0; axis < 2; ++axis) {
      EXPECT_EQ(read.grid().axes[axis].is_periodic(), written.grid().axes[axis].is_periodic());
      for (int index = -8; index < read.extent(block, axis) + 8; ++index) {
        EXPECT_EQ(read.position(block, axis, index), written.position(block, axis, index));
        EXPECT_EQ(read.width(block, axis, index), written.width(block, axis, index));
      }
    }
  }
}

bf::Mesh<2> plane(int rows, int columns) {
  return bf::Mesh<2>::split({{bf::Axis(12), bf::Axis(20)}}, {rows, columns});
}

TEST(Snapshot, ReadsBackWithOrWithoutGzip) {
  const Folder folder;
  for (const int gzip : {0, 6}) {
    write_sample(folder / "a.h5", sample_mesh(), gzip);
    const bf::Snapshot file(folder / "a.h5");
    expect_sample(file);
    expect_same_geometry(file.mesh<2>(), sample_mesh());
    EXPECT_EQ(file.mesh_rank(), 2);
    ASSERT_EQ(file.fields().size(), 5);
    const bf::SnapshotField& flux = file.fields()[2];
    EXPECT_EQ(std::tuple(flux.name, flux.type, flux.on_mesh), std::tuple("flux", "float32", true));
    EXPECT_THAT(flux.staggered, ElementsAre(0, 1));
    EXPECT_THAT(flux.sizes, ElementsAre(4, 11));
  }
  EXPECT_THAT(folder.names(), testing::UnorderedElementsAre("a.h5", "a.h5.xdmf"));
}

TEST(Snapshot, WaitsForItsInstanceOrElseForAll) {
  const Folder folder;
  const Host host = host_instances().front();
  const HostArray<double> written = filled<double>("u", plane(4, 5), 1);
  const HostArray<double> read("u", written.mesh(), bf::Ghosts{1});
  const auto expect_fence = [](const char* label, const std::function<void()>& call) {
    const Events events = watch(call);
    EXPECT_THAT(events.instance_fences, testing::Contains(label));
    EXPECT_THAT(events.global_fences, testing::Each(testing::Not(testing::StartsWith("blockfold::"))));
  };
  EXPECT_THAT(watch([&] { bf::write_snapshot(folder / "a.h5", {written}); }).global_fences,
              testing::Contains("blockfold::write_snapshot"));
  expect_fence("blockfold::write_snapshot", [&] { bf::write_snapshot(host, folder / "a.h5", {written}); });
  // These cells have to be copied first.
  const Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace> left("left", 1, 2, 3);
  const auto wrapped =
      bf::wrap(bf::Mesh<2>::split({{bf::Axis(2), bf::Axis(3)}}, {2, 3}), left, bf::Ghosts{0});
  expect_fence("blockfold::write_snapshot", [&] { bf::write_snapshot(host, folder / "b.h5", {wrapped}); });
  // Kokkos itself fences everything to free a copy, and these cells need none.
  const std::vector<bf::NamedField> fields{written};
  EXPECT_THAT(watch([&] { bf::write_snapshot(host, folder / "a.h5", fields); }).global_fences,
              testing::IsEmpty());
  const bf::Snapshot file(folder / "a.h5");
  expect_fence("blockfold::Snapshot::read_into", [&] { file.read_into(host, "u", read); });
  expect_filled(read, 1);
  EXPECT_THAT(watch([&] { file.read_into("u", read); }).global_fences,
              testing::Contains("blockfold::Snapshot::read_into"));
}

TEST(Snapshot, OpensEachFormatVersion) {
  const bf::Snapshot file(TEST_DATA "/snapshots/version1.h5");
  expect_sample(file);
  const bf::Mesh<2> mesh = file.mesh<2>();
  const bf::Mesh<2> right = sample_mesh();
  for (int block = 0; block < 4; ++block) {
    EXPECT_EQ(mesh.box(block), right.box(block));
    EXPECT_DOUBLE_EQ(mesh.position(block, 1, 3), right.position(block, 1, 3));
  }
}

TEST(Snapshot, KeepsEveryKindOfAxisAndOwnFacesToTheBit) {
  const Folder folder;
  const bf::Grid<2> grid{
      {bf::Axis::geometric(40, 1, 7, 1.1).refined_by(3).periodic(), bf::Axis::listed({0, 0.1, 0.5, 0.7})}};
  const bf::Mesh<2> mesh(grid,
                         {{{{0, 0}, {2, 3}}, 0, {{{}, {0, 0.2, 0.3, 0.7}}}}, {{{150, 4}, {156, 8}}, 2}});
  bf::write_snapshot(folder / "a.h5", {filled<double>("u", mesh, 0)});
  expect_same_geometry(bf::Snapshot(folder / "a.h5").mesh<2>(), mesh);
}

TEST(Snapshot, KeepsGeometricAndListedAxesOnEveryLevel) {
  const Folder folder;
  const bf::Grid<2> grid{
      {bf::Axis::geometric(7, 1, 7, 1.1).refined_by(3), bf::Axis::listed({0, 0.1, 0.5, 0.7})}};
  bf::write_snapshot(folder / "a.h5", {filled<double>("u", bf::Mesh<2>::split(grid, {4, 2}), 0)});
  // A snapshot of a restart must keep them too.
  bf::write_snapshot(folder / "b.h5", {filled<double>("u", bf::Snapshot(folder / "a.h5").mesh<2>(), 0)});
  const bf::Grid<2> read = bf::Snapshot(folder / "b.h5").mesh<2>().grid();
  for (int axis = 0; axis < 2; ++axis) {
    for (std::int64_t face = 0; face <= grid.axes[axis].cells(6); ++face)
      ASSERT_EQ(read.axes[axis].face(face, 6), grid.axes[axis].face(face, 6)) << axis << ", " << face;
  }
}

TEST(Snapshot, FillsBlocksOfOtherSizes) {
  const Folder folder;
  const bf::Mesh<2> mesh = plane(5, 8);
  bf::write_snapshot(folder / "a.h5",
                     {filled<double>("u", mesh, 1), filled<double>("b", mesh.on_faces(0), 0)},
                     {.xdmf = false});
  EXPECT_THAT(folder.names(), ElementsAre("a.h5"));
  const bf::Snapshot file(folder / "a.h5");
  const HostArray<double> other("other", plane(7, 3), bf::Ghosts{2});
  other(0, -1, 0) = -5;
  file.read_into("u", other);
  expect_filled(other, 0);
  EXPECT_EQ(other(0, -1, 0), -5);
  expect_filled(file.read<double, Kokkos::HostSpace>("b", plane(12, 7)), 0);

  const HostArray<double> wider("wider", plane(5, 8), bf::Ghosts{3});
  file.read_into("u", wider);
  expect_filled(wider, 1);
  EXPECT_EQ(wider(0, -2, 0), 0);
}

TEST(Snapshot, WritesAndFillsACodesOwnViews) {
  const Folder folder;
  const bf::Mesh<2> mesh = plane(5, 8);
  const HostArray<double> right = filled<double>("u", mesh, 1);
  const auto round_trip = [&]<class Layout>(Layout /*layout*/) {
    const Kokkos::View<double****, Layout, Kokkos::HostSpace> u("u", mesh.block_count(), 2, 7, 10);
    bf::wrap(mesh, u, 0, bf::Ghosts{1}).copy_from(right);
    bf::write_snapshot(folder / "a.h5", {{"first", bf::wrap(mesh, u, 0, bf::Ghosts{1})}});
    bf::Snapshot(folder / "a.h5").read_into("first", bf::wrap(mesh, u, 1, bf::Ghosts{1}));
    expect_filled(bf::wrap(mesh, u, 1, bf::Ghosts{1}), 1);
  };
  round_trip(Kokkos::LayoutRight());
  round_trip(Kokkos::LayoutLeft());
  EXPECT_THAT(error_of([&] { right.copy_from(filled<double>("v", mesh, 2)); }),
              HasSubstr("\"u\" and \"v\" need the same mesh and ghosts"));
}

TEST(Snapshot, TakesDeviceMemory) {
  const Folder folder;
  const bf::DeviceBlock<float, 1> line("line", {5});
  line.fill(2);
  bf::write_snapshot(
      folder / "a.h5",
      {filled<double>("u", plane(5, 8), 1).to_device(), line, bf::DeviceBlock<int, 2>("none", {0, 3})},
      {.gzip = 1});
  const bf::Snapshot file(folder / "a.h5");
  expect_filled(file.read<double>("u", file.mesh<2>()).to_host(), 1);
  EXPECT_EQ((file.read_block<double, 1>("line").to_host()(4)), 2);
  EXPECT_EQ((file.read_block<int, 2>("none").extent(1)), 3);
}

TEST(Snapshot, SmallBlocksDoNotTakeTheRoomOfALargeOne) {
  const Folder folder;
  std::vector<bf::MeshBlock<2>> blocks{{{{0, 0}, {200, 200}}, 0}};
  blocks.reserve(101);
  for (int column = 0; column < 200; column += 2) blocks.push_back({{{200, column}, {202, column + 2}}, 0});
  const bf::Mesh<2> mesh({{bf::Axis(202), bf::Axis(200)}}, blocks);
  bf::write_snapshot(folder / "a.h5", {filled<double>("u", mesh, 0)});
  EXPECT_LT(std::filesystem::file_size(folder / "a.h5"), 101 * 200 * 200 * 8 / 10);
  expect_filled(bf::Snapshot(folder / "a.h5").read<double, Kokkos::HostSpace>("u", mesh), 0);
}

TEST(Snapshot, RefusesWhatItCannotWrite) {
  const Folder folder;
  const auto u = filled<double>("u", plane(5, 8), 0);
  const auto error = [&](const std::vector<bf::NamedField>& fields, const bf::SnapshotOptions& options = {}) {
    return error_of([&] { bf::write_snapshot(folder / "a.h5", fields, options); });
  };
  EXPECT_EQ(error({u, u}), "blockfold::write_snapshot: two fields are named \"u\"");
  for (const char* const name : {"", ".", "a/b", "a\nb", "\xff"})
    EXPECT_THAT(error({{name, u}}), HasSubstr("field 0 needs a name"));
  EXPECT_THAT(error({u, filled<double>("v", plane(5, 8), 0)}), HasSubstr("\"v\" is on another mesh"));
  EXPECT_THAT(error({{"v", HostArray<double>()}}), HasSubstr("\"v\" has no mesh"));
  EXPECT_THAT(error({bf::HostBlock<int, 1>("b", {4}).sub({{1}, {3}})}),
              HasSubstr("\"b\" must be a whole block"));
  EXPECT_THAT(error({u}, {.gzip = 10}), HasSubstr("gzip must be from 0 to 9, not 10"));
  const bf::Mesh<2> half({{bf::Axis(2), bf::Axis(2)}}, {{{{0, 0}, {1, 2}}, 0}, {{{1, 0}, {2, 2}}, 0}},
                         bf::OwnBlocks{0, 1});
  EXPECT_THAT(error({filled<double>("u", half, 0)}), HasSubstr("no rank has block 1"));
  EXPECT_THAT(error_of([&] { bf::write_snapshot(folder / "none/a.h5", {u}); }),
              HasSubstr("none/a.h5: cannot be written: No such file"));
  EXPECT_THAT(error_of([&] { bf::write_snapshot(folder / ".", {u}); }),
              HasSubstr("is not the name of a regular file"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST(Snapshot, RefusesWhatItCannotReadAndChangesNothing) {
  const Folder folder;
  write_sample(folder / "a.h5", sample_mesh());
  const bf::Snapshot file(folder / "a.h5");
  const bf::Mesh<2> mesh = file.mesh<2>();
  EXPECT_THAT(error_of([&] { bf::Snapshot(folder / "b.h5"); }), HasSubstr("b.h5: No such file"));
  EXPECT_THAT(error_of([&] { bf::Snapshot(folder / "a.h5.xdmf"); }), HasSubstr("is not an HDF5 file"));
  EXPECT_THAT(error_of([&] { file.mesh<3>(); }), HasSubstr("has a mesh of rank 2, not 3"));
  EXPECT_THAT(error_of([&] { file.read<double>("rho", mesh); }),
              HasSubstr("has no field \"rho\", only \"density\", "));
  EXPECT_THAT(error_of([&] { file.read<float>("density", mesh); }),
              HasSubstr("is float64, so it cannot be read as float32"));
  EXPECT_THAT(error_of([&] { file.read<double>("flags", mesh); }), HasSubstr("is a lone block"));
  EXPECT_THAT(error_of([&] { file.read_block<bool, 2>("flags"); }), HasSubstr("has rank 3, not 2"));
  EXPECT_THAT(error_of([&] { file.read<double>("density", plane(5, 8)); }),
              HasSubstr("has a grid of 6×10 cells, but the array's is 12×20"));
  EXPECT_THAT(error_of([&] { file.read_into("flux", filled<double>("u", mesh, 0)); }),
              HasSubstr("is staggered (0, 1), but the array (0, 0)"));

  const HostArray<double> beyond("u",
                                 bf::Mesh<2>(mesh.grid(), {{{{0, 0}, {4, 6}}, 0}, {{{2, 8}, {8, 14}}, 1}}));
  EXPECT_THAT(error_of([&] { file.read_into("density", beyond); }),
              HasSubstr("does not cover the array's block 1, [2, 8)×[8, 14) on level 1"));
  EXPECT_EQ(beyond(0, 1, 1), 0);
}

}  // namespace
}  // namespace test
