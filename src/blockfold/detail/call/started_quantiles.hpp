#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/call/started.hpp>

// The halves of a call with quantiles. As in the blocking call, the search comes first, and then a plain call
// for each `require_finite` around a quantile, and one for any other reducers. Here those are later stages.

namespace blockfold::detail {
namespace quantile {

template <class Call, bool Rooted>
struct PlainHalf {
  template <class... Arguments>
  static auto run(const Arguments&... arguments) {
    return FirstHalf<Call>::template run<Rooted>(arguments...);
  }
};

/// The second half of a plain call on the field of a search, with a tuple of reducers and any outputs.
template <class Call, bool Rooted, class AllFound, class... Reducers, class... Outputs>
auto pending_plain([[maybe_unused]] const std::shared_ptr<AllFound>& found,
                   [[maybe_unused]] const std::tuple<Reducers...>& reducers,
                   [[maybe_unused]] const Outputs&... outputs) {
  if constexpr (sizeof...(Reducers) == 0) {
    return [] {};
  } else {
    return pending_later(found->delivery().stages, [found, own = own_outputs(reducers), outputs...] {
      return run_plain<PlainHalf<Call, Rooted>>(found->grouping(), own, found->options(), found->delivery(),
                                                outputs..., found->field());
    });
  }
}

template <class Reducer, bool Rooted, class AllFound>
auto pending_check([[maybe_unused]] const std::shared_ptr<AllFound>& found) {
  if constexpr (requires { requires Wrapped<Reducer>::checks; }) {
    return pending_plain<ReduceCall, Rooted>(found, std::tuple<typename Wrapped<Reducer>::Check>());
  } else {
    return [] {};
  }
}

/// A function that throws as `require_finite` does, wherever that is around a quantile.
template <bool Rooted, class... Reducers, class AllFound>
auto pending_checks(const std::shared_ptr<AllFound>& found) {
  // Braces, because every rank must add the stages in the same order.
  const std::tuple<decltype(pending_check<Reducers, Rooted>(found))...> checks{
      pending_check<Reducers, Rooted>(found)...};
  return [checks] { std::apply([](const auto&... check) { (static_cast<void>(check()), ...); }, checks); };
}

}  // namespace quantile

template <>
struct FirstHalf<quantile::ReduceInPasses<ReduceCall>> {
  template <bool Rooted, class Instance, bool Across, class Source, class... Reducers>
  static auto run(const CallOptions<Instance, Across>& options, const Delivery& delivery,
                  const Source& source, const Reducers&... reducers) {
    return run<Rooted>(options, delivery, source, quantile::Ungrouped{}, reducers...);
  }

  template <bool Rooted, class Instance, bool Across, class Source, Grouping G, class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const Source& source,
                  [[maybe_unused]] const G& grouping, [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (quantile::check_call<Instance, Across, Source, G, Reducers...>()) {
      const auto found = std::make_shared<quantile::Found<Instance, Across, Source, G, Reducers...>>(
          options, delivery, source, grouping, [](const auto&... /*nothing to open*/) {}, reducers...);
      const auto checks = quantile::pending_checks<Rooted, Reducers...>(found);
      const auto others = quantile::pending_plain<ReduceCall, Rooted>(
          found, std::tuple_cat(quantile::tie_if<!quantile::Wanted<Reducers>>(reducers)...));
      return finishing<Rooted, std::is_same_v<G, quantile::Ungrouped>, quantile::Wanted<Reducers>...>(
          found, checks, others);
    }
  }

 private:
  template <bool Rooted, bool Single, bool... IsQuantile, class AllFound, class Checks, class Others>
  static auto finishing(const std::shared_ptr<AllFound>& found, const Checks& checks, const Others& others) {
    return [found, checks, others] {
      checks();
      const auto rest = results_of<Rooted, (0 + ... + (IsQuantile ? 0 : 1))>(others);
      return deliver<Rooted>(found->receives(), [&] {
        return quantile::ReduceInPasses<ReduceCall>::in_order<Single, IsQuantile...>(
            *found, *rest, std::make_index_sequence<sizeof...(IsQuantile)>{});
      });
    };
  }

  /// An optional tuple, which a rank has if it receives the results.
  template <bool Rooted, int Count, class Others>
  static auto results_of([[maybe_unused]] const Others& others) {
    if constexpr (Count == 0) {
      return std::optional(std::tuple<>());
    } else if constexpr (!Rooted) {
      return results_of<true, Count>([&] { return std::make_optional(others()); });
    } else if constexpr (Count == 1) {
      const auto result = others();
      return result ? std::make_optional(std::make_tuple(*result)) : std::nullopt;
    } else {
      return others();
    }
  }
};

template <>
struct FirstHalf<quantile::ReduceIntoInPasses<ReduceCall, ReduceIntoCall>> {
  template <bool Rooted, class Instance, bool Across, class Outputs, class Source = void*, class... Reducers>
  static auto run(const CallOptions<Instance, Across>& options, const Delivery& delivery,
                  const Outputs& outputs, const Source& source = {}, const Reducers&... reducers) {
    if constexpr (!RowView<Outputs>) {
      return run<Rooted>(options, delivery, outputs, source, quantile::Ungrouped{}, reducers...);
    } else if constexpr (quantile::check_call<Instance, Across, Source, quantile::Ungrouped, Reducers...>()) {
      return start_row<Rooted>(options, delivery, outputs, source, reducers...);
    }
  }

  template <bool Rooted, class Instance, bool Across, class Outputs, class Source, Grouping G,
            class... Reducers>
  static auto run([[maybe_unused]] const CallOptions<Instance, Across>& options,
                  [[maybe_unused]] const Delivery& delivery, [[maybe_unused]] const Outputs& outputs,
                  [[maybe_unused]] const Source& source, [[maybe_unused]] const G& grouping,
                  [[maybe_unused]] const Reducers&... reducers) {
    if constexpr (Call::accepts<Instance, Across, Outputs, Source, G, Reducers...>()) {
      return start<Rooted>(options, delivery, own_outputs(as_target(outputs).arrays), source, grouping,
                           std::index_sequence_for<Reducers...>{}, reducers...);
    }
  }

 private:
  using Call = quantile::ReduceIntoInPasses<ReduceCall, ReduceIntoCall>;

  /// For one View that takes all the results.
  template <bool Rooted, class Instance, bool Across, class View, class Source, class... Reducers>
  static auto start_row(const CallOptions<Instance, Across>& options, const Delivery& delivery,
                        const View& view, const Source& source, const Reducers&... reducers) {
    using Reduce = quantile::ReduceInPasses<ReduceCall>;
    using Output = ReturnedRow<Reduce, Instance, Across, View, Source, Reducers...>;
    if constexpr (Output::suits()) {
      const Output output(options.instance, view);
      const Ranks ranks = ranks_of_call(options, source);
      const auto checked = [&] {
        if (delivery.reaches(ranks)) output.row.check();
        return made(source);
      };
      const CallOptions<Instance, true> across{options.label, options.instance, options.workspace, &ranks};
      return [output, finish = FirstHalf<Reduce>::run<Rooted>(across, delivery, checked, reducers...)] {
        if (const std::optional<typename Output::Result> result = finish()) output.put(*result);
      };
    }
  }

  template <bool Rooted, class Instance, bool Across, class Arrays, class Source, class G, std::size_t... I,
            class... Reducers>
  static auto start(const CallOptions<Instance, Across>& options, const Delivery& delivery,
                    const Arrays& arrays, const Source& source, const G& grouping,
                    std::index_sequence<I...> /*all*/, const Reducers&... reducers) {
    using quantile::tie_if;
    using quantile::Wanted;
    const auto own = own_outputs(std::tuple_cat(tie_if<Wanted<Reducers>>(std::get<I>(arrays))...));
    const auto open = [own](const auto& execution, Arenas& arenas, const auto& shape) {
      as_target(own).open(execution, arenas, shape);
    };
    const auto found = std::make_shared<quantile::Found<Instance, Across, Source, G, Reducers...>>(
        options, delivery, source, grouping, open, reducers...);
    const auto checks = quantile::pending_checks<Rooted, Reducers...>(found);
    const auto others = quantile::pending_plain<ReduceIntoCall, Rooted>(
        found, std::tuple_cat(tie_if<!Wanted<Reducers>>(reducers)...),
        own_outputs(std::tuple_cat(tie_if<!Wanted<Reducers>>(std::get<I>(arrays))...)));
    return [found, checks, others, arrays] {
      checks();
      others();
      if (found->receives()) (Call::put<I, Reducers>(found->options(), *found, std::get<I>(arrays)), ...);
    };
  }
};

}  // namespace blockfold::detail
