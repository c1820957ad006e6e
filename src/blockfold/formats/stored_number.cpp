#include <blockfold/formats/stored_number.hpp>

#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace blockfold::formats {

std::optional<StoredNumber> StoredNumber::parse(const std::string& text) {
  char* end = nullptr;
  const long double rounded = std::strtold(text.c_str(), &end);
  if (text.empty() || *end != 0) return std::nullopt;
  errno = 0;
  const StoredNumber whole = rounded < 0 ? StoredNumber(std::strtoll(text.c_str(), &end, 10))
                                         : StoredNumber(std::strtoull(text.c_str(), &end, 10));
  return errno == 0 && *end == 0 ? whole : rounded;
}

std::optional<Wide> StoredNumber::integer() const {
  if (base_ != std::floor(base_) || std::fabs(base_) > 0x1p64L) return std::nullopt;
  return static_cast<Wide>(base_) + rest_;
}

StoredNumber StoredNumber::operator+(long double shift) const {
  const long double sum = base_ + shift;
  if (!std::isfinite(sum)) return sum;
  // Knuth's two-sum recovers what the addition lost.
  const long double added = sum - base_;
  const long double lost = ((base_ - (sum - added)) + (shift - added)) + rest_;
  StoredNumber result = sum + lost;
  if (std::fabs(result.base_) <= 0x1p64L)
    result.rest_ = static_cast<int>(std::nearbyint(lost - (result.base_ - sum)));
  return result;
}

}  // namespace blockfold::formats
