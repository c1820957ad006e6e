#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/reducer/matching.hpp>

namespace blockfold {

/// Counts the NaNs and the infinities, and locates the first of either, as a `HealthReport`.
struct Health {};

/// The result of `Health`. `Place` is a `Located`, or on a mesh a `MeshLocated`.
template <class Place>
struct HealthReport {
  /// The number of cells that are NaN.
  std::int64_t nans = 0;
  /// The number of cells that are infinite.
  std::int64_t infinities = 0;
  /// The first cell that is NaN or infinite.
  Place first{};

  /// Returns whether every cell is finite.
  KOKKOS_FUNCTION bool ok() const { return !first.found; }
};

namespace detail {

enum class Flaw : std::uint8_t { nan, infinity, either };

template <class T, Flaw Which>
struct Flawed {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const T& cell) const {
    if constexpr (is_complex<T>) {
      const Flawed<typename T::value_type, Flaw::nan> nan;
      const Flawed<typename T::value_type, Flaw::either> either;
      return decide(nan(cell.real()) || nan(cell.imag()), either(cell.real()) || either(cell.imag()));
    } else {
      return decide(is_nan(Numbers<T>::read(cell)), !is_finite(Numbers<T>::read(cell)));
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static bool decide(bool nan, bool either) {
    return Which == Flaw::nan ? nan : Which == Flaw::either ? either : either != nan;
  }
};

struct ReportHealth {
  template <class Place>
  KOKKOS_FUNCTION HealthReport<Place> operator()(std::int64_t nans, std::int64_t infinities,
                                                 Place first) const {
    if constexpr (std::is_floating_point_v<decltype(first.value)>)
      first.value = to_result<decltype(first.value)>(first.value);
    return {nans, infinities, first};
  }
};

template <>
struct Recipe<Health> : RecipeFor<Takes::number, Weights::ignored> {
  template <class T, class Binder>
  static auto bind(const Health& /*health*/, const Binder& binder) {
    return derive(ReportHealth{}, binder.template to<T>(count_if(Flawed<T, Flaw::nan>{})),
                  binder.template to<T>(count_if(Flawed<T, Flaw::infinity>{})),
                  binder.template to<T>(first_where(Flawed<T, Flaw::either>{})));
  }
};

}  // namespace detail
}  // namespace blockfold
