#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <blockfold/detail/ranks/signature.hpp>
#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/support/parts.hpp>

// A reducer's parameters, which must be equal wherever its states are merged. A bound reducer or a formula
// that has any returns them from `parameters()`.

namespace blockfold::detail {

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
void sign_value(Signature& signature, const T& value);

/// The members of a user's struct, read by initialising another such struct from it. Its bytes will not do,
/// because padding and addresses differ between equal ones.
template <class T>
class Members {
 public:
  /// Signs them if they are all numbers.
  static void sign(Signature& signature, const T& object) {
    constexpr std::size_t numbers = count<NextNumber>();
    Members members(object);
    members.read(std::make_index_sequence<numbers>{});
    // The offsets are certain if no member is a struct, or if there is no room for padding.
    const bool flat = numbers == count<Anything>() && aligned(members.offset_, alignof(T)) == sizeof(T);
    if (flat || members.filled_ == sizeof(T)) signature.sign(members.signature_.hash);
  }

 private:
  struct Anything {
    template <class Member>
    operator Member() const;
  };

  struct NextNumber {
    Members* members;

    template <Scalar Member>
    operator Member() const {
      return members->template next<Member>();
    }
  };

  explicit Members(const T& object) : bytes_(reinterpret_cast<const std::byte*>(&object)) {}

  static std::size_t aligned(std::size_t offset, std::size_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
  }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
  /// How many initialisers of this type the struct takes.
  template <class Initialiser, class... Earlier>
  static constexpr std::size_t count() {
    if constexpr (sizeof...(Earlier) < 64 && requires { T{Earlier{}..., Initialiser{}}; }) {
      return count<Initialiser, Earlier..., Initialiser>();
    } else {
      return sizeof...(Earlier);
    }
  }

  template <std::size_t... I>
  void read(std::index_sequence<I...> /*all*/) {
    if constexpr (sizeof...(I) > 0) static_cast<void>(T{(static_cast<void>(I), NextNumber{this})...});
  }
#pragma GCC diagnostic pop

  template <class Member>
  Member next() {
    offset_ = aligned(offset_, alignof(Member)) + sizeof(Member);
    filled_ += sizeof(Member);
    if (offset_ > sizeof(T)) return {};
    // As bits, because they are not a valid `Member` if the offset is wrong.
    std::conditional_t<std::is_floating_point_v<Member>, Member, std::uint64_t> value{};
    std::memcpy(&value, bytes_ + offset_ - sizeof(Member),
                sizeof value < sizeof(Member) ? sizeof value : sizeof(Member));
    sign_value(signature_, value);
    return {};
  }

  const std::byte* bytes_;
  std::size_t offset_ = 0;
  std::size_t filled_ = 0;
  Signature signature_;
};

/// Signs a number, or something that is made of numbers alone. Anything else is passed over.
template <class T>
void sign_value([[maybe_unused]] Signature& signature, [[maybe_unused]] const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    signature.sign(std::bit_cast<std::uint64_t>(static_cast<double>(value)));
  } else if constexpr (Scalar<T>) {
    signature.sign(static_cast<std::uint64_t>(value));
  } else if constexpr (HasParts<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (sign_value(signature, part_of<I>(value)), ...);
    }(std::make_index_sequence<Parts<T>::count>{});
  } else if constexpr (std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> && !std::is_empty_v<T> &&
                       !std::is_union_v<T>) {
    Members<T>::sign(signature, value);
  }
}

/// The signature of all the parameters in a reducer. `any_node` needs a state, whose value does not matter.
template <class Reducer>
Signature sign_parameters(const Reducer& reducer, const typename Reducer::state_type& state) {
  Signature signature;
  any_node<true>(reducer, state, [&](const auto& node, const auto& /*state*/) {
    if constexpr (requires { node.parameters(); }) sign_value(signature, node.parameters());
    if constexpr (requires { node.formula.parameters(); }) sign_value(signature, node.formula.parameters());
    return false;
  });
  return signature;
}

}  // namespace blockfold::detail
