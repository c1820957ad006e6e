#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "support/meshes.hpp"

// How work is handed to a device. One host thread runs a launch's work items in order, so what it visits in
// turn is what neighbouring threads of a device would.

namespace test {
namespace {

using Ordering = bf::detail::Traversal;
using Visits = std::vector<std::array<std::int64_t, 4>>;

/// `axes` are from the slowest to the fastest.
template <class Index>
void append_nested_loops(Visits& visits, const bf::Box<4, Index>& box, const std::array<int, 4>& axes) {
  std::array<std::int64_t, 4> at{};
  const auto [a, b, c, d] = axes;
  for (at[a] = box.begin[a]; at[a] < box.end[a]; ++at[a]) {
    for (at[b] = box.begin[b]; at[b] < box.end[b]; ++at[b]) {
      for (at[c] = box.begin[c]; at[c] < box.end[c]; ++at[c]) {
        for (at[d] = box.begin[d]; at[d] < box.end[d]; ++at[d]) visits.push_back(at);
      }
    }
  }
}

struct RecordVisit {
  Visits* visits;

  void operator()(std::int64_t m, std::int64_t k, std::int64_t j, std::int64_t i) const {
    visits->push_back({m, k, j, i});
  }
};

/// `cells` are those of `boxes`.
template <Ordering Order, class Cells, class Box>
void expect_threads_in_order(const Cells& cells, const std::vector<Box>& boxes,
                             const std::array<int, 4>& axes) {
  Visits expected;
  for (const Box& box : boxes) append_nested_loops(expected, box, axes);
  for (const std::int64_t most : {bf::detail::most_cells_in_a_box, std::int64_t{50}, std::int64_t{1}}) {
    Visits visits;
    bf::detail::launch_by_cells<Order>("visit", host_instances().front(), cells, RecordVisit{&visits}, most);
    ASSERT_EQ(visits, expected) << "with at most " << most << " cells in a box";
  }
}

TEST(DeviceLaunch, NeighbouringThreadsTakeNeighbouringCellsOfABox) {
  for (const auto& box : {bf::Box<4>{{0, -2, 5, -1}, {3, 3, 12, 10}}, bf::Box<4>{.end = {1, 1, 130, 1}},
                          bf::Box<4>{{INT_MIN, 0, 0, INT_MAX - 9}, {INT_MIN + 7, 2, 1, INT_MAX}}}) {
    expect_threads_in_order<Ordering::last_fastest>(box, std::vector{box}, {0, 1, 2, 3});
    expect_threads_in_order<Ordering::first_fastest>(box, std::vector{box}, {3, 2, 1, 0});
  }
  constexpr std::int64_t far = std::int64_t{1} << 40;
  const bf::Box<4, std::int64_t> wide{{far, -far, 0, far}, {far + 2, 3 - far, 5, far + 7}};
  expect_threads_in_order<Ordering::last_fastest>(wide, std::vector{wide}, {0, 1, 2, 3});
}

TEST(DeviceLaunch, NeighbouringThreadsTakeNeighbouringCellsOfPieces) {
  std::mt19937_64 random(16);
  for (const int count : {1, 2, 3, 40, 300}) {
    // Runs of tiny pieces among large ones, as corners are among faces, share an entry of the guide table.
    std::vector<bf::Box<4>> boxes;
    bf::detail::PieceList<4> list;
    for (int piece = 0; piece < count; ++piece) {
      const int longest = piece % 16 == 0 ? 12 : 2;
      bf::Box<4> box{{3 * piece, -2, 0, 7}, {3 * piece + 1 + piece % 2, -2, 0, 7}};
      for (int axis = 1; axis < 4; ++axis) box.end[axis] += 1 + static_cast<int>(random() % longest);
      list.add(boxes.emplace_back(box));
    }
    bf::detail::Storage storage;
    const auto pieces = std::move(list).store(storage);
    expect_threads_in_order<Ordering::last_fastest>(pieces, boxes, {0, 1, 2, 3});
    expect_threads_in_order<Ordering::first_fastest>(pieces, boxes, {3, 2, 1, 0});
    expect_threads_in_order<Ordering::second_fastest>(pieces, boxes, {0, 3, 2, 1});
  }
}

TEST(DeviceLaunch, AHugeBoxIsCutIntoPartsThatCountIn32Bits) {
  const bf::Box<3> box{.begin = {0, INT_MIN, 0}, .end = {3, INT_MAX, 5}};
  std::int64_t place = 0;
  bf::detail::in_parts(box, bf::detail::most_cells_in_a_box, [&](const bf::Box<3>& part) {
    ASSERT_LE(part.size(), INT_MAX);
    EXPECT_EQ(bf::detail::position_of(box, part.begin), place);
    place += part.size();
    const auto last = bf::detail::cell_in_small_box(part, static_cast<std::uint32_t>(part.size() - 1));
    EXPECT_EQ(bf::detail::position_of(box, last), place - 1);
  });
  EXPECT_EQ(place, box.size());
}

using FirstFastest = Kokkos::View<int****, Kokkos::LayoutLeft, Kokkos::HostSpace>;

/// Gives each cell the number of its turn.
template <class Cells>
struct NumberInTurn {
  Cells cells;
  int* turn;

  void operator()(std::int64_t m, std::int64_t k, std::int64_t j, std::int64_t i) const {
    cells(m, k, j, i) = (*turn)++;
  }
};

/// The cells that were visited must have had their turns in the order of their addresses.
template <class Visited, class Cells, class View>
void expect_memory_in_turn(const Visited& visited, const Cells& cells, const View& view, int count) {
  std::fill_n(view.data(), view.span(), -1);
  int turn = 0;
  bf::for_each(host_instances().front(), visited, NumberInTurn<Cells>{cells, &turn});
  turn = 0;
  for (std::size_t offset = 0; offset < view.span(); ++offset) {
    if (view.data()[offset] < 0) continue;
    ASSERT_EQ(view.data()[offset], turn++) << "at offset " << offset;
  }
  EXPECT_EQ(turn, count);
}

TEST(DeviceLaunch, ForEachFollowsTheMemoryOfViewsFieldsAndWrappedArrays) {
  const FirstFastest left("left", 4, 5, 6, 7);
  const Kokkos::View<int****, Kokkos::LayoutRight, Kokkos::HostSpace> right("right", 4, 5, 6, 7);
  expect_memory_in_turn(left, left, left, 840);
  expect_memory_in_turn(right, right, right, 840);
  using Strided = Kokkos::View<int****, Kokkos::LayoutStride, Kokkos::HostSpace>;
  const auto mesh = bf::Mesh<3>::split(unit_grid({12, 4, 5}), {3, 4, 5});
  for (const Strided& view : {Strided(left), Strided(right)}) {
    expect_memory_in_turn(view, view, view, 840);
    expect_memory_in_turn(bf::field(bf::Box<4>{{0, 1, 1, 1}, {4, 4, 5, 6}}, view), view, view, 240);
    const auto array = bf::wrap(mesh, view, bf::Ghosts{1});
    expect_memory_in_turn(array, array, view, 240);
  }
  const auto array = bf::wrap(mesh, left, bf::Ghosts{1});
  expect_memory_in_turn(array, array, left, 240);
}

/// Its scratch is that of five fused reducers and `Count`.
struct KernelWithScratch {
  std::size_t bytes_a_thread = 88;
  int scratch_level = 0;

  std::size_t scratch_bytes(int team_size) const { return bytes_a_thread * team_size; }
};

/// On a GPU whose multiprocessor has `shared_bytes`, and must hold three teams.
int fitted_team(KernelWithScratch& kernel, std::size_t shared_bytes) {
  return bf::detail::team::fit_team(kernel, 256, [&](int size) {
    return kernel.scratch_level == 1 || 3 * kernel.scratch_bytes(size) <= shared_bytes ? 256 : 0;
  });
}

TEST(DeviceLaunch, ATeamShrinksUntilTheDeviceHasRoomForItsScratch) {
  KernelWithScratch kernel;
  EXPECT_EQ(fitted_team(kernel, 228 << 10), 256);
  EXPECT_EQ(fitted_team(kernel, 64 << 10), 128);
  EXPECT_EQ(kernel.scratch_level, 0);
  EXPECT_EQ(fitted_team(kernel, 8 << 10), 64);
  EXPECT_EQ(kernel.scratch_level, 1);

  KernelWithScratch huge{1 << 20};
  EXPECT_EQ(fitted_team(huge, 64 << 10), 1);
  EXPECT_EQ(error_of([&] { bf::detail::team::fit_team(huge, 256, [](int /*size*/) { return 0; }); }),
            "blockfold::Teams: the device cannot run even one thread of this reduction, which needs 1048576 "
            "bytes of scratch");
}

struct InstanceOnDevice {
  int device;
  int stream;

  int cuda_device() const { return device; }
  bool operator==(const InstanceOnDevice&) const = default;
};

TEST(DeviceLaunch, ScratchStaysOnItsDevice) {
  bf::Workspace workspace;
  for (bf::Workspace* const own : {static_cast<bf::Workspace*>(nullptr), &workspace}) {
    const auto scratch_of = [own](const InstanceOnDevice& instance) {
      bf::detail::Lease<InstanceOnDevice> lease(instance, own);
      lease.settle();
      return &lease.arenas();
    };
    const auto* const first = scratch_of({0, 1});
    const auto* const second = scratch_of({1, 2});
    EXPECT_NE(second, first);
    EXPECT_EQ(scratch_of({1, 3}), second);
    EXPECT_EQ(scratch_of({0, 4}), first);
  }
}

// A launch's arguments are at most 4 KiB on older GPUs, and a solver's kernel captures a dozen arrays or
// more.
static_assert(sizeof(bf::Mesh<3>) <= 40 && sizeof(bf::MeshArray<double, 3>) <= 120);

/// More than those 4 KiB.
struct SumOfManyArrays {
  Kokkos::Array<bf::MeshArray<double, 1>, 60> arrays;

  KOKKOS_FUNCTION double operator()(int block, int i) const {
    double sum = 0;
    for (std::size_t array = 0; array < arrays.size(); ++array) sum += arrays[array](block, i);
    return sum;
  }
};

TEST(DeviceLaunch, AKernelMayCaptureManyArrays) {
  static_assert(sizeof(SumOfManyArrays) > 4096);
  const auto mesh = bf::Mesh<1>::split({{bf::Axis(100)}}, {32});
  SumOfManyArrays many;
  for (std::size_t array = 0; array < many.arrays.size(); ++array) {
    many.arrays[array] = {"u", mesh};
    many.arrays[array].fill(static_cast<double>(array));
  }
  EXPECT_EQ(bf::reduce(bf::Teams(Device()), bf::field(mesh, many), bf::Sum{}), 177'000);
}

struct AskMesh {
  bf::Mesh<2> mesh;

  KOKKOS_FUNCTION std::int64_t operator()(int /*i*/) const {
    return mesh.size() * 100 + mesh.block_count() * 10 + (mesh.is_staggered(1) ? 1 : 0);
  }
};

TEST(DeviceLaunch, AKernelMayAskAnyMeshForItsSize) {
  const auto ask = [](const bf::Mesh<2>& mesh) {
    return bf::reduce(bf::Teams(Device()), bf::field(bf::Box<1>{.end = 1}, AskMesh{mesh}), bf::Sum{});
  };
  EXPECT_EQ(ask({}), 0);
  EXPECT_EQ(ask(bf::Mesh<2>::split({{bf::Axis(4), bf::Axis(6)}}, {2, 6}).on_faces(1)), 2821);
}

TEST(DeviceLaunch, AGroupedCallMayHaveResultsOfSeveralTypes) {
  const auto [counts, sums] = bf::reduce(bf::Teams(Device()), view_of<double>({1, 2, 3.5, 4}), bf::windows(2),
                                         bf::Count{}, bf::result_as<float>(bf::Sum{}));
  EXPECT_EQ(counts(1), 2);
  EXPECT_EQ(sums(1), 7.5F);
}

}  // namespace
}  // namespace test
