#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/call/partial.hpp>
#include <blockfold/detail/reducer/fused.hpp>
#include <blockfold/detail/support/convert.hpp>
#include <blockfold/detail/support/launch.hpp>

// The results of an ungrouped call, one after another in a View of rank 1. An array or a tuple takes an entry
// for each of its values.

namespace blockfold::detail {

template <class T>
concept RowView = Kokkos::is_view<T>::value && T::rank() == 1 && !std::is_const_v<typename T::value_type>;

template <class T, class... Results>
constexpr std::size_t entries_for();

template <class T, class Result, std::size_t... I>
constexpr std::size_t entries_for_parts(std::index_sequence<I...> /*parts*/) {
  return entries_for<T, PartType<Result, I>...>();
}

template <class T, class Result>
constexpr std::size_t entries_for_one() {
  if constexpr (converts_to<Result, T>()) {
    return 1;
  } else if constexpr (ArrayCell<Result>) {
    return Parts<Result>::count * entries_for_one<T, typename Parts<Result>::element>();
  } else if constexpr (HasParts<Result> && !is_complex<Result>) {
    return entries_for_parts<T, Result>(std::make_index_sequence<Parts<Result>::count>{});
  } else {
    return 0;
  }
}

/// How many entries of type `T` the results take, or 0 if one of them does not convert.
template <class T, class... Results>
constexpr std::size_t entries_for() {
  return ((entries_for_one<T, Results>() > 0) && ...) ? (entries_for_one<T, Results>() + ...) : 0;
}

/// Writes results to the entries of an array of `T`, from the first on.
template <class T, class Entries>
struct RowWriter {
  Entries& entries;
  std::size_t next = 0;

  template <class Result>
  KOKKOS_FUNCTION void put(const Result& result) {
    if constexpr (converts_to<Result, T>()) {
      entries[next++] = Convert<T>{}(result);
    } else if constexpr (ArrayCell<Result>) {
      for (std::size_t index = 0; index < Parts<Result>::count; ++index) put(element_of(result, index));
    } else {
      put_parts(result, std::make_index_sequence<Parts<Result>::count>{});
    }
  }

  template <class Result, std::size_t... I>
  KOKKOS_FUNCTION void put_parts(const Result& result, std::index_sequence<I...> /*parts*/) {
    (put(part_of<I>(result)), ...);
  }
};

template <class View, std::size_t Count>
struct CopyToRow {
  View view;
  Kokkos::Array<typename View::value_type, Count> values;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { view(index) = values[index]; }
};

/// Finishes each reducer's state into the next entries of one View.
template <class View, class... Results>
struct StoreRow {
  using T = typename View::value_type;
  static constexpr std::size_t count = entries_for<T, Results...>();

  View view;

  /// Reports the first rule that the View breaks.
  template <class Execution>
  static constexpr bool suits() {
    if constexpr (count == 0) {
      static_assert(sizeof(View) == 0,
                    "blockfold::reduce_into: to share one View, every result must convert to its value type; "
                    "give a located cell or a fingerprint a View of its own, as in std::tie(a, b)");
    } else if constexpr (View::rank_dynamic() == 0 && View::static_extent(0) != count) {
      static_assert(sizeof(View) == 0,
                    "blockfold::reduce_into: a View of rank 1 needs exactly one entry for each result, or "
                    "for each value of a result that is an array");
    } else if constexpr (!can_access<Execution, typename View::memory_space>) {
      static_assert(sizeof(View) == 0,
                    "blockfold::reduce_into: the instance cannot reach the output's memory");
    } else {
      return true;
    }
    return false;
  }

  void check() const {
    if (view.extent(0) != count) {
      fail("reduce_into", "the output, " + quote(view.label(), "an unlabelled View") + ", has length " +
                              std::to_string(view.extent(0)) + ", but the results need " +
                              std::to_string(count) +
                              "; resize it, or put a grouping after the field if you meant a table");
    }
    if (view.data() == nullptr) fail("reduce_into", "the output View has no memory");
  }

  template <std::size_t... I, class... Reducers, class State, class Domain>
  KOKKOS_FUNCTION void operator()(const FusedReducers<std::index_sequence<I...>, Reducers...>& fused,
                                  const State& state, const Domain& domain) const {
    RowWriter<T, const View> writer{view};
    (writer.put(item<I>(fused.parts).finish(item<I>(state), domain)), ...);
  }

  /// For results that are on the host. It is a kernel, because no copy can fill a strided View on a device.
  template <class Execution>
  void copy(const Execution& execution, const Results&... results) const {
    static const std::string label = "blockfold::reduce_into";
    CopyToRow<View, count> kernel{view, {}};
    RowWriter<T, Kokkos::Array<T, count>> writer{kernel.values};
    (writer.put(results), ...);
    parallel_range(label, execution, static_cast<std::int64_t>(count), kernel);
    fence(execution, label);
  }
};

/// What `reduce` returned for `Count` reducers, as a tuple.
template <std::size_t Count, class Result>
auto as_results(const Result& result) {
  if constexpr (Count == 1) {
    return std::make_tuple(result);
  } else {
    return result;
  }
}

template <class View, class... Results>
StoreRow<View, Results...> row_of(const std::tuple<Results...>& results);

/// The row of a call whose results reach the host in any case, because `Reduce` returns them.
template <class Reduce, class Instance, bool Across, class View, class Source, class... Reducers>
struct ReturnedRow {
  using Place = Placement<FieldOf<Made<Source>>, Instance>;
  using Result = decltype(Reduce::run(std::declval<const CallOptions<Instance, Across>&>(),
                                      std::declval<const Source&>(), std::declval<const Reducers&>()...));
  using Row = decltype(row_of<View>(as_results<sizeof...(Reducers)>(std::declval<Result>())));

  Row row;
  typename Place::engine engine;

  ReturnedRow(const Instance& instance, const View& view) : row{view}, engine(Place::choose(instance)) {}

  static constexpr bool suits() { return Row::template suits<typename Place::execution>(); }

  void put(const Result& result) const {
    std::apply([this](const auto&... results) { row.copy(execution_of(engine), results...); },
               as_results<sizeof...(Reducers)>(result));
  }
};

}  // namespace blockfold::detail
