#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include <blockfold/field/map.hpp>
#include <blockfold/field/weighted.hpp>
#include <blockfold/grouping/edges.hpp>
#include <blockfold/grouping/grouping.hpp>

namespace blockfold {
namespace detail {

/// A `double` that is in the same bin as a key. A key with more digits is rounded down, because a bin
/// includes its lower edge.
struct AsKey {
  static constexpr const char* blockfold_call = "bins";

  /// The last edge, which alone may belong to the bin below it.
  double upper;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const T& cell) const {
    using Key = typename NumericTraits<T>::value_type;
    const auto key = static_cast<Key>(cell);
    constexpr int digits = std::numeric_limits<Key>::digits;
    const auto nearest = static_cast<double>(key);
    if constexpr (digits > std::numeric_limits<double>::digits) {
      bool too_high = false;
      if constexpr (std::is_integral_v<Key>) too_high = nearest >= std::ldexp(1.0, digits);
      if (!too_high && static_cast<Key>(nearest) == key) return nearest;
      const double below = too_high || static_cast<Key>(nearest) > key
                               ? std::nextafter(nearest, -infinity<double>())
                               : nearest;
      return below == upper ? infinity<double>() : below;
    } else {
      return nearest;
    }
  }
};

template <class Source>
auto key_field(const Source& source, [[maybe_unused]] const Edges& edges) {
  if constexpr (Ieee<typename FieldOf<Source>::value_type>) {
    return FieldOf<Source>(as_operand(source));
  } else {
    return map(AsKey{table_of(edges).grid.upper}, source);
  }
}

template <class... Fields>
struct Binning : GroupingBase<Crossing::as_any_call, false> {
  using All = std::index_sequence_for<Fields...>;

  Pack<Fields...> fields;
  std::array<Edges, sizeof...(Fields)> edges;

  template <class F, class Execution>
  static constexpr bool check() {
    constexpr bool alike = same_kind<F, Fields...> && same_rank<F, Fields...>;
    constexpr bool readable = (Fields::template readable_from<Execution> && ...);
    static_assert(alike, "blockfold::bins: the keys must have the field's rank or mesh");
    static_assert(readable || !alike, "blockfold::bins: the instance cannot reach the keys' memory");
    return alike && readable;
  }

  template <class F>
  static constexpr int rank = sizeof...(Fields);

  template <class F>
  Agreement propose(const F& field, bool /*crossing*/) const {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (check_same_domain("bins", field, as_field(item<I>(fields))), ...);
    }(All{});
    Agreement agreement;
    for (const Edges& each : edges) {
      check_made("bins", each);
      agreement.signature.sign(signature_of(each));
    }
    return agreement;
  }

  template <class F>
  auto plan(const F& /*field*/, const Agreement& /*agreed*/, bool /*crossing*/) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Plan<Keyed<Key<Fields, EdgeTable>...>>{
          {{{{item<I>(fields), table_of(edges[I])}}...}, (edges[I].outputs() * ...)},
          {sizeof...(I), {edges[I].outputs()...}}};
    }(All{});
  }
};

/// What `bins` returns after it has reported a misuse.
struct InvalidGrouping : GroupingBase<Crossing::as_any_call> {
  template <class F, class Execution>
  static constexpr bool check() {
    return false;
  }
};

template <class... Sources>
auto binning([[maybe_unused]] const std::array<Edges, sizeof...(Sources)>& edges,
             [[maybe_unused]] const Sources&... sources) {
  if constexpr ((NumberField<Sources> && ...)) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Binning<decltype(key_field(sources, edges[I]))...>{
          {}, {{key_field(sources, edges[I])}...}, edges};
    }(std::index_sequence_for<Sources...>{});
  } else {
    static_assert(any_invalid<Sources...>,
                  "blockfold::bins: the keys must be a block, a View or a field of numbers");
    return InvalidGrouping{};
  }
}

}  // namespace detail

/// Returns the grouping of a histogram, which gives one result for each bin. Three more results follow the
/// bins, for keys that are under the edges, over them, and NaN.
///
/// @param keys A field of numbers with the box or mesh of the field that is reduced. A cell goes to the bin
///     that holds its key.
/// @param edges The edges of the bins.
template <class Keys>
auto bins(const Keys& keys, const Edges& edges) {
  return detail::binning({edges}, keys);
}

/// Returns the grouping of a 2-D histogram. The keys `first` and their `first_edges` give the first index of
/// a result, and the keys `second` and their `second_edges` give the second.
template <class First, class Second>
auto bins(const First& first, const Edges& first_edges, const Second& second, const Edges& second_edges) {
  if (std::int64_t{first_edges.outputs()} * second_edges.outputs() >= std::numeric_limits<int>::max()) {
    detail::fail("bins", std::to_string(first_edges.bins()) + " by " + std::to_string(second_edges.bins()) +
                             " bins are more than 2^31");
  }
  return detail::binning({first_edges, second_edges}, first, second);
}

}  // namespace blockfold
