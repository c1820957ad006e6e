#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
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

  /// Collective. What `prepare(execution, arenas, shape)` throws, on a rank that receives the results,
  /// reaches every rank before any pass. If the delivery has stages, the quantiles are found in those.
  template <class Prepare>
  Found(const CallOptions<Instance, Across>& options, const Delivery& delivery, const Source& source,
        const G& grouping, const Prepare& prepare, const Reducers&... reducers)
      : label_(options.label),
        instance_(options.instance),
        engine_(Place::choose(options.instance)),
        ranks_(may_cross ? ranks_of_call(options, source) : Ranks()),
        delivery_(delivery),
        grouping_(grouping),
        workspace_(stages() == nullptr ? options.workspace : nullptr) {
    if constexpr (ChoosesEmpty<G>) empty_ = grouping.empty;
    for (const bool weighted : {false, true})
      requests_[weighted] = {in_call(label_), kind_of<typename NumberIn<Value>::type>, weighted, {}};
    std::size_t index = 0;
    (list(index++, reducers), ...);

    attempt([&] {
      for (const Request& request : requests_) check_shares(request);
      agreement_ = grouping.propose(field_.emplace(as_field(made(source))), crossing());
      delivery.sign(agreement_.signature, ranks_);
      lease_.emplace(execution_of(engine_), workspace_);
    });
    if (crossing()) {
      sign(agreement_.signature);
      agree(*transport_of(ranks_), agreement_, failure_, stages());
    }
    then(stages(), [this, prepare] {
      shape_ = grouping_.plan(*field_, agreement_, crossing()).shape;
      if (receives()) attempt([&] { prepare(execution_of(engine_), lease_->arenas(), shape_); });
      if (crossing())
        merge_in_turn(*transport_of(ranks_), {.rows = 0, .met = true, .failure = failure_}, stages());
      if constexpr ((weighs<Reducers> || ...)) find<true>();
      if constexpr (((Wanted<Reducers> && !weighs<Reducers>) || ...)) find<false>();
      then(stages(), [this] { lease_.reset(); });
    });
  }

  /// The call's arguments, for the plain calls that follow the search.
  CallOptions<Instance, Across> options() const { return {label_, instance_, workspace_, &ranks_}; }
  const Delivery& delivery() const { return delivery_; }
  const F& field() const { return *field_; }
  const G& grouping() const { return grouping_; }

  bool receives() const { return delivery_.reaches(ranks_); }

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

  static constexpr bool may_cross = Across || (PiecewiseField<F> && G::crosses == Crossing::as_any_call);

  bool crossing() const { return transport_of(ranks_) != nullptr; }

  /// A process alone has nothing to wait for.
  Stages* stages() const { return crossing() ? delivery_.stages : nullptr; }

  template <class Work>
  void attempt(const Work& work) {
    crossing() ? failure_.attempt(ranks_.rank(), work) : work();
  }

  template <bool Weighs>
  void find() {
    const auto plan = grouping_.plan(*field_, agreement_, crossing());
    requests_[Weighs].groups = plan.partition.outputs();
    answers_[Weighs].resize(NumberIn<Value>::count);
    for (std::size_t element = 0; element < NumberIn<Value>::count; ++element) {
      search_field(label_, engine_, lease_->arenas(), Peers(transport_of(ranks_), stages()),
                   numbers_of<Weighs>(*field_, element), plan.partition, requests_[Weighs],
                   answers_[Weighs][element]);
    }
  }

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

  std::string label_;
  Instance instance_;
  typename Place::engine engine_;
  Ranks ranks_;
  Delivery delivery_;
  G grouping_;
  Workspace* workspace_;
  std::optional<F> field_;
  std::optional<Lease<Execution>> lease_;
  Agreement agreement_;
  Failure failure_;

  Shape shape_;
  Empty empty_ = Empty::result;
  std::array<std::size_t, sizeof...(Reducers)> first_share_{};
  // These are without weights, and then with them. There are answers for each number of a cell.
  std::array<Request, 2> requests_;
  std::array<std::vector<Answers>, 2> answers_;
};

}  // namespace blockfold::detail::quantile
