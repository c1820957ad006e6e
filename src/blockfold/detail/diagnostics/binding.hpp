#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/core/teams.hpp>
#include <blockfold/detail/diagnostics/cells.hpp>
#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/host/schedule.hpp>
#include <blockfold/reducer/builtin.hpp>

// All of the diagnostics that is compiled with the caller's code: for each type of variable, the loops that
// evaluate it into a column of doubles.

namespace blockfold::detail::layout {
class Layout;
}

namespace blockfold::detail::diagnostics {

using Device = Kokkos::DefaultExecutionSpace;

/// The label of every kernel and allocation.
const std::string& label();

/// A mesh or a box, of any rank.
struct Extent {
  // NOLINTBEGIN(readability-redundant-member-init): lets a braced list omit them.
  /// Null for a box.
  std::shared_ptr<const layout::Layout> mesh{};
  std::array<std::int64_t, 3> staggered{};
  int owner = 0;
  std::vector<std::int64_t> begin{};
  std::vector<std::int64_t> end{};
  // NOLINTEND(readability-redundant-member-init)

  bool operator==(const Extent&) const = default;
};

class Variable {
 public:
  Variable() = default;
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  virtual ~Variable() = default;

  virtual void load(std::span<const Stretch> tile, double* column) const = 0;
  virtual void load(const Device& device, const Batch& batch, double* column) const = 0;

  /// The memory that a stretch is in. It is empty unless the cells are stored, and take up much of it.
  virtual std::span<const std::byte> bytes_of(const Stretch& stretch) const = 0;

  Extent extent;
  /// The extent, as an error describes it.
  std::string where;
  /// The error that making the field met.
  const char* postponed = nullptr;
  /// Whether its first index is fastest in memory.
  bool is_reversed = false;
  /// Which of the two loads it has.
  bool on_host = false;
  bool on_device = false;
};

/// How many of a field's indices come before those of the axes.
template <class F>
inline constexpr int block_indices = PiecewiseField<F> ? 1 : 0;

template <class F>
using CellOf = Coordinates<F::rank, typename F::index_type>;

template <class F>
KOKKOS_FORCEINLINE_FUNCTION CellOf<F> cell_in(const Patch& patch, std::int64_t offset) {
  CellOf<F> cell;
  cell[0] = patch.own_block;
  for (int axis = block_indices<F>; axis < F::rank; ++axis) {
    const Line& line = patch.lines[axis - block_indices<F>];
    cell[axis] = static_cast<typename F::index_type>(line.start + line.index_at(offset));
  }
  return cell;
}

template <bool OnHost, class F>
KOKKOS_FORCEINLINE_FUNCTION double value_at(const F& field, const CellOf<F>& cell) {
  typename F::value_type value{};
  field.template load<OnHost>(cell, value);
  return Numbers<typename F::value_type>::template read<double>(value);
}

template <bool Reversed>
struct LoadLoop {
  template <class F>
  [[gnu::always_inline]] static void run(int count, const F& field, const Stretch& stretch, double& first) {
    using Index = typename F::index_type;
    constexpr int fastest = Reversed ? block_indices<F> : F::rank - 1;
    constexpr int slowest = Reversed ? F::rank - 1 : block_indices<F>;
    CellOf<F> begin;
    CellOf<F> end;
    for (int axis = block_indices<F>; axis < F::rank; ++axis) {
      const Line& line = stretch.patch->lines[axis - block_indices<F>];
      begin[axis] = static_cast<Index>(line.start);
      end[axis] = static_cast<Index>(line.start + line.cells);
    }
    CellOf<F> cell = cell_in<F>(*stretch.patch, stretch.offset);
    for (double* column = &first; count > 0;) {
      const auto row = static_cast<int>(std::min<std::int64_t>(count, end[fastest] - cell[fastest]));
      BLOCKFOLD_INDEPENDENT
      for (int index = 0; index < row; ++index) {
        CellOf<F> at = cell;
        at[fastest] += index;
        column[index] = value_at<true>(field, at);
      }
      column += row;
      count -= row;
      cell[fastest] += row;
      BLOCKFOLD_UNROLL(8)
      for (int axis = fastest; axis != slowest; axis += Reversed ? 1 : -1) {
        if (cell[axis] != end[axis]) break;
        cell[axis] = begin[axis];
        ++cell[axis + (Reversed ? 1 : -1)];
      }
    }
  }
};

template <class F>
struct LoadKernel {
  F field;
  Batch batch;
  double* column;

  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const Patch& patch = batch.patch_at(batch.first + index);
    column[index] =
        value_at<runs_on_host<Device>>(field, cell_in<F>(patch, batch.first + index - patch.place));
  }
};

template <class F>
class FieldVariable final : public Variable {
  static constexpr bool has_host_load = runs_on_host<ExecutionSpaceOf<F>>;
  static constexpr bool has_device_load = has_host_load == runs_on_host<Device>;

 public:
  explicit FieldVariable(const F& field) : field_(field) {
    const auto& domain = domain_of(field);
    if constexpr (PiecewiseField<F>) {
      if (const auto& data = data_of(domain)) extent = {data->layout, data->staggered, data->rank};
    } else {
      for (int axis = 0; axis < F::rank; ++axis) {
        extent.begin.push_back(domain.begin[axis]);
        extent.end.push_back(domain.end[axis]);
      }
    }
    where = to_string(domain);
    postponed = field.postponed;
    is_reversed = F::layout == Layout::left ||
                  (F::layout == Layout::strided && field.memory_order != Traversal::last_fastest);
    on_host = has_host_load;
    on_device = has_device_load;
  }

  void load([[maybe_unused]] std::span<const Stretch> tile, [[maybe_unused]] double* column) const override {
    if constexpr (has_host_load) {
      for (const Stretch& stretch : tile) {
        if (stretch.patch->is_reversed) {
          host::run_as_built<LoadLoop<true>>(stretch.count, field_, stretch, *column);
        } else {
          host::dispatch<LoadLoop<false>>(stretch.count, field_, stretch, *column);
        }
        column += stretch.count;
      }
    }
  }

  void load([[maybe_unused]] const Device& device, [[maybe_unused]] const Batch& batch,
            [[maybe_unused]] double* column) const override {
    if constexpr (has_device_load)
      parallel_range(label(), device, batch.count, LoadKernel<F>{field_, batch, column});
  }

  std::span<const std::byte> bytes_of([[maybe_unused]] const Stretch& stretch) const override {
    if constexpr (has_host_load && (is_array_field<F> || StoredByBlock<F>)) {
      const auto* const first = address_of(cell_in<F>(*stretch.patch, stretch.offset));
      const auto* const last = address_of(cell_in<F>(*stretch.patch, stretch.offset + stretch.count - 1));
      if (last >= first && last - first < 3 * stretch.count) return std::as_bytes(std::span(first, last + 1));
    }
    return {};
  }

 private:
  const typename F::value_type* address_of(const CellOf<F>& cell) const {
    if constexpr (is_array_field<F>) {
      const auto* address = field_.view.data();
      for (int axis = 0; axis < F::rank; ++axis)
        address += (cell[axis] - field_.origin[axis]) * static_cast<std::ptrdiff_t>(field_.view.stride(axis));
      return address;
    } else {
      const auto memory = memory_of(field_, cell[0]);
      const auto* address = memory.origin;
      for (int axis = 1; axis < F::rank; ++axis) address += cell[axis] * memory.strides[axis - 1];
      return address;
    }
  }

  F field_;
};

template <class Source>
constexpr bool check_bindable() {
  if constexpr (FieldLike<Source>) {
    using F = FieldOf<Source>;
    static_assert(Number<typename F::value_type>,
                  "blockfold::Diagnostics::bind: each cell must be one real number, so bind each component "
                  "by itself, and put a weight in the text, as in mean(rho, weight = volume)");
    static_assert(!F::masked,
                  "blockfold::Diagnostics::bind: a variable has no mask, so put the condition after where = "
                  "in the text");
    return Number<typename F::value_type> && !F::masked;
  } else {
    static_assert(std::is_same_v<Source, InvalidField>,
                  "blockfold::Diagnostics::bind: expected a View, a block or a field; for a function, pass "
                  "field(mesh, function), and define a constant in the text, as in gamma = 1.4");
    return false;
  }
}

template <class F>
std::shared_ptr<const Variable> make_variable(const F& field) {
  return std::make_shared<const FieldVariable<F>>(field);
}

/// An instance of any host space.
struct Threads {
  int count = 0;
  // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
  std::function<void(int workers, host::Job job)> run{};
};

template <class Execution>
Threads threads_for(const Execution& execution) {
  return {threads_of(execution), [&execution](int workers, host::Job job) {
            host::launch(label(), execution, workers, job);
            fence(execution, label());
          }};
}

/// Where an evaluation runs: one of the two.
struct Runner {
  Threads host{};
  const Teams<Device>* device = nullptr;
};

}  // namespace blockfold::detail::diagnostics
