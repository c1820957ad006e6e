#include <blockfold/detail/formats/raw/numbers.hpp>

#include <cstring>
#include <limits>

namespace blockfold::formats::detail {
namespace {

std::uint8_t reverse_bytes(std::uint8_t word) { return word; }
std::uint16_t reverse_bytes(std::uint16_t word) { return __builtin_bswap16(word); }
std::uint32_t reverse_bytes(std::uint32_t word) { return __builtin_bswap32(word); }
std::uint64_t reverse_bytes(std::uint64_t word) { return __builtin_bswap64(word); }

template <class Word>
void gather_words(const std::byte* from, std::int64_t stride, std::int64_t count, bool swaps, std::byte* to) {
  const auto copy = [&](const auto& convert) {
    for (std::int64_t index = 0; index < count; ++index) {
      Word word = 0;
      std::memcpy(&word, from + index * stride * sizeof word, sizeof word);
      word = convert(word);
      std::memcpy(to + index * sizeof word, &word, sizeof word);
    }
  };
  if (swaps) return copy([](Word word) { return reverse_bytes(word); });
  if (stride != 1) return copy([](Word word) { return word; });
  if (from != to) std::memcpy(to, from, count * sizeof(Word));
}

template <class T>
constexpr Precision precision_of_real{std::numeric_limits<T>::digits,
                                      std::numeric_limits<T>::min_exponent - 1};

}  // namespace

Precision Encoding::precision() const {
  if (type.kind != blockfold::detail::NumberType::Kind::floating) return {};
  return type.bytes == 4 ? precision_of_real<float> : precision_of_real<double>;
}

void Encoding::gather(const std::byte* from, std::int64_t stride, std::int64_t count, std::byte* to) const {
  (type.bytes == 8   ? gather_words<std::uint64_t>
   : type.bytes == 4 ? gather_words<std::uint32_t>
   : type.bytes == 2 ? gather_words<std::uint16_t>
                     : gather_words<std::uint8_t>)(from, stride, count, order != std::endian::native, to);
}

double Encoding::decode(const std::byte* bytes) const {
  double number = 0;
  const auto try_as = [&]<class T>(T stored) {
    if (type != blockfold::detail::NumberType::of<T>()) return false;
    gather(bytes, 1, 1, reinterpret_cast<std::byte*>(&stored));
    number = static_cast<double>(stored);
    return true;
  };
  const auto try_each = [&](auto... zeros) { return (try_as(zeros) || ...); };
  try_each(float{}, double{}, std::int32_t{}, std::int64_t{}, std::int16_t{}, std::int8_t{}, std::uint32_t{},
           std::uint64_t{}, std::uint16_t{}, std::uint8_t{});
  return number;
}

std::vector<double> Encoding::read(const RawFile& file, std::int64_t offset, std::int64_t count) const {
  std::vector<std::byte> bytes(count * type.bytes);
  file.read(offset, std::ssize(bytes), bytes.data());
  std::vector<double> numbers(count);
  for (std::int64_t index = 0; index < count; ++index) numbers[index] = decode(&bytes[index * type.bytes]);
  return numbers;
}

}  // namespace blockfold::formats::detail
