#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/box.hpp>
#include <blockfold/core/tuple.hpp>
#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/ranks/failure.hpp>

// A field is a domain and a value for each cell in it. Beside what `FieldOn` gives, each kind of field has:
//
//   value_type
//   space                    the execution space that it asks for, or void
//   layout                   which index is fastest in memory
//   masked                   whether `load` can reject a cell
//   readable_from<Execution> whether that space can reach its memory
//   name()                   how an error message refers to it
//   load<OnHost>(cell, out)  evaluates a cell; false if it is rejected

namespace blockfold::detail {

struct FieldTag {};

template <class T>
concept Field = std::is_base_of_v<FieldTag, T>;

/// The domain is a `Box`, or is `Piecewise`.
template <class Domain>
struct FieldOn : FieldTag {
  using domain_type = Domain;
  using index_type = typename Domain::index_type;
  static constexpr int rank = index_count<Domain>;

  /// Whether loading a cell runs none of the caller's functions. Those may write, so each may run only once.
  static constexpr bool rereadable = false;

  /// For `Layout::strided`, which way round the strides run.
  Traversal memory_order = Traversal::last_fastest;
  /// The error that making it met, if that was postponed to the call that uses it.
  const char* postponed = nullptr;

  KOKKOS_FUNCTION const Domain& box() const
    requires(!Piecewise<Domain>)
  {
    return domain_;
  }

  KOKKOS_FUNCTION const Domain& mesh() const
    requires Piecewise<Domain>
  {
    return domain_;
  }

 private:
  KOKKOS_FUNCTION friend const Domain& domain_of(const FieldOn& field) { return field.domain_; }

  /// For a domain that has been checked.
  friend void set_domain(FieldOn& field, const Domain& domain) { field.domain_ = domain; }

  Domain domain_;
};

/// Runs a check on a field that is being made, unless one has failed already.
template <Field F, class Check>
void check_field(F& field, const Check& check) {
  if (field.postponed != nullptr) return;
  try {
    check();
  } catch (const Error& error) {
    field.postponed = postpone(error);
  }
}

template <int Rank, class Index>
using FieldBase = FieldOn<Box<Rank, Index>>;

template <class F>
concept PiecewiseField = Piecewise<typename F::domain_type>;

/// A piecewise field whose cells are in memory. `memory_of(field, block)` has their `origin` and `strides`.
/// If one View holds all the blocks, `block_stride_of(field)` is how far apart they are, and otherwise 0.
template <class F>
concept StoredByBlock = requires(const F& field) { memory_of(field, 0); };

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
