#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

namespace blockfold::detail {

/// A type of number, as a value.
struct NumberType {
  enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, floating };

  Kind kind = Kind::floating;
  int bytes = 8;

  bool operator==(const NumberType&) const = default;

  template <class T>
  static constexpr NumberType of() {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                  "blockfold: a snapshot holds bool, integers of up to 64 bits, float and double");
    return {std::is_same_v<T, bool>       ? Kind::boolean
            : std::is_floating_point_v<T> ? Kind::floating
            : std::is_signed_v<T>         ? Kind::signed_integer
                                          : Kind::unsigned_integer,
            sizeof(T)};
  }

  /// As NumPy has it: "float64", "uint8", "bool".
  std::string name() const {
    if (kind == Kind::boolean) return "bool";
    const char* const family = kind == Kind::floating         ? "float"
                               : kind == Kind::signed_integer ? "int"
                                                              : "uint";
    return family + std::to_string(8 * bytes);
  }
};

}  // namespace blockfold::detail
