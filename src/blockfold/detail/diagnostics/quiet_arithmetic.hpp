#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace blockfold::detail::diagnostics {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. A text is evaluated on
/// masked cells too, so it may divide by zero where the code never does. The caller's flags stay as they
/// were.
class QuietArithmetic {
 public:
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;

#if defined(__x86_64__)
  // The standard calls also save the x87 unit, which is too costly to do for every small piece of cells.
  QuietArithmetic() : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK | (saved_ & _MM_EXCEPT_MASK)); }
  ~QuietArithmetic() { _mm_setcsr(saved_); }

 private:
  unsigned saved_;
#else
  QuietArithmetic() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~QuietArithmetic() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace blockfold::detail::diagnostics
