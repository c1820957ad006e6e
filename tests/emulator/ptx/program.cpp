#include "emulator/ptx/program.hpp"

#include <set>
#include <unordered_map>
#include <utility>

#include "emulator/instructions/decode.hpp"
#include "emulator/ptx/ranking.hpp"

namespace emulator {
namespace {

/// Adds a variable to the end of some memory, and returns its offset.
Word append(Word& bytes, const Variable& variable) {
  const Word offset = (bytes + variable.alignment - 1) / variable.alignment * variable.alignment;
  bytes = offset + variable.bytes;
  return offset;
}

/// The names in one copy of a function's body.
struct Scope {
  Scope(const Function& own, const Scope* outer) : function(&own), caller(outer) {}

  const Function* function;
  const Scope* caller;
  std::map<std::string_view, Word> addresses;
  std::set<std::string_view> register_families;
  /// A label names one instruction, and a table of branches several labels.
  std::map<std::string_view, int> labels;
  std::map<std::string_view, std::vector<std::string_view>> tables;
  std::vector<std::pair<int, std::string_view>> branches;
};

constexpr std::string_view end_label = "the end";

// NOLINTBEGIN(misc-no-recursion): a call is assembled as the body of its function.
class Assembler {
 public:
  Assembler(const Module& module, Program& program) : module_(module), program_(program) {}

  void add_body(Scope& scope) {
    for (Lexer lexer(*scope.function->body); !lexer.rest().empty();) {
      if (lexer.take('{') || lexer.take('}') || lexer.take(';')) continue;
      Lexer ahead = lexer;
      const std::string_view word = ahead.next();
      if (word == ".loc") {
        lexer.skip_past('\n');
      } else if (word.starts_with('.')) {
        declare(Lexer(lexer.skip_past(';')), scope);
      } else if (ahead.take(':')) {
        lexer = ahead;
        add_label(word, lexer, scope);
      } else {
        add_instruction(lexer.skip_past(';'), scope);
      }
    }
    scope.labels[end_label] = here();
    for (const auto& [branch, name] : scope.branches) {
      for (const auto label : scope.tables.contains(name) ? scope.tables[name] : std::vector{name}) {
        if (!scope.labels.contains(label)) throw Fault("unknown label " + std::string(label));
        program_.code[branch].targets.push_back(scope.labels[label]);
      }
    }
  }

 private:
  int here() const { return static_cast<int>(program_.code.size()); }

  void declare(Lexer lexer, Scope& scope) {
    const std::string_view directive = lexer.next();
    if (directive == ".reg" || directive.starts_with(".reg.")) {
      while (!lexer.rest().empty()) scope.register_families.insert(lexer.next());
    } else if (directive == ".local" || directive == ".param" || directive == ".shared") {
      const Variable variable = read_variable(lexer);
      scope.addresses[variable.name] = address_of(variable, directive == ".shared");
    } else if (directive != ".pragma") {
      throw Fault("unknown directive " + std::string(directive));
    }
  }

  void add_label(std::string_view name, Lexer& lexer, Scope& scope) const {
    if (lexer.peek() == ".branchtargets") {
      lexer.next();
      do {
        scope.tables[name].push_back(lexer.next());
      } while (lexer.take(','));
    } else if (lexer.peek() == ".callprototype") {
      lexer.skip_past(';');
    } else if (!scope.labels.emplace(name, here()).second) {
      throw Fault("two labels are called " + std::string(name));
    }
  }

  /// No function calls itself, so all its copies can have the same variables and registers.
  Word address_of(const Variable& variable, bool shared) {
    if (shared && variable.bytes == 0) return dynamic_shared_offset;
    const auto [place, is_new] = addresses_.try_emplace(variable.name.data());
    if (is_new) {
      place->second = shared ? append(program_.static_shared_bytes, variable)
                             : local_window + append(program_.local_bytes, variable);
    }
    return place->second;
  }

  int constant(Word value) {
    const auto [place, is_new] = program_.constants.try_emplace(value, program_.registers);
    if (is_new) ++program_.registers;
    return place->second;
  }

  int read_operand(Lexer& lexer, const Scope& scope) {
    if (lexer.at_number()) return constant(lexer.number());
    if (lexer.take('!')) {
      const int negated = program_.registers++;
      program_.code.push_back(decode(Statement("not.pred", {negated, read_operand(lexer, scope)})));
      return negated;
    }
    const std::string_view name = lexer.next();
    const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    if (scope.register_families.contains(family) || scope.register_families.contains(name)) {
      const auto [place, is_new] = registers_[scope.function].try_emplace(name, program_.registers);
      if (is_new) ++program_.registers;
      return place->second;
    }
    if (const auto* special = std::ranges::find(special_registers, name);
        special != special_registers.end()) {
      return static_cast<int>(special - special_registers.begin());
    }
    if (name == "WARP_SZ") return constant(warp_size);
    if (scope.addresses.contains(name)) return constant(scope.addresses.at(name));
    if (module_.global_addresses.contains(name)) return constant(module_.global_addresses.at(name));
    if (module_.shared_variables.contains(name))
      return constant(address_of(module_.shared_variables.at(name), true));
    throw Fault("no operand is called " + std::string(name));
  }

  Statement read_statement(std::string_view mnemonic, Lexer& lexer, const Scope& scope) {
    Statement statement(mnemonic, {});
    while (!lexer.rest().empty()) {
      if (lexer.take(',') || lexer.take('}') || lexer.take(']') || lexer.take('[')) continue;
      if (lexer.take('{')) {
        statement.list_comes_first = statement.operands.empty();
      } else if (lexer.take('|')) {
        statement.second_result = read_operand(lexer, scope);
      } else if (lexer.take('+')) {
        statement.offset = lexer.number();
      } else {
        statement.operands.push_back(read_operand(lexer, scope));
      }
    }
    return statement;
  }

  void add_instruction(std::string_view text, Scope& scope) {
    Lexer lexer(text);
    Instruction instruction;
    int guard = -1;
    const bool guarded = lexer.take('@');
    const bool guard_value = !lexer.take('!');
    if (guarded) guard = read_operand(lexer, scope);
    const std::string_view mnemonic = lexer.next();
    const std::string_view name = mnemonic.substr(0, mnemonic.find('.'));
    try {
      if (name == "bra" || name == "ret") {
        instruction.flow = Flow::branch;
        scope.branches.emplace_back(here(), name == "ret" ? end_label : lexer.next());
      } else if (name == "brx") {
        instruction.flow = Flow::table;
        instruction.input = read_operand(lexer, scope);
        lexer.expect(',');
        scope.branches.emplace_back(here(), lexer.next());
      } else if (name == "call" && !guarded) {
        instruction.operation = add_call(lexer, scope);
      } else {
        instruction = decode(read_statement(mnemonic, lexer, scope));
      }
    } catch (const Fault& fault) {
      instruction = {};
      instruction.operation = failing("unknown instruction: " + std::string(fault.what()));
    }
    instruction.guard = guard;
    instruction.guard_value = guard_value;
    instruction.text = text;
    program_.code.push_back(std::move(instruction));
  }

  /// Adds the function's body if it has one, and returns what is left to do.
  Operation add_call(Lexer& lexer, const Scope& scope) {
    std::string_view name;
    std::vector<Word> parameters;
    while (!lexer.rest().empty()) {
      const std::string_view word = lexer.next();
      if (scope.addresses.contains(word)) {
        parameters.push_back(scope.addresses.at(word));
      } else if (module_.functions.contains(word)) {
        name = word;
      }
    }
    if (name.empty()) throw Fault("a call through a pointer");
    Scope callee(module_.functions.at(name), &scope);
    if (parameters.size() != callee.function->parameters.size())
      throw Fault("a call with too few parameters");
    if (!callee.function->body) return driver_function(name, parameters);
    for (const Scope* caller = &scope; caller != nullptr; caller = caller->caller) {
      if (caller->function == callee.function) throw Fault("a recursive call");
    }
    for (std::size_t n = 0; n < parameters.size(); ++n) {
      callee.addresses[callee.function->parameters[n].name] = parameters[n];
    }
    const int start = here();
    try {
      add_body(callee);
    } catch (const Fault&) {
      program_.code.resize(start);
      throw;
    }
    return nothing();
  }

  const Module& module_;
  Program& program_;
  std::map<const Function*, std::unordered_map<std::string_view, int>> registers_;
  /// By the place of each declaration in the text.
  std::map<const char*, Word> addresses_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Program assemble(const Module& module, std::string_view kernel) {
  const auto found = module.functions.find(kernel);
  if (found == module.functions.end() || !found->second.body) {
    throw Fault("there is no PTX for the kernel " + std::string(kernel));
  }
  Program program;
  program.name = found->first;
  program.most_threads = found->second.most_threads;
  Scope scope(found->second, nullptr);
  for (const Variable& parameter : found->second.parameters) {
    program.arguments.push_back({append(program.argument_bytes, parameter), parameter.bytes});
    scope.addresses[parameter.name] = argument_window + program.arguments.back().offset;
  }
  Assembler(module, program).add_body(scope);
  program.code.emplace_back().flow = Flow::exit;
  rank_instructions(program.code);
  return program;
}

}  // namespace emulator
