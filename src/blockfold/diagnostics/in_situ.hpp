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

/// Evaluates a text on the variables of a running code. It keeps their Views and its own scratch, so destroy
/// it before Kokkos is finalized. One thread may use it at a time.
class Diagnostics {
 public:
  /// Variables on a mesh are reduced across the mesh's ranks. Pass `ranks` for those that are on no mesh.
  explicit Diagnostics(DiagnosticText text, const Ranks& ranks = {});
  Diagnostics(Diagnostics&&) noexcept;
  Diagnostics& operator=(Diagnostics&&) noexcept;
  ~Diagnostics();

  /// Gives a name to a View, a block, a mesh array or any other field of numbers, with no copy. It replaces
  /// what had that name, as after a regrid. The variables that the text uses must all be on one box or mesh.
  template <class Source>
  void bind(const std::string& name, const Source& source) {
    if constexpr (detail::diagnostics::check_bindable<Source>())
      set(name, detail::diagnostics::make_variable(detail::as_operand(source)));
  }

  /// The names, kinds and axes of the results, with no values. It refuses bad text, so call it when the
  /// variables are bound and before any work. It does not communicate.
  std::vector<Diagnostic> describe();

  /// Collective. Runs on the default instance of the variables' execution space, and fences only that.
  DiagnosticResults evaluate(const DiagnosticOptions& options = {});

  /// The same on an instance of a host space or of the default execution space.
  template <detail::ExecutionSpace Execution>
  DiagnosticResults evaluate(const Execution& execution, const DiagnosticOptions& options = {}) {
    if constexpr (detail::runs_on_host<Execution>) {
      return run({.host = detail::diagnostics::threads_for(execution)}, options);
    } else {
      return evaluate(Teams(execution), options);
    }
  }

  /// The same with the kernels of a device, whatever the backend.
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
