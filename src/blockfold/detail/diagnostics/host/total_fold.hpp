#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <blockfold/detail/diagnostics/tally.hpp>
#include <blockfold/detail/diagnostics/terms.hpp>
#include <blockfold/detail/host/grouped/exact/digit_table.hpp>
#include <blockfold/detail/host/kernels/exact_kernels.hpp>

namespace blockfold::detail::diagnostics {

/// One thread's exact total for each output of a leaf.
class TotalFold {
 public:
  TotalFold(const Plan& plan, const Leaf& leaf);
  TotalFold(const TotalFold&) = delete;
  TotalFold& operator=(const TotalFold&) = delete;

  void clear();

  /// `outputs` is null if there is only one.
  void add(const Inputs& inputs, int count, const int* outputs);

  /// For a total of products with one output, whose field is itself a product of two columns. It returns
  /// false if it has added nothing, and `add` must.
  bool add_product(const double* left, const double* right, const double* weights, int count);

  /// Where a kernel may add to the only output.
  simd::ExactSink sink();

  /// Puts the sums of some threads' totals in a tally.
  static void collect(const Plan& plan, const Leaf& leaf, std::span<TotalFold* const> folds, Tally& tally);

 private:
  static constexpr int most_terms = 4;

  /// False if no compiled kernel makes the terms, or a double may not hold one.
  bool add_compiled(const Inputs& inputs, int count, const int* outputs);
  void add_terms(const double* terms, int count, const int* outputs, int n);

  Leaf::Kind kind_;
  std::vector<std::unique_ptr<std::byte[]>> planes_;
  host::DigitTable table_;
  std::array<simd::ExponentWindow, most_terms> windows_{};
  simd::ExponentTable by_exponent_;
};

}  // namespace blockfold::detail::diagnostics
