#include <blockfold/detail/formats/quantity/condition.hpp>

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <functional>

namespace blockfold::formats::detail {
namespace {

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

template <class Compare>
std::function<const double*(const Computation&)> test(double real, const StoredNumber& wide) {
  return [=](const Computation& cells) {
    const double* const values = cells.column->values.data();
    double* const met = cells.room;
    const std::int64_t count = cells.batch.size;
    if (cells.column->has_only_doubles()) {
      for (std::int64_t index = 0; index < count; ++index)
        met[index] = Compare()(values[index], real) ? 1 : 0;
    } else {
      for (std::int64_t index = 0; index < count; ++index)
        met[index] = Compare()(cells.column->exact(index), wide) ? 1 : 0;
    }
    return met;
  };
}

}  // namespace

std::optional<Condition> Condition::parse(const std::string& text) {
  const std::size_t end = text.find_last_of("<>=") + 1;
  if (end < 2) return std::nullopt;
  const std::size_t begin =
      text[end - 1] == '=' && text.find_first_of("<>=!", end - 2) == end - 2 ? end - 2 : end - 1;
  const std::string number = trimmed(text.substr(end));
  const std::optional<StoredNumber> wide = StoredNumber::parse(number);
  if (!wide || std::isnan(wide->real())) return std::nullopt;
  // It is read again, since rounding twice could give another double.
  const double real = std::strtod(number.c_str(), nullptr);
  return Condition{trimmed(text.substr(0, begin)), text.substr(begin, end - begin), real, *wide};
}

Variable Condition::as_variable(const std::string& name, const Field& of) const {
  const auto make = comparison == "<"    ? test<std::less<>>
                    : comparison == "<=" ? test<std::less_equal<>>
                    : comparison == ">"  ? test<std::greater<>>
                    : comparison == ">=" ? test<std::greater_equal<>>
                    : comparison == "!=" ? test<std::not_equal_to<>>
                                         : test<std::equal_to<>>;
  return {name, &of, make(of.packing.as_held(real, of.precision), wide)};
}

}  // namespace blockfold::formats::detail
