#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <type_traits>

#include <blockfold/reducer/difference.hpp>
#include <blockfold/reducer/exact.hpp>
#include <blockfold/reducer/health.hpp>
#include <blockfold/reducer/norm_lp.hpp>
#include <blockfold/reducer/product.hpp>

// The built-in reducers on `Kokkos::complex`, from those of its two parts or of its modulus.

namespace blockfold::detail {

/// Unlike `hypot` this has the same bits on every backend, and NaN wins over an infinity.
struct Hypotenuse {
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Real a, Real b) const {
    if (!is_finite(a) || !is_finite(b)) return to_result<Real>(magnitude(a) + magnitude(b));
    if constexpr (Ieee<Real>) {
      int exponent = 0;
      std::frexp(static_cast<double>(Kokkos::max(magnitude(a), magnitude(b))), &exponent);
      const double x = std::ldexp(static_cast<double>(a), -exponent);
      const double y = std::ldexp(static_cast<double>(b), -exponent);
      return static_cast<Real>(std::ldexp(Kokkos::sqrt(strict_sum(x * x, y * y)), exponent));
    } else {
      return std::hypot(a, b);
    }
  }
};

struct ModulusOf {
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Real of(const Kokkos::complex<Real>& cell) {
    return Hypotenuse{}(cell.real(), cell.imag());
  }

  template <class Real, class Weight>
  KOKKOS_FORCEINLINE_FUNCTION static Weighted<Real, Weight> of(
      const Weighted<Kokkos::complex<Real>, Weight>& cell) {
    return {of(cell.value), cell.weight};
  }
};

struct MakeComplex {
  template <class Real>
  KOKKOS_FUNCTION Kokkos::complex<Real> operator()(Real real, Real imaginary) const {
    return {real, imaginary};
  }
};

struct AddVariances {
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Real real, Real imaginary) const {
    return to_result<Real>(real + imaginary);
  }
};

/// The tag inside any wrapper.
template <class Reducer>
struct TagOf : std::type_identity<Reducer> {};

template <class Tag>
struct TagOf<Exact<Tag>> : std::type_identity<Tag> {};

template <class Accumulator, class Tag>
struct TagOf<AccumulateIn<Accumulator, Tag>> : std::type_identity<Tag> {};

template <class Tag, bool Commutative, class Begin>
struct TagOf<Predicate<Tag, Commutative, Begin>> : std::type_identity<Tag> {};

/// The recipes that take a complex number as it is.
template <class Reducer>
concept TakesComplex = OneOf<typename TagOf<Reducer>::type, Health, Difference, Quotient>;

template <class T, class Reducer, class Binder>
auto bind_complex([[maybe_unused]] const Reducer& reducer, [[maybe_unused]] const Binder& binder) {
  using Tag = typename TagOf<Reducer>::type;
  using Part = PartType<T, 0>;
  if constexpr (OneOf<Tag, Sum, Mean, NormL2, Rms, Variance>) {
    using Formula = std::conditional_t<OneOf<Tag, Sum, Mean>, MakeComplex,
                                       std::conditional_t<OneOf<Tag, Variance>, AddVariances, Hypotenuse>>;
    const auto part = binder.template to<Part>(reducer);
    return derive(Formula{}, project<PartAt<0>>(part), project<PartAt<1>>(part));
  } else if constexpr (OneOf<Tag, NormL1, NormLinf, NormLp>) {
    return project<ModulusOf>(binder.template to<Part>(reducer));
  } else if constexpr (std::is_same_v<Reducer, Prod> && !is_weighted<T>) {
    return ScaledProductOf<T>{};
  } else if constexpr (std::is_same_v<Tag, Prod> && !is_weighted<T> &&
                       requires { requires std::is_floating_point_v<typename Reducer::accumulator_type>; }) {
    using Real = typename Reducer::accumulator_type;
    return ScaledProduct<Real, Kokkos::complex<Real>, Kokkos::complex<Real>>{};
  } else {
    static_assert(sizeof(T) == 0,
                  "blockfold::reduce: this reducer has no meaning for complex numbers, so map them to real "
                  "ones or wrap it in each");
    return Counting{};
  }
}

}  // namespace blockfold::detail
