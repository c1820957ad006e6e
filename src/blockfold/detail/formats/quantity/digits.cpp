#include <blockfold/detail/formats/quantity/digits.hpp>

#include <bit>
#include <cmath>

namespace blockfold::formats::detail {
namespace {

constexpr std::uint64_t half = std::uint64_t{1} << 63U;
constexpr std::uint64_t quarter = half / 2;
/// The bits of the least normal double.
constexpr std::uint64_t normal = std::uint64_t{1} << 52U;

template <class Value>
std::string derive(Request& request, const std::string& name, const Value& value) {
  return request.derive(name, [value](const Computation& cells) {
    for (std::int64_t index = 0; index < cells.batch.size; ++index)
      cells.room[index] = value(*cells.column, index);
    return cells.room;
  });
}

/// There are fewer doubles than integers of 64 bits, so each half of those has a key of its own.
double key_of(std::uint64_t in_half) {
  return in_half >= quarter ? std::bit_cast<double>(in_half - quarter + normal)
                            : -std::bit_cast<double>(quarter - 1 - in_half + normal);
}

std::uint64_t from_key(double key) {
  const std::uint64_t steps = std::bit_cast<std::uint64_t>(std::fabs(key)) - normal;
  return key > 0 ? quarter + steps : quarter - 1 - steps;
}

}  // namespace

std::string remainders(Request& request) {
  return derive(request, "remainder",
                [](const Column& column, std::int64_t index) { return column.remainder(index); });
}

IntegerSums::IntegerSums(Request& request, std::int64_t count)
    : request_(&request),
      bits_(std::max(53 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))), 1)) {
  for (int shift = 0; shift < 64; shift += bits_) {
    const auto limb_of = [shift, ones = (Wide{1} << bits_) - 1](const Column& column, std::int64_t index) {
      const Wide cell = column.integer(index);
      const auto size =
          static_cast<double>(static_cast<std::int64_t>((cell < 0 ? -cell : cell) >> shift & ones));
      return cell < 0 ? -size : size;
    };
    const std::string limb = derive(request, "limb " + std::to_string(shift), limb_of);
    for (const std::string reduction : {"sum", "l1"})
      request.add(reduction + std::to_string(shift), reduction, limb);
  }
}

Wide IntegerSums::total(const std::string& reduction) const {
  Wide all = 0;
  for (int shift = 0; shift < 64; shift += bits_)
    all += static_cast<Wide>((*request_)[reduction + std::to_string(shift)].value()) * (Wide{1} << shift);
  return all;
}

IntegerExtreme::IntegerExtreme(Request& request, std::string reduction, bool is_signed)
    : request_(&request), reduction_(std::move(reduction)), lowest_(is_signed ? -Wide{half} : 0) {
  const auto rank_of = [lowest = lowest_](const Column& column, std::int64_t index) {
    return static_cast<std::uint64_t>(column.integer(index) - lowest);
  };
  const std::string is_upper = derive(request, "half", [=](const Column& column, std::int64_t index) {
    return rank_of(column, index) >= half ? 1 : 0;
  });
  const std::string key = derive(request, "key", [=](const Column& column, std::int64_t index) {
    return key_of(rank_of(column, index) % half);
  });
  request.add("lower " + reduction_, reduction_, key, {.where = "not " + is_upper});
  request.add("upper " + reduction_, reduction_, key, {.where = is_upper});
}

std::pair<const Diagnostic*, Wide> IntegerExtreme::at(std::int64_t entry) const {
  const Diagnostic& lower = (*request_)["lower " + reduction_];
  const Diagnostic& upper = (*request_)["upper " + reduction_];
  const bool is_upper =
      reduction_.ends_with("max") ? std::isfinite(upper.values[entry]) : !std::isfinite(lower.values[entry]);
  const Diagnostic& found = is_upper ? upper : lower;
  return {&found, lowest_ + (is_upper ? half : 0) + from_key(found.values[entry])};
}

}  // namespace blockfold::formats::detail
