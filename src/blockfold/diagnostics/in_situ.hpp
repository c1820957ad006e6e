#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/core/teams.hpp>
#include <blockfold/detail/diagnostics/binding.hpp>
#include <blockfold/detail/host/schedule.hpp>
#include <blockfold/diagnostics/results.hpp>
#include <blockfold/diagnostics/text.hpp>

namespace blockfold {

/// Evaluates a text of diagnostics on the variables of a running code. It keeps their Views and its own
/// scratch, so destroy it before Kokkos is finalized. Only one thread may use it at a time.
class Diagnostics {
 public:
  /// Takes the `text` to evaluate. Variables on a mesh are reduced across the mesh's ranks, so pass `ranks`
  /// only for variables that are on no mesh.
  explicit Diagnostics(DiagnosticText text, const Ranks& ranks = {});
  /// Takes over the text and the variables of another object, which must not be used afterwards.
  Diagnostics(Diagnostics&&) noexcept;
  /// Replaces the text and the variables with those of another object.
  Diagnostics& operator=(Diagnostics&&) noexcept;
  /// Releases the variables and the scratch.
  ~Diagnostics();

  /// Makes `source` the variable called `name`, without copying its cells. The source is a View, a block, a
  /// mesh array or any other field of real numbers that has no mask. It replaces any variable of that name,
  /// so bind again after a regrid. The variables that the text uses must all be on one box or mesh.
  template <class Source>
  void bind(const std::string& name, const Source& source) {
    if constexpr (detail::diagnostics::check_bindable<Source>())
      set(name, detail::diagnostics::make_variable(detail::as_operand(source)));
  }

  /// Returns the names, kinds and axes of the results, with no values. It throws if the text does not fit the
  /// variables, so call it once they are bound to find mistakes early. It does not communicate, so with
  /// several ranks only `evaluate` refuses tables that are too large for memory.
  std::vector<Diagnostic> describe();

  /// Evaluates the text as `options` says, and returns the results. It runs on the default instance of the
  /// variables' execution space, and fences only that instance. The call is collective.
  DiagnosticResults evaluate(const DiagnosticOptions& options = {});

  /// Evaluates the text as `options` says on the instance `execution`, which belongs to a host space or to
  /// the default execution space. The call is collective.
  template <detail::ExecutionSpace Execution>
  DiagnosticResults evaluate(const Execution& execution, const DiagnosticOptions& options = {}) {
    if constexpr (detail::runs_on_host<Execution>) {
      return run({.host = detail::diagnostics::threads_for(execution)}, options);
    } else {
      return evaluate(Teams(execution), options);
    }
  }

  /// Evaluates the text as `options` says on the instance in `teams`, with the kernels that a device uses,
  /// whatever the backend. The call is collective.
  DiagnosticResults evaluate(const Teams<Kokkos::DefaultExecutionSpace>& teams,
                             const DiagnosticOptions& options = {}) {
    return run({.device = &teams}, options);
  }

 private:
  struct State;

  void set(const std::string& name, std::shared_ptr<const detail::diagnostics::Variable> variable);
  DiagnosticResults run(const detail::diagnostics::Runner& runner, const DiagnosticOptions& options);

  std::unique_ptr<State> state_;
};

}  // namespace blockfold
