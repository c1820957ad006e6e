#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/detail/io/host_cells.hpp>
#include <blockfold/detail/io/reader.hpp>

namespace blockfold {

/// A file from `write_snapshot`, open for reading. With `ranks`, the constructor, `mesh` and the members that
/// read are collective, and if one rank throws they all do.
class Snapshot {
  using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

 public:
  /// Opens the file at `path`, on each of the `ranks`.
  explicit Snapshot(const std::string& path, Ranks ranks = {}) : ranks_(std::move(ranks)) {
    ranks_.together([&] { reader_ = std::make_shared<detail::Reader>(path); });
  }

  /// Returns the time that the file was written with.
  double time() const { return reader_->header().time; }
  /// Returns the step that the file was written with.
  std::int64_t step() const { return reader_->header().step; }

  /// Returns a description of each field, in the order in which they were written.
  const std::vector<SnapshotField>& fields() const { return reader_->header().fields; }

  /// Returns the number of axes of the file's mesh, or 0 if it has no mesh.
  int mesh_rank() const {
    const auto& stored = reader_->header().mesh;
    return stored ? stored->domain.rank : 0;
  }

  /// Returns the file's mesh, with its blocks in the file's order. Each rank gets consecutive blocks, with
  /// about an equal share of the cells.
  template <int Rank>
  Mesh<Rank> mesh() const {
    const detail::StoredMesh& stored = reader_->mesh(Rank);
    Grid<Rank> grid{{}, stored.domain.geometry};
    for (int axis = 0; axis < Rank; ++axis) grid.axes[axis] = stored.domain.along[stored.first_axis() + axis];
    const auto wide = detail::from_point<Rank, std::int64_t>;
    std::vector<MeshBlock<Rank>> own;
    const int end = reader_->first_block(ranks_.rank() + 1, ranks_.size());
    for (int number = reader_->first_block(ranks_.rank(), ranks_.size()); number < end; ++number) {
      const auto& [box, level] = stored.blocks[number];
      own.push_back({{wide(box.begin), wide(box.end)}, level});
      for (int axis = 0; axis < Rank && !stored.faces.empty(); ++axis)
        own.back().faces[axis] = stored.faces[number][stored.first_axis() + axis];
    }
    return Mesh<Rank>(grid, own, ranks_);
  }

  /// Returns a new array on the mesh `on` with the field called `name`, whose cells must be of type `T`. The
  /// array has the ghosts that the field was written with, and its mesh is staggered as the field's was.
  template <class T, class Memory = DeviceMemory, int Rank>
  MeshArray<T, Rank, Memory> read(const std::string& name, const Mesh<Rank>& on) const {
    const SnapshotField& field = reader_->field(name, true, Rank, detail::NumberType::of<T>());
    const auto staggered = to_coordinates<Rank>(field.staggered);
    const Mesh<Rank> placed = tables_of(on).staggered == staggered ? on : on.staggered(staggered);
    MeshArray<T, Rank, Kokkos::HostSpace> host(name, placed,
                                               Ghosts<Rank>(to_coordinates<Rank>(field.ghosts)));
    fill(field, host);
    if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) {
      return host;
    } else {
      const MeshArray<T, Rank, Memory> array(name, placed, Ghosts<Rank>(to_coordinates<Rank>(field.ghosts)));
      array.copy_from(host);
      return array;
    }
  }

  /// Reads a field into an existing array. After an error the array is as it was.
  ///
  /// @param execution The instance whose work the call first waits for.
  /// @param name The field's name in the file.
  /// @param array Its blocks may be cut differently from the file's, if the file has their cells on the same
  ///     level. A block that the file has too also gets the ghosts that both have.
  template <detail::ExecutionSpace Execution, class T, int Rank, class Memory, bool Strided>
  void read_into(const Execution& execution, const std::string& name,
                 const MeshArray<T, Rank, Memory, Strided>& array) const {
    const SnapshotField& field = reader_->field(name, true, Rank, detail::NumberType::of<T>());
    execution.fence("blockfold::Snapshot::read_into");
    const auto host = copy_to_host(array);
    fill(field, host);
    copy_back(array, host);
  }

  /// Reads the field called `name` into `array`, after waiting for the work on every instance.
  template <class T, int Rank, class Memory, bool Strided>
  void read_into(const std::string& name, const MeshArray<T, Rank, Memory, Strided>& array) const {
    detail::fence_all("blockfold::Snapshot::read_into");
    read_into(Kokkos::DefaultExecutionSpace(), name, array);
  }

  /// Returns the `Block` that was written by itself under `name`. Every rank gets all of it.
  template <class T, int Rank, class Memory = DeviceMemory>
  Block<T, Rank, Memory> read_block(const std::string& name) const {
    const SnapshotField& field = reader_->field(name, false, Rank, detail::NumberType::of<T>());
    const auto sizes = to_coordinates<Rank>(field.sizes);
    const Ghosts<Rank> ghosts(to_coordinates<Rank>(field.ghosts));
    HostBlock<T, Rank> host(name, sizes, ghosts);
    ranks_.together([&] { reader_->read_block(field, detail::NumberType::of<T>(), host.view().data()); });
    if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) {
      return host;
    } else {
      const Block<T, Rank, Memory> block(name, sizes, ghosts);
      block.copy_from(host);
      return block;
    }
  }

 private:
  template <int Rank, class Number>
  static Coordinates<Rank> to_coordinates(const std::vector<Number>& numbers) {
    Coordinates<Rank> point;
    for (int axis = 0; axis < Rank; ++axis) point[axis] = static_cast<int>(numbers[axis]);
    return point;
  }

  template <class T, int Rank>
  void fill(const SnapshotField& field, const MeshArray<T, Rank, Kokkos::HostSpace>& host) const {
    ranks_.together([&] {
      const auto& data = data_of(host.mesh());
      if (!data) detail::fail("Snapshot", "the array for \"" + field.name + "\" has no mesh");
      reader_->read_mesh_field(field, detail::NumberType::of<T>(), *data->layout, data->staggered,
                               detail::ghost_widths<Rank>(host), detail::cells_in_place(host));
    });
  }

  Ranks ranks_;
  std::shared_ptr<const detail::Reader> reader_;
};

}  // namespace blockfold
