#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace emulator {

/// One thread's value of a register. A narrower value is in the low bits, and the others mean nothing.
using Word = std::uint64_t;

/// A fundamental type of PTX.
class Type {
 public:
  /// `kind` is the first letter of the type's name.
  Type(char kind, int bits)
      : kind_(kind),
        bits_(bits),
        mask_(~Word{0} >> (64 - bits)),
        sign_(kind == 's' ? Word{1} << (bits - 1) : 0) {}

  /// The type with a name such as `u32`. Those of half precision are not known.
  static std::optional<Type> named(std::string_view name) {
    if (name == "pred") return Type('p', 1);
    if (name == "f32" || name == "f64") return Type('f', name == "f32" ? 32 : 64);
    if (name.find_first_of("bsu") != 0) return {};
    const std::string_view width = name.substr(1);
    const int bits = width == "8" ? 8 : width == "16" ? 16 : width == "32" ? 32 : width == "64" ? 64 : 0;
    return bits == 0 ? std::optional<Type>() : Type(name[0], bits);
  }

  int bits() const { return bits_; }
  Word bytes() const { return bits_ / 8; }
  bool is_real() const { return kind_ == 'f'; }
  bool is_signed() const { return kind_ == 's'; }

  Word truncate(Word value) const { return value & mask_; }

  /// The same number in 64 bits.
  Word extend(Word value) const { return (truncate(value) ^ sign_) - sign_; }

  /// Whether one integer is below another.
  bool less(Word a, Word b) const { return (truncate(a) ^ sign_) < (truncate(b) ^ sign_); }

 private:
  char kind_;
  int bits_;
  Word mask_;
  Word sign_;
};

}  // namespace emulator
