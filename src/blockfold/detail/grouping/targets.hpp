#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/finish.hpp>
#include <blockfold/detail/call/lease.hpp>
#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/grouping/mesh_output.hpp>
#include <blockfold/detail/partition/sink.hpp>
#include <blockfold/field/component.hpp>
#include <blockfold/reduce/table.hpp>

// Where a grouped call's results end up. Each kind of target has:
//
//   keeps                            whether it held values before the call
//   open(execution, arenas, shape)   a `Destination` for each reducer; it throws if the shape does not fit
//   overflow_flag()                  null, or after `open` what to set if an integer result does not fit
//   close(label, execution, lease)   what is left to do once the work has been queued

namespace blockfold::detail {

/// New tables. If `Staged`, a kernel writes to scratch that the host can read.
template <bool Staged, int Rank, class... Results>
class TableTarget {
  using All = std::index_sequence_for<Results...>;
  using Row = Pack<Results...>;

  /// How the scratch begins.
  struct Head {
    int overflowed;
    Row first;
  };

 public:
  static constexpr bool keeps = false;

  template <class Execution>
  Pack<Destination<Results>...> open([[maybe_unused]] const Execution& execution,
                                     [[maybe_unused]] Arenas& arenas, const host::Shape& shape) {
    std::array<std::int64_t, Rank> extents{};
    for (int axis = 0; axis < Rank; ++axis) extents[axis] = shape.extents[axis];
    tables_ = {Table<Results, Rank>(extents)...};
    if constexpr (Staged) {
      auto* const head = arenas.staging.reserve<Head>(
          execution, divide_up(std::get<0>(tables_).size() * sizeof(Row), sizeof(Head)) + 1);
      head->overflowed = 0;
      flag_ = &head->overflowed;
      rows_ = &head->first;
    }
    return destinations(shape, All{});
  }

  int* overflow_flag() { return Staged ? flag_ : &overflowed_; }

  template <class Execution>
  void close(const std::string& label, [[maybe_unused]] const Execution& execution,
             [[maybe_unused]] Lease<Execution>& lease) {
    if constexpr (Staged) {
      execution.fence("blockfold::reduce");
      lease.settle();
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        for (std::int64_t row = 0; row < std::get<0>(tables_).size(); ++row)
          ((std::get<I>(tables_).data()[row] = item<I>(rows_[row])), ...);
      }(All{});
    }
    if (*overflow_flag() != 0) fail_to_fit(label);
  }

  /// The one table, or a tuple of them.
  auto results() const {
    if constexpr (sizeof...(Results) == 1) {
      return std::get<0>(tables_);
    } else {
      return tables_;
    }
  }

 private:
  // Not a lambda, in which nvcc 12 cannot expand a pack of its own together with the class's.
  template <std::size_t... I>
  Pack<Destination<Results>...> destinations(const host::Shape& shape, std::index_sequence<I...> /*all*/) {
    return {{Staged ? Destination<Results>::packed(&item<I>(*rows_), shape, sizeof(Row))
                    : Destination<Results>::packed(std::get<I>(tables_).data(), shape)}...};
  }

  std::tuple<Table<Results, Rank>...> tables_;
  Row* rows_ = nullptr;
  int* flag_ = nullptr;
  int overflowed_ = 0;
};

template <class T>
concept ScalarView = Kokkos::is_view<T>::value && T::rank() == 0;

/// Whether a field's cells are in memory that may be written.
template <class F>
inline constexpr bool is_writable = false;

template <class View, class Index>
inline constexpr bool is_writable<ArrayField<View, Index>> = !std::is_const_v<typename View::value_type>;

template <class Components>
inline constexpr bool is_writable<ComponentField<Components>> = true;

/// A View of any rank, an offset View, a block, a box or component of one, or a `MeshArray`.
template <class T>
concept OutputArray =
    (ScalarView<T> && !std::is_const_v<typename T::value_type>) || is_writable<FieldOf<T>> || MeshOutput<T>;

template <class Execution, OutputArray Array>
constexpr bool reaches() {
  if constexpr (ScalarView<Array>) {
    return can_access<Execution, typename Array::memory_space>;
  } else {
    return FieldOf<Array>::template readable_from<Execution>;
  }
}

template <OutputArray Array>
constexpr bool takes_rank(int rank) {
  if constexpr (ScalarView<Array>) {
    return rank == 0;
  } else {
    return rank == FieldOf<Array>::rank || (MeshOutput<Array> && rank == FieldOf<Array>::rank - 1);
  }
}

/// The caller's arrays.
template <class... Arrays>
struct ArrayTarget {
  static constexpr bool keeps = true;

  std::tuple<const Arrays&...> arrays;
  /// One for each array, which is empty unless that is a `MeshArray` whose results go through scratch.
  Pack<StagedOutput<Arrays>...> staged = {};

  template <class Execution, class Shape>
  Pack<Destination<typename Arrays::value_type>...> open(const Execution& execution, Arenas& arenas,
                                                         const Shape& shape) {
    return open(execution, arenas, shape, std::index_sequence_for<Arrays...>{});
  }

  static int* overflow_flag() { return nullptr; }

  template <class Execution>
  void close(const std::string& label, const Execution& execution, Lease<Execution>& lease) const {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      const bool queued = (0 + ... + item<I>(staged).close(label, execution, std::get<I>(arrays))) > 0;
      // A call that has waited for its results must also wait for their copies.
      if (queued && lease.is_settled()) fence(execution, label);
    }(std::index_sequence_for<Arrays...>{});
  }

 private:
  template <class Execution, class Shape, std::size_t... I>
  Pack<Destination<typename Arrays::value_type>...> open([[maybe_unused]] const Execution& execution,
                                                         [[maybe_unused]] Arenas& arenas, const Shape& shape,
                                                         std::index_sequence<I...> /*all*/) {
    Pack<Destination<typename Arrays::value_type>...> results{{destination(std::get<I>(arrays), shape)}...};
    if constexpr ((MeshOutput<Arrays> || ...)) {
      check_distinct({memory_of_first_block(std::get<I>(arrays))...});
      if (((MeshOutput<Arrays> && item<I>(results).first == nullptr) || ...)) {
        using Row = Pack<typename Arrays::value_type...>;
        Row& first = *reserve_results<Row>(execution, arenas, shape);
        (item<I>(staged).open(
             execution, std::get<I>(arrays), shape,
             Destination<typename Arrays::value_type>::packed(&item<I>(first), shape, sizeof(Row)),
             item<I>(results)),
         ...);
      }
    }
    return results;
  }

  /// It has no memory if the results must go through scratch.
  template <class Array, class Shape>
    requires MeshOutput<Array>
  static auto destination(const Array& array, const Shape& shape) {
    check_mesh_output(as_field(array), shape);
    return strides_of(array, shape);
  }

  template <ScalarView View>
  static auto destination(const View& view, const host::Shape& shape) {
    if (view.data() == nullptr) fail("reduce_into", "an output View has no memory");
    return Destination<typename View::value_type>::packed(view.data(), shape);
  }

  template <FieldLike Array>
    requires(!MeshOutput<Array>)
  static auto destination(const Array& array, const host::Shape& shape) {
    return locate<typename Array::value_type>(as_field(array), shape);
  }

  template <class T, class Components>
  static Destination<T> locate(const ComponentField<Components>& field, const host::Shape& shape) {
    auto first = component(field.block, 0);
    set_domain(first, field.box());
    Destination<T> result = locate<T>(first, shape);
    result.element_stride = static_cast<std::int64_t>(
        field.block.storage().view().stride(Components::component_axis) * sizeof(typename Parts<T>::element));
    return result;
  }

  template <class T, class F>
  static Destination<T> locate(const F& field, const host::Shape& shape) {
    Destination<T> result{reinterpret_cast<std::byte*>(field.view.data()), shape.rank};
    Box<F::rank, std::int64_t> given;
    Box<F::rank, std::int64_t> needed;
    for (int axis = 0; axis < shape.rank; ++axis) {
      given.end[axis] = result.extents[axis] = field.box().extent(axis);
      needed.end[axis] = shape.extents[axis];
      result.strides[axis] =
          static_cast<std::int64_t>(field.view.stride(axis) * sizeof(typename F::value_type));
      if (!field.box().empty())
        result.first += result.strides[axis] * (field.box().begin[axis] - field.origin[axis]);
    }
    if (given != needed && !(given.empty() && needed.empty())) {
      fail("reduce_into", "the output, " + field.name() + ", is " + to_string(given) +
                              " but the grouping gives " + to_string(needed) + " results");
    }
    return result;
  }
};

template <OutputArray Array>
ArrayTarget<Array> as_target(const Array& array) {
  return {{array}};
}

template <class... Arrays>
  requires(OutputArray<std::remove_cvref_t<Arrays>> && ...)
ArrayTarget<std::remove_cvref_t<Arrays>...> as_target(const std::tuple<Arrays...>& arrays) {
  return {arrays};
}

}  // namespace blockfold::detail
