#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/box.hpp>

// A field is a box and a value for each cell in it. Beside what `FieldBase` gives, each kind of field has:
//
//   value_type
//   space                    the execution space that it asks for, or void
//   layout                   which index is fastest in memory
//   masked                   whether `load` can reject a cell
//   readable_from<Execution> whether that space can reach its memory
//   name()                   how an error message refers to it
//   load<OnHost>(cell, out)  evaluates a cell; false if it is rejected

namespace blockfold::detail {

enum class Layout : std::uint8_t { right, left, strided };

struct FieldTag {};

template <class T>
concept Field = std::is_base_of_v<FieldTag, T>;

template <int Rank, class Index>
struct FieldBase : FieldTag {
  static constexpr int rank = Rank;
  using index_type = Index;

  /// For `Layout::strided`, which way round the strides run.
  bool first_is_fastest = false;

  KOKKOS_FUNCTION const Box<Rank, Index>& box() const { return box_; }

 private:
  /// For a box that has been checked.
  friend void set_box(FieldBase& field, const Box<Rank, Index>& box) { field.box_ = box; }

  Box<Rank, Index> box_;
};

/// What a field maker returns after it has reported a misuse, so that no second error follows the first.
struct InvalidField {};

/// The space of the first field that asks for one.
template <class... Fields>
struct FirstSpace {
  using type = void;
};

template <class First, class... Rest>
struct FirstSpace<First, Rest...> {
  using type = std::conditional_t<std::is_void_v<typename First::space>, typename FirstSpace<Rest...>::type,
                                  typename First::space>;
};

template <class F>
using ExecutionSpaceOf =
    std::conditional_t<std::is_void_v<typename F::space>, Kokkos::DefaultExecutionSpace, typename F::space>;

template <class T>
concept CellValue = std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;

}  // namespace blockfold::detail
