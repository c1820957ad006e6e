#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include <blockfold/detail/call/grouped.hpp>
#include <blockfold/detail/quantile/field_cells.hpp>
#include <blockfold/detail/quantile/wrappers.hpp>

namespace blockfold::detail::quantile {

/// The grouping of a call that has none.
struct Ungrouped : GroupingBase<Crossing::as_any_call> {
  template <class F, class Execution>
  static constexpr bool check() {
    return true;
  }

  template <class F>
  static constexpr int rank = 0;

  template <class F>
  static Agreement propose(const F& /*field*/, bool /*crossing*/) {
    return {};
  }

  template <class F>
  static Plan<OneGroup> plan(const F& /*field*/, const Agreement& /*agreed*/, bool /*crossing*/) {
    return {};
  }
};

/// Takes one number from a cell, with its weight only if `Weighs`.
template <bool Weighs>
struct NumberAt {
  std::size_t element;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const T& cell) const {
    if constexpr (is_weighted<T> && !Weighs) {
      return (*this)(cell.value);
    } else if constexpr (ArrayCell<UnweightedType<T>>) {
      return element_of(cell, element);
    } else {
      return cell;
    }
  }
};

template <class Cell>
constexpr bool check_cells() {
  using T = typename NumberIn<UnweightedType<Cell>>::type;
  if constexpr (!Number<T>) {
    static_assert(sizeof(Cell) == 0,
                  "blockfold::reduce: a median or quantile needs real numbers or arrays of them, so map the "
                  "field to those");
    return false;
  } else {
    constexpr bool fits = sizeof(typename NumericTraits<T>::value_type) <= sizeof(double) &&
                          !requires { requires sizeof(Cell::weight) > sizeof(double); };
    static_assert(
        fits, "blockfold::reduce: for a median or quantile, values and weights must be no wider than double");
    return fits;
  }
}

/// The quantiles among a call's reducers, on the host. Those that use the weights share one search, and so do
/// the others.
template <class Instance, bool Across, class Source, class G, class... Reducers>
class Found {
 public:
  using F = FieldOf<std::conditional_t<Across, Made<Source>, Source>>;
  using Place = Placement<F, Instance>;
  using Execution = typename Place::execution;
  using Shape = decltype(std::declval<const G&>().plan(std::declval<const F&>(), Agreement{}, false).shape);
  static constexpr int rank = G::template rank<F>;

  /// Collective. What `prepare(execution, arenas, shape)` throws reaches every rank before any pass.
  template <class Prepare>
  Found(const CallOptions<Instance, Across>& options, const Source& source, const G& grouping,
        const Prepare& prepare, const Reducers&... reducers) {
    constexpr bool may_cross = Across || (PiecewiseField<F> && G::crosses == Crossing::as_any_call);
    const Ranks ranks = may_cross ? ranks_of_call(options, source) : Ranks();
    const Transport* const transport = transport_of(ranks);
    const bool crossing = transport != nullptr;
    const auto engine = Place::choose(options.instance);
    if constexpr (ChoosesEmpty<G>) empty_ = grouping.empty;
    for (const bool weighted : {false, true})
      requests_[weighted] = {in_call(options.label), kind_of<typename NumberIn<Value>::type>, weighted, {}};
    std::size_t index = 0;
    (list(index++, reducers), ...);

    std::optional<F> field;
    std::optional<Lease<Execution>> lease;
    Agreement agreement;
    Failure failure;
    const auto attempt = [&](const auto& work) { crossing ? failure.attempt(ranks.rank(), work) : work(); };
    attempt([&] {
      for (const Request& request : requests_) check_shares(request);
      agreement = grouping.propose(field.emplace(as_field(made(source))), crossing);
      lease.emplace(execution_of(engine), options.workspace);
    });
    if (crossing) {
      sign(agreement.signature);
      agree(*transport, agreement, failure);
    }
    const auto plan = grouping.plan(*field, agreement, crossing);
    shape_ = plan.shape;
    attempt([&] { prepare(execution_of(engine), lease->arenas(), shape_); });
    if (crossing) check_agreement(*transport, failure);

    const auto find = [&]<bool Weighs>(std::bool_constant<Weighs>) {
      requests_[Weighs].groups = plan.partition.outputs();
      for (std::size_t element = 0; element < NumberIn<Value>::count; ++element) {
        answers_[Weighs].push_back(search_field(options.label, engine, lease->arenas(), transport,
                                                numbers_of<Weighs>(*field, element), plan.partition,
                                                requests_[Weighs]));
      }
    };
    if constexpr ((weighs<Reducers> || ...)) find(std::true_type{});
    if constexpr (((Wanted<Reducers> && !weighs<Reducers>) || ...)) find(std::false_type{});
  }

  const Shape& shape() const { return shape_; }

  /// `Empty::result`, unless the group has no cells and the grouping has another choice.
  Empty choice_for(std::int64_t group) const {
    return answers_[(weighs<Reducers> || ...)][0].counts[group] == 0 ? empty_ : Empty::result;
  }

  /// That of reducer `I`.
  template <std::size_t I>
  auto result(std::int64_t group) const {
    using Reducer = std::tuple_element_t<I, std::tuple<Reducers...>>;
    const std::size_t first = group * requests_[weighs<Reducer>].shares.size() + first_share_[I];
    return Wrapped<Reducer>::template result<Value>(
        [&](std::size_t element) { return &answers_[weighs<Reducer>][element].values[first]; });
  }

 private:
  using Cell = typename F::value_type;
  using Value = UnweightedType<Cell>;

  template <class Reducer>
  static constexpr bool weighs = is_weighted<Cell> && requires { requires Wrapped<Reducer>::uses_weights; };

  template <bool Weighs>
  static auto numbers_of(const F& field, [[maybe_unused]] std::size_t element) {
    if constexpr (Weighs == is_weighted<Cell> && !ArrayCell<Value>) {
      return field;
    } else {
      return map(NumberAt<Weighs>{element}, field);
    }
  }

  template <class Reducer>
  void list([[maybe_unused]] std::size_t index, [[maybe_unused]] const Reducer& reducer) {
    if constexpr (Wanted<Reducer>) {
      std::vector<Share>& shares = requests_[weighs<Reducer>].shares;
      first_share_[index] = shares.size();
      Wrapped<Reducer>::list(reducer, shares);
    }
  }

  void sign(Signature& signature) const {
    signature.sign(typeid(void(Cell*, Reducers * ...)).name());
    signature.sign(static_cast<std::uint64_t>(empty_));
    for (const Request& request : requests_) {
      for (const Share& share : request.shares) sign_value(signature, share.share);
    }
  }

  Shape shape_;
  Empty empty_ = Empty::result;
  std::array<std::size_t, sizeof...(Reducers)> first_share_{};
  // These are without weights, and then with them. There are answers for each number of a cell.
  std::array<Request, 2> requests_;
  std::array<std::vector<Answers>, 2> answers_;
};

}  // namespace blockfold::detail::quantile
