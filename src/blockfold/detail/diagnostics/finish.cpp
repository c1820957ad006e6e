#include <blockfold/detail/diagnostics/finish.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

#include <blockfold/detail/diagnostics/terms.hpp>
#include <blockfold/detail/reducer/digest_words.hpp>
#include <blockfold/detail/reducer/exact/formulas.hpp>

// From tallies to results, by the formulas of the exact reducers.

namespace blockfold::detail::diagnostics {
namespace {

using Formula = Reduction::Formula;

/// Adds `sign` times the product of two totals.
template <int Left, int Right>
void add_product(LongAccumulator<4>& sum, int sign, LongAccumulator<Left> a, LongAccumulator<Right> b) {
  a.carry();
  b.carry();
  for (int left = 0; left < a.size; ++left) {
    for (int right = 0; a.digits[left] != 0 && right < b.size; ++right) {
      if (b.digits[right] != 0)
        sum.add(sign * a.digits[left] * b.digits[right], a.lowest + b.lowest + 32 * (left + right));
    }
  }
}

/// Σw Σwxy − Σwx Σwy, with the subtraction in integers.
Unbounded scaled_covariance(const LongAccumulator<2>& x, const LongAccumulator<2>& y,
                            const LongAccumulator<3>& products, const LongAccumulator<1>& weights) {
  LongAccumulator<4> spread{};
  add_product(spread, 1, weights, products);
  add_product(spread, -1, x, y);
  return spread.value();
}

Unbounded scaled_covariance(const LongAccumulator<1>& x, const LongAccumulator<1>& y,
                            const LongAccumulator<2>& products, std::int64_t count) {
  return detail::comoment(x, y, products, count);
}

/// The leaves of one reduction, for one output.
class Output {
 public:
  Output(const Plan& plan, const Reduction& reduction, const std::vector<Tally>& tallies, std::size_t number)
      : plan_(&plan), reduction_(&reduction), tallies_(&tallies), number_(number) {}

  double value() const {
    switch (reduction_->formula) {
      case Formula::count:
        return static_cast<double>(word(0));
      case Formula::extreme:
        return value_of(word(0), leaf(0).seeks_greatest());
      case Formula::largest_magnitude:
        return apply(Op::maximum, value_of(word(0), true), 0, 0);
      case Formula::sum:
      case Formula::mean:
      case Formula::root:
        break;
      default:
        return leaf(0).is_total() ? spread<2>(total<1>(0)) : spread<1>(word(0));
    }
    if (reduction_->leaves.size() == 1) return ratio(std::int64_t{1});
    return leaf(1).is_total() ? ratio(total<1>(1)) : ratio(word(1));
  }

 private:
  const Leaf& leaf(std::size_t index) const { return plan_->leaves[reduction_->leaves[index]]; }
  const Tally& tally(std::size_t index) const { return (*tallies_)[reduction_->leaves[index]]; }
  Word word(std::size_t index) const { return tally(index).words[number_ * plan_->words_of(leaf(index))]; }

  template <int Degree>
  LongAccumulator<Degree> total(std::size_t index) const {
    LongAccumulator<Degree> sum;
    tally(index).totals.get(number_, &sum);
    return sum;
  }

  template <class Amount>
  double ratio(const Amount& amount) const {
    double result = 0;
    with_total(leaf(0), [&](auto sum) {
      tally(0).totals.get(number_, &sum);
      result = reduction_->formula == Formula::sum    ? ExactSum<double>()(sum)
               : reduction_->formula == Formula::mean ? ExactMean<double>()(sum, amount)
                                                      : ExactRoot<double>()(sum, amount);
    });
    return result;
  }

  /// `Degree` is that of the totals of x and y.
  template <int Degree, class Amount>
  double spread(const Amount& amount) const {
    const auto x = total<Degree>(1);
    const auto y = total<Degree>(2);
    const auto products = total<Degree + 1>(3);
    const Unbounded divisor = amount_of(amount);
    if (divisor.mantissa == 0 || products.special != 0) return quiet_nan<double>();
    const Unbounded xy = scaled_covariance(x, y, products, amount);
    if (reduction_->formula == Formula::correlation) {
      return correlation(xy, scaled_covariance(x, x, total<Degree + 1>(4), amount),
                         scaled_covariance(y, y, total<Degree + 1>(5), amount));
    }
    const Unbounded covariance = xy.divided_by(divisor).divided_by(divisor);
    if (reduction_->formula == Formula::covariance) return covariance.rounded<double>();
    return covariance.negative && covariance.mantissa != 0 ? quiet_nan<double>()
                                                           : covariance.root().rounded<double>();
  }

  /// As `ExactCorrelation` makes it. Only negative weights make a variance negative.
  static double correlation(const Unbounded& xy, const Unbounded& xx, const Unbounded& yy) {
    if (xx.mantissa == 0 || yy.mantissa == 0 || xx.negative || yy.negative) return quiet_nan<double>();
    if (xy.mantissa == 0) return 0;
    Unbounded result = xy.divided_by(xx).divided_by(yy.divided_by(xy)).root();
    result.negative = xy.negative;
    return result.rounded<double>();
  }

  const Plan* plan_;
  const Reduction* reduction_;
  const std::vector<Tally>* tallies_;
  std::size_t number_;
};

}  // namespace

std::vector<double> values_of(const Plan& plan, const Reduction& reduction,
                              const std::vector<Tally>& tallies) {
  if (reduction.formula == Formula::fingerprint) return {};
  std::vector<double> values(plan.outputs_of(plan.leaves[reduction.leaves[0]]));
  for (std::size_t output = 0; output < values.size(); ++output)
    values[output] = Output(plan, reduction, tallies, output).value();
  return values;
}

std::vector<DiagnosticPlace> places_of(const Plan& plan, const Tally& tally) {
  std::vector<DiagnosticPlace> places;
  for (auto state = tally.words.begin(); state != tally.words.end();) {
    const bool found = state[0] != no_score;
    DiagnosticPlace& place = places.emplace_back();
    if (found)
      place = {true,
               static_cast<int>(state[place_owner]),
               state[place_block],
               static_cast<int>(state[place_level]),
               {},
               {}};
    state += place_axes;
    for (int axis = 0; axis < plan.rank(); ++axis, state += 3) {
      place.index.push_back(found ? state[0] >> 1 : 0);
      place.position.push_back(found ? Kokkos::bit_cast<double>(state[2]) : 0);
    }
  }
  return places;
}

std::vector<std::string> fingerprints_of(const Plan& plan, const Tally& tally) {
  const std::size_t width = 2 + plan.rank();
  std::vector<std::string> fingerprints;
  for (std::size_t at = 0; at < tally.words.size(); at += width)
    fingerprints.push_back(describe_words({reinterpret_cast<const std::uint64_t*>(&tally.words[at]), width}));
  return fingerprints;
}

}  // namespace blockfold::detail::diagnostics
