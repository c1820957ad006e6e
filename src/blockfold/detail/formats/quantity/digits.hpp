#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <blockfold/detail/formats/quantity/subject.hpp>

// Diagnostics are in doubles. For cells with more digits, these add variables and reductions from whose
// results the rest of the digits follow. They are needed only if a first pass shows that doubles fall short.

namespace blockfold::formats::detail {

/// Whether a whole double may stand for more than one integer.
inline bool may_be_rounded(double whole) { return !(whole > -0x1p53 && whole < 0x1p53); }

/// Spells what each cell's double lacks.
std::string remainders(Request& request);

/// The sum of integers and that of their magnitudes, from limbs so narrow that theirs are exact as doubles.
class IntegerSums {
 public:
  IntegerSums(Request& request, std::int64_t count);

  /// Each needs the request to have been evaluated.
  Wide sum() const { return total("sum"); }
  Wide l1() const { return total("l1"); }

 private:
  Wide total(const std::string& reduction) const;

  const Request* request_;
  int bits_;
};

/// The least or greatest of integers, from doubles that are in the same order.
class IntegerExtreme {
 public:
  /// `reduction` is min, max, argmin or argmax.
  IntegerExtreme(Request& request, std::string reduction, bool is_signed);

  /// The result that found it in an entry that has cells, and its value.
  std::pair<const Diagnostic*, Wide> at(std::int64_t entry) const;

 private:
  const Request* request_;
  std::string reduction_;
  Wide lowest_;
};

inline constexpr int most_hashed_axes = 8;

/// The digest of integers, whose words no double could carry. Collective.
std::string fingerprint_of_integers(const Subject& subject);

}  // namespace blockfold::formats::detail
