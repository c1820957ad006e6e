#include <blockfold/diagnostics/in_situ.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include <blockfold/detail/diagnostics/device/device_engine.hpp>
#include <blockfold/detail/diagnostics/domain.hpp>
#include <blockfold/detail/diagnostics/evaluator.hpp>
#include <blockfold/detail/diagnostics/host/thread_engine.hpp>
#include <blockfold/detail/diagnostics/language/memory.hpp>

namespace blockfold {

using namespace detail::diagnostics;

struct Diagnostics::State {
  /// What lasts for as long as the names and their extent do.
  struct Prepared {
    Extent extent;
    bool is_reversed;
    Evaluator evaluator;
    Domain domain;
    Crew crew;
    DeviceMemory device;

    Prepared(const Extent& cells, bool reversed, const DiagnosticText& lines, const Scope& scope)
        : extent(cells), is_reversed(reversed), evaluator(lines, scope), domain(cells, reversed) {}
  };

  DiagnosticText text;
  std::vector<std::string> inputs;
  Ranks given_ranks;

  std::vector<std::string> names;
  std::vector<std::shared_ptr<const Variable>> variables;
  std::size_t latest = 0;
  std::unique_ptr<Prepared> prepared;

  /// A variable on the mesh that was bound last, and on its cells if any is, as in a snapshot.
  std::size_t model() const {
    std::size_t chosen = latest;
    for (std::size_t number = 0; number < variables.size(); ++number) {
      const Extent& extent = variables[number]->extent;
      const Extent& best = variables[chosen]->extent;
      if (extent.mesh == best.mesh && extent.staggered < best.staggered) chosen = number;
    }
    return chosen;
  }

  /// The variables that the text names or, if there are none, the model.
  std::vector<std::size_t> named() const {
    std::vector<std::size_t> numbers;
    for (const std::string& input : inputs) {
      if (const auto found = std::ranges::find(names, input); found != names.end())
        numbers.push_back(found - names.begin());
    }
    if (numbers.empty() && !names.empty()) numbers.push_back(model());
    return numbers;
  }

  Ranks ranks() const {
    const std::vector<std::size_t> numbers = named();
    const Extent* const extent = numbers.empty() ? nullptr : &variables[numbers[0]]->extent;
    return extent != nullptr && extent->mesh && given_ranks.size() == 1 ? extent->mesh->ranks() : given_ranks;
  }

  Prepared& prepare() {
    const std::vector<std::size_t> numbers = named();
    if (numbers.empty()) detail::fail("Diagnostics", "no variable has been bound, so there are no cells");
    const Variable& first = *variables[numbers[0]];
    const auto reversed =
        std::ranges::count_if(numbers, [&](std::size_t number) { return variables[number]->is_reversed; });
    const bool is_reversed = 2 * reversed >= std::ssize(numbers);
    if (!prepared || prepared->extent != first.extent || prepared->is_reversed != is_reversed) {
      prepared.reset();
      if (!first.extent.mesh && first.extent.begin.empty())
        detail::fail("Diagnostics", show(names[numbers[0]]) + " is on a default-constructed mesh");
      Scope scope = scope_of(first.extent, ranks());
      scope.layout.variables = names;
      prepared = std::make_unique<Prepared>(first.extent, is_reversed, text, scope);
    }
    for (const Node& node : prepared->evaluator.plan().nodes) {
      if (node.op != Op::variable) continue;
      const Variable& variable = *variables[node.number];
      if (variable.postponed != nullptr) detail::fail(variable.postponed);
      if (variable.extent == first.extent) continue;
      const char* cure = "after a regrid, bind each variable again";
      if (!variable.extent.mesh != !first.extent.mesh) {
        cure = "put a View on the mesh with wrap(mesh, view, variable, ghosts)";
      } else if (first.extent.mesh && variable.extent.mesh == first.extent.mesh) {
        cure = "they are staggered differently, so bind a function that averages one to the other's places";
      }
      detail::fail("Diagnostics", show(names[numbers[0]]) + " is on " + first.where + ", but " +
                                      show(names[node.number]) + " is on another, " + variable.where + "; " +
                                      cure);
    }
    return *prepared;
  }

  void check_reach(bool on_device) const {
    for (const Node& node : prepared->evaluator.plan().nodes) {
      if (node.op != Op::variable ||
          (on_device ? variables[node.number]->on_device : variables[node.number]->on_host))
        continue;
      detail::fail("Diagnostics",
                   std::string("the evaluation runs on the ") + (on_device ? "device" : "host") + ", but " +
                       show(names[node.number]) + " is on the " + (on_device ? "host" : "device") +
                       "; a function names its space as in field<Kokkos::HostSpace>(mesh, function)");
    }
  }
};

Diagnostics::Diagnostics(DiagnosticText text, const Ranks& ranks) : state_(std::make_unique<State>()) {
  state_->inputs = text.inputs();
  state_->text = std::move(text);
  state_->given_ranks = ranks;
}

Diagnostics::Diagnostics(Diagnostics&&) noexcept = default;
Diagnostics& Diagnostics::operator=(Diagnostics&&) noexcept = default;
Diagnostics::~Diagnostics() = default;

void Diagnostics::set(const std::string& name, std::shared_ptr<const Variable> variable) {
  State& state = *state_;
  state.latest = std::ranges::find(state.names, name) - state.names.begin();
  if (state.latest == state.names.size()) {
    state.names.push_back(name);
    state.variables.emplace_back();
    state.prepared.reset();
  }
  state.variables[state.latest] = std::move(variable);
}

std::vector<Diagnostic> Diagnostics::describe() {
  const Plan& plan = state_->prepare().evaluator.plan();
  // Other ranks may have more memory, and nothing here could tell them of a refusal.
  if (state_->ranks().size() == 1) check_memory(plan, memory_for_tables());
  return plan.results;
}

DiagnosticResults Diagnostics::evaluate(const DiagnosticOptions& options) {
  const std::vector<std::size_t> numbers = state_->named();
  if (numbers.empty() || state_->variables[numbers[0]]->on_host)
    return evaluate(Kokkos::DefaultHostExecutionSpace(), options);
  return evaluate(Device(), options);
}

DiagnosticResults Diagnostics::run(const Runner& runner, const DiagnosticOptions& options) {
  State& state = *state_;
  const Ranks ranks = state.ranks();
  prepare_together(ranks, [&] {
    state.prepare().evaluator.schedule_for(options);
    check_memory(state.prepared->evaluator.plan(), memory_for_tables());
    state.check_reach(runner.device != nullptr);
  });
  State::Prepared& prepared = *state.prepared;
  const int owner =
      prepared.extent.mesh && state.given_ranks.size() == 1 ? prepared.extent.owner : ranks.rank();
  if (runner.device != nullptr) {
    DeviceEngine engine(*runner.device, prepared.domain, state.variables, prepared.device);
    return prepared.evaluator.evaluate(options, engine, ranks, owner);
  }
  ThreadEngine engine(runner.host, prepared.domain, state.variables, prepared.crew);
  return prepared.evaluator.evaluate(options, engine, ranks, owner);
}

}  // namespace blockfold
