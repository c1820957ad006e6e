#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/detail/io/host_cells.hpp>
#include <blockfold/detail/io/writer.hpp>

namespace blockfold {

/// One entry in the list that `write_snapshot` takes: a mesh array or a `Block`, and its name in the file.
class NamedField {
 public:
  /// Stands for the mesh array `array`, to be written under `name`.
  template <class T, int Rank, class Memory, bool Strided>
  NamedField(std::string name, const MeshArray<T, Rank, Memory, Strided>& array) {
    describe<std::remove_const_t<T>, Rank>(std::move(name), array);
    field_.about.on_mesh = true;
    for (int axis = 0; axis < Rank; ++axis)
      field_.about.staggered[axis] = array.mesh().is_staggered(axis) ? 1 : 0;
    if (data_of(array.mesh())) {
      field_.layout = data_of(array.mesh())->layout;
    } else {
      field_.problem = "has no mesh";
    }
  }

  /// Stands for `block`, to be written under `name`. It must be a whole block, and not a part from `sub`.
  template <class T, int Rank, class Memory>
  NamedField(std::string name, const Block<T, Rank, Memory>& block) {
    describe<T, Rank>(std::move(name), block);
    for (int axis = 0; axis < Rank; ++axis) field_.about.sizes.push_back(block.extent(axis));
    if (!is_whole(block)) field_.problem = "must be a whole block, but is the part " + to_string(block.box());
  }

  template <class Array>
    requires requires(const Array& array) { detail::host_cells(array); }
  /// Stands for `array`, a mesh array or a block, to be written under its label.
  NamedField(const Array& array) : NamedField(array.label(), array) {}

 private:
  friend const detail::FieldToWrite& to_write(const NamedField& named) { return named.field_; }

  template <class T, int Rank, class Array>
  void describe(std::string name, const Array& array) {
    field_.element = detail::NumberType::of<T>();
    field_.about = {std::move(name),
                    field_.element.name(),
                    false,
                    detail::ghost_widths<Rank>(array),
                    std::vector<int>(Rank),
                    {}};
    field_.fetch = [array] { return detail::host_cells(array); };
  }

  detail::FieldToWrite field_;
};

/// Writes fields, with their ghosts and their mesh, to one HDF5 file. It is collective over the mesh's ranks.
///
/// @param execution The instance whose work the call first waits for.
/// @param path The file to write. Whatever was there stays until the new file is whole and on disk.
/// @param fields The arrays, as in `{rho, {"pressure", p}}`. Mesh arrays must all have the same blocks.
/// @param options The time, the step, the compression and so on.
template <detail::ExecutionSpace Execution>
void write_snapshot(const Execution& execution, const std::string& path,
                    const std::vector<NamedField>& fields, const SnapshotOptions& options = {}) {
  execution.fence("blockfold::write_snapshot");
  std::vector<detail::FieldToWrite> all;
  all.reserve(fields.size());
  for (const NamedField& field : fields) all.push_back(to_write(field));
  detail::write_file(path, std::move(all), options);
}

/// Writes `fields` to `path` with these `options`, after waiting for the work on every instance.
inline void write_snapshot(const std::string& path, const std::vector<NamedField>& fields,
                           const SnapshotOptions& options = {}) {
  detail::fence_all("blockfold::write_snapshot");
  write_snapshot(Kokkos::DefaultExecutionSpace(), path, fields, options);
}

}  // namespace blockfold
