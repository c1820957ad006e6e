#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/result_row.hpp>
#include <blockfold/detail/quantile/found.hpp>

// `reduce` and `reduce_into` if there are quantiles. Any other reducers go to the plain call, `Reduce` or
// `ReduceInto`, which makes a pass of its own.

namespace blockfold::detail {
template <class Call>
struct FirstHalf;
}

namespace blockfold::detail::quantile {

template <class... Arguments>
concept AnyWanted = (Wanted<std::remove_cvref_t<Arguments>> || ...);

template <class Instance, bool Across, class Source, class G, class... Reducers>
constexpr bool check_call() {
  using Given = std::conditional_t<Across, Made<Source>, Source>;
  if constexpr (check_reduction<Instance, Given, Reducers...>()) {
    if constexpr (check_grouped<Instance, Across, Given, G, Count>())
      return check_cells<typename FieldOf<Given>::value_type>();
  }
  return false;
}

/// A tuple of a reference to the item, or else an empty one.
template <bool Included, class T>
auto tie_if([[maybe_unused]] const T& item) {
  if constexpr (Included) {
    return std::tie(item);
  } else {
    return std::tuple<>();
  }
}

/// Calls `Call::run` with the leading arguments, any grouping, and a tuple of reducers.
template <class Call, class G, class Reducers, class... Leading>
auto run_plain(const G& grouping, const Reducers& reducers, const Leading&... leading) {
  return std::apply([&](const auto&... rest) { return Call::run(leading..., rest...); },
                    std::tuple_cat(tie_if<!std::is_same_v<G, Ungrouped>>(grouping), reducers));
}

/// Throws as `require_finite` does, if that is around a quantile.
template <class Reduce, class Reducer, class Options, class Source, class G>
void check_if_required([[maybe_unused]] const Options& options, [[maybe_unused]] const Source& source,
                       [[maybe_unused]] const G& grouping) {
  if constexpr (requires { requires Wrapped<Reducer>::checks; })
    run_plain<Reduce>(grouping, std::tuple<typename Wrapped<Reducer>::Check>(), options, source);
}

template <class Reduce>
struct ReduceInPasses {
  static constexpr const char* name = Reduce::name;

  template <class Instance, bool Across, class Source, class... Reducers>
  static auto run(const CallOptions<Instance, Across>& options, const Source& source,
                  const Reducers&... reducers) {
    return run(options, source, Ungrouped{}, reducers...);
  }

  template <class Instance, bool Across, class Source, Grouping G, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Source& source, [[maybe_unused]] const G& grouping,
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (check_call<Instance, Across, Source, G, Reducers...>()) {
      Found<Instance, Across, Source, G, Reducers...> found(
          options, {}, source, grouping, [](const auto&... /*nothing to open*/) {}, reducers...);
      (check_if_required<Reduce, Reducers>(options, source, grouping), ...);
      const auto others = results_of_others(options, source, grouping,
                                            std::tuple_cat(tie_if<!Wanted<Reducers>>(reducers)...));
      return in_order<std::is_same_v<G, Ungrouped>, Wanted<Reducers>...>(
          found, others, std::index_sequence_for<Reducers...>{});
    } else {
      return 0;
    }
  }

 private:
  friend FirstHalf<ReduceInPasses>;

  /// Always a tuple.
  template <class Options, class Source, class G, class... Others>
  static auto results_of_others([[maybe_unused]] const Options& options,
                                [[maybe_unused]] const Source& source, [[maybe_unused]] const G& grouping,
                                const std::tuple<Others...>& others) {
    if constexpr (sizeof...(Others) == 0) {
      return others;
    } else if constexpr (sizeof...(Others) == 1) {
      return std::make_tuple(run_plain<Reduce>(grouping, others, options, source));
    } else {
      return run_plain<Reduce>(grouping, others, options, source);
    }
  }

  template <bool Single, bool... IsQuantile, class AllFound, class Others, std::size_t... I>
  static auto in_order(const AllFound& found, const Others& others, std::index_sequence<I...> /*all*/) {
    if constexpr (sizeof...(I) == 1) {
      return result<Single, 0, IsQuantile...>(found, others);
    } else {
      return std::make_tuple(result<Single, I, IsQuantile...>(found, others)...);
    }
  }

  template <bool Single, std::size_t I, bool... IsQuantile, class AllFound, class Others>
  static auto result([[maybe_unused]] const AllFound& found, [[maybe_unused]] const Others& others) {
    constexpr std::array<bool, sizeof...(IsQuantile)> quantiles{IsQuantile...};
    if constexpr (!quantiles[I]) {
      return std::get<std::count(quantiles.begin(), quantiles.begin() + I, false)>(others);
    } else if constexpr (Single) {
      return found.template result<I>(0);
    } else {
      using Result = decltype(found.template result<I>(0));
      std::array<std::int64_t, AllFound::rank> extents{};
      for (int axis = 0; axis < AllFound::rank; ++axis) extents[axis] = found.shape().extents[axis];
      Table<Result, AllFound::rank> table(extents);
      for (std::int64_t group = 0; group < table.size(); ++group)
        table.data()[group] =
            found.choice_for(group) == Empty::result ? found.template result<I>(group) : Result{};
      return table;
    }
  }
};

/// Copies results from the host to an output.
template <class T>
struct PutResults {
  struct Entry {
    T value;
    bool wanted;
  };

  Destination<T> destination;
  const Entry* entries;

  KOKKOS_FUNCTION void operator()(std::int64_t output) const {
    if (entries[output].wanted) destination.put(output, entries[output].value);
  }
};

/// Stands for a quantile where the plain call checks an output.
template <class Result>
struct Gives : Counting {
  template <class Domain>
  static Result finish(std::int64_t count, const Domain& domain);
};

template <class Reduce, class ReduceInto>
struct ReduceIntoInPasses {
  static constexpr const char* name = ReduceInto::name;

  template <class Instance, bool Across, class Outputs, class Source = void*, class... Reducers>
  static void run(const CallOptions<Instance, Across>& options, const Outputs& outputs,
                  const Source& source = {}, const Reducers&... reducers) {
    if constexpr (!RowView<Outputs>) {
      run(options, outputs, source, Ungrouped{}, reducers...);
    } else if constexpr (check_call<Instance, Across, Source, Ungrouped, Reducers...>()) {
      using Output = ReturnedRow<ReduceInPasses<Reduce>, Instance, Across, Outputs, Source, Reducers...>;
      if constexpr (Output::suits()) {
        const Output output(options.instance, outputs);
        ranks_of_call(options, source).together([&] { output.row.check(); });
        output.put(ReduceInPasses<Reduce>::run(options, source, reducers...));
      }
    }
  }

  template <class Instance, bool Across, class Outputs, class Source, Grouping G, class... Reducers>
  static void run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Outputs& outputs, [[maybe_unused]] const Source& source,
                  [[maybe_unused]] const G& grouping, [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (accepts<Instance, Across, Outputs, Source, G, Reducers...>()) {
      write(options, as_target(outputs).arrays, source, grouping, std::index_sequence_for<Reducers...>{},
            reducers...);
    }
  }

 private:
  friend FirstHalf<ReduceIntoInPasses>;

  template <class Outputs>
  using ArraysOf = decltype(as_target(std::declval<const Outputs&>()).arrays);

  /// Reports the first rule that the call breaks.
  template <class Instance, bool Across, class Outputs, class Source, class G, class... Reducers>
  static constexpr bool accepts() {
    if constexpr (!requires(const Outputs& outputs) { as_target(outputs); }) {
      static_assert(
          sizeof(Outputs) == 0,
          "blockfold::reduce_into: the output must be a writable View or a block, or a std::tuple of them");
    } else if constexpr (std::tuple_size_v<ArraysOf<Outputs>> != sizeof...(Reducers)) {
      static_assert(sizeof(Outputs) == 0, "blockfold::reduce_into: there must be one View for each reducer");
    } else if constexpr (check_call<Instance, Across, Source, G, Reducers...>()) {
      return check_outputs<Found<Instance, Across, Source, G, Reducers...>, Reducers...>(
          std::type_identity<ArraysOf<Outputs>>{}, std::index_sequence_for<Reducers...>{});
    }
    return false;
  }

  template <class AllFound, class... Reducers, class... Arrays, std::size_t... I>
  static constexpr bool check_outputs(std::type_identity<std::tuple<const Arrays&...>> /*outputs*/,
                                      std::index_sequence<I...> /*all*/) {
    return (check_output<AllFound, I, Reducers, Arrays>() && ...);
  }

  template <class AllFound, std::size_t I, class Reducer, class Array>
  static constexpr bool check_output() {
    if constexpr (Wanted<Reducer>) {
      using Result = decltype(std::declval<const AllFound&>().template result<I>(0));
      return ReduceInto::template check_outputs<typename AllFound::Execution, NoDomain, Fused<Gives<Result>>,
                                                AllFound::rank>(std::type_identity<ArrayTarget<Array>>{});
    } else {
      return true;
    }
  }

  /// The quantiles are written last, so nothing is written if any part of the call throws.
  template <class Instance, bool Across, class... Arrays, class Source, class G, std::size_t... I,
            class... Reducers>
  static void write(const CallOptions<Instance, Across>& options, const std::tuple<const Arrays&...>& arrays,
                    const Source& source, const G& grouping, std::index_sequence<I...> /*all*/,
                    const Reducers&... reducers) {
    using AllFound = Found<Instance, Across, Source, G, Reducers...>;
    const auto own = std::tuple_cat(tie_if<Wanted<Reducers>>(std::get<I>(arrays))...);
    const auto open = [&](const auto& execution, Arenas& arenas, const auto& shape) {
      as_target(own).open(execution, arenas, shape);
    };
    AllFound found(options, {}, source, grouping, open, reducers...);
    (check_if_required<Reduce, Reducers>(options, source, grouping), ...);
    if constexpr (!(Wanted<Reducers> && ...)) {
      run_plain<ReduceInto>(grouping, std::tuple_cat(tie_if<!Wanted<Reducers>>(reducers)...), options,
                            std::tuple_cat(tie_if<!Wanted<Reducers>>(std::get<I>(arrays))...), source);
    }
    (put<I, Reducers>(options, found, std::get<I>(arrays)), ...);
  }

  template <std::size_t I, class Reducer, class Options, class AllFound, class Array>
  static void put([[maybe_unused]] const Options& options, [[maybe_unused]] const AllFound& found,
                  [[maybe_unused]] const Array& array) {
    if constexpr (Wanted<Reducer>) {
      using T = typename Array::value_type;
      const auto engine = AllFound::Place::choose(options.instance);
      const auto& execution = execution_of(engine);
      Lease<typename AllFound::Execution> lease(execution, options.workspace);
      auto target = as_target(array);
      const auto destinations = target.open(execution, lease.arenas(), found.shape());
      std::int64_t outputs = 1;
      for (int axis = 0; axis < AllFound::rank; ++axis) outputs *= found.shape().extents[axis];
      auto* const entries =
          lease.arenas().shared.template reserve<typename PutResults<T>::Entry>(execution, outputs);
      for (std::int64_t group = 0; group < outputs; ++group) {
        const Empty choice = found.choice_for(group);
        entries[group] = {choice == Empty::result ? Convert<T>{}(found.template result<I>(group)) : T{},
                          choice != Empty::keep};
      }
      parallel_range(options.label, execution, outputs, PutResults<T>{item<0>(destinations), entries});
      fence(execution, options.label);
      lease.settle();
      target.close(options.label, execution, lease);
    }
  }
};

}  // namespace blockfold::detail::quantile
