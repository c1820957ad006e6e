#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/reducer/exact/long_accumulator.hpp>

namespace blockfold::detail::team {

/// A few words of a `LongAccumulator`'s range, placed around the first term that arrives. Any thread may add
/// to it. It either holds the exact total or knows that it does not, so which term is first can change only
/// the speed. It starts as all zeros.
template <int Degree>
struct ExactWindow {
  using Whole = LongAccumulator<Degree>;
  static constexpr int size = 3 + Degree;

  /// One integer in two's complement, with its lowest word first.
  std::uint64_t words[size];
  /// One more than how far its lowest bit is above the accumulator's, or zero before the first term.
  int place;
  /// The accumulator's `special`, and `missed`.
  unsigned notes;

  template <bool Shared>
  KOKKOS_FUNCTION void add(const Unbounded& term) {
    if (term.mantissa == 0) return;
    const int zeros = Kokkos::Experimental::countr_zero_builtin(term.mantissa);
    const int top = term.exponent + 64 - Kokkos::Experimental::countl_zero_builtin(term.mantissa);
    const int unit = unit_for(top);
    // The two highest bits are left for the sign, and for seeing an overflow.
    if (term.exponent + zeros < unit || top - unit > 64 * size - 2) return note(missed);
    const auto offset = static_cast<unsigned>(term.exponent + zeros - unit);
    const std::uint64_t odd = term.mantissa >> static_cast<unsigned>(zeros);
    add_words(static_cast<int>(offset / 64), odd << offset % 64, odd >> 1U >> (63 - offset % 64),
              term.negative);
  }

  template <bool Shared>
  KOKKOS_FUNCTION void add(double term) {
    if (is_finite(term)) return add<Shared>(Unbounded::of(term));
    note(Whole::special_of(term));
  }

  /// Adds the total to an accumulator, once all the terms are in. It is false if the window has missed any.
  KOKKOS_FUNCTION bool add_to(Whole& whole) const {
    if ((notes & missed) != 0) return false;
    whole.special |= notes;
    const bool negative = words[size - 1] >> 63U != 0;
    bool carries = true;
    for (int word = 0; word < size; ++word) {
      const std::uint64_t part = negative ? ~words[word] + (carries ? 1 : 0) : words[word];
      carries = carries && part == 0;
      if (part != 0) whole.add(Unbounded{part, Whole::lowest + place - 1 + 64 * word, negative});
    }
    return true;
  }

 private:
  static constexpr unsigned missed = Whole::not_a_number + 1;
  /// Above the first term, for larger ones and for the growth of their sum.
  static constexpr int headroom = 96;

  KOKKOS_FUNCTION void note(unsigned what) {
    if ((Kokkos::atomic_load(&notes) & what) != what) Kokkos::atomic_or(&notes, what);
  }

  /// The exponent of the lowest bit. If it is still open, a term below 2^`top` settles it.
  KOKKOS_FUNCTION int unit_for(int top) {
    int settled = Kokkos::atomic_load(&place);
    if (settled == 0) {
      const int own = Kokkos::max(top + headroom - 64 * size - Whole::lowest, 0) + 1;
      settled = Kokkos::atomic_compare_exchange(&place, 0, own);
      if (settled == 0) settled = own;
    }
    return Whole::lowest + settled - 1;
  }

  /// Adds or subtracts a magnitude of two words. The thread that makes a word wrap passes on the carry.
  KOKKOS_FUNCTION void add_words(int word, std::uint64_t amount, std::uint64_t next, bool negative) {
    for (; amount != 0 || next != 0; ++word) {
      const std::uint64_t change = negative ? 0 - amount : amount;
      const std::uint64_t before = Kokkos::atomic_fetch_add(&words[word], change);
      const std::uint64_t after = before + change;
      if (word == size - 1) {
        if ((after ^ after << 1U) >> 63U != 0) note(missed);
        return;
      }
      amount = next + ((negative ? after > before : after < before) ? 1 : 0);
      next = 0;
    }
  }
};

}  // namespace blockfold::detail::team
