#include "emulator/ptx/module.hpp"

#include <cstring>

namespace emulator {
namespace {

void read_parameters(Lexer& lexer, Function& function) {
  if (!lexer.take('(') || lexer.take(')')) return;
  do {
    function.parameters.push_back(read_variable(lexer));
  } while (lexer.take(','));
  lexer.expect(')');
}

void read_function(Lexer& lexer, Module& module) {
  Function function;
  read_parameters(lexer, function);
  const std::string_view name = lexer.next();
  read_parameters(lexer, function);
  while (!function.body && !lexer.take(';')) {
    const std::string_view word = lexer.next();
    if (word == ".maxntid") function.most_threads = lexer.number();
    if (word == "{") function.body = lexer.skip_braces();
  }
  if (!module.functions[name].body) module.functions[name] = function;
}

Word read_initial_value(Lexer& lexer, const Module& module) {
  if (lexer.at_number()) return lexer.number();
  std::string_view name = lexer.next();
  if (name == "generic" && lexer.take('(')) name = lexer.skip_past(')');
  // A call through a pointer is refused when it runs, so a function needs no address.
  if (module.functions.contains(name)) return 0;
  if (!module.global_addresses.contains(name)) throw Fault("unknown variable " + std::string(name));
  return module.global_addresses.at(name);
}

void read_global(Lexer& lexer, Module& module, Allocations& allocations) {
  const Variable variable = read_variable(lexer);
  const Word address = allocations.allocate(variable.bytes, Placement::device);
  module.global_addresses[variable.name] = address;
  std::memset(host_pointer(address), 0, variable.bytes);
  if (lexer.take('=')) {
    const bool list = lexer.take('{');
    Word next = address;
    do {
      const Word value = read_initial_value(lexer, module);
      std::memcpy(allocations.for_copy(next, variable.element_bytes), &value, variable.element_bytes);
      next += variable.element_bytes;
    } while (lexer.take(','));
    if (list) lexer.expect('}');
  }
  lexer.expect(';');
}

}  // namespace

Variable read_variable(Lexer& lexer) {
  Variable variable;
  // After `.ptr`, an alignment is that of the memory pointed to.
  bool is_pointer = false;
  while ((variable.name = lexer.next()).starts_with('.')) {
    if (variable.name == ".align") {
      const Word alignment = lexer.number();
      if (!is_pointer) variable.alignment = alignment;
    } else if (const auto type = Type::named(variable.name.substr(1))) {
      variable.element_bytes = type->bytes();
    }
    is_pointer = is_pointer || variable.name.starts_with(".ptr");
  }
  if (variable.element_bytes == 0) throw Fault("the type of " + std::string(variable.name) + " is unknown");
  if (variable.alignment == 0) variable.alignment = variable.element_bytes;
  variable.bytes = variable.element_bytes;
  if (lexer.take('[')) {
    variable.bytes *= lexer.at_number() ? lexer.number() : 0;
    lexer.expect(']');
  }
  return variable;
}

Module::Module(std::string_view text, Allocations& allocations) {
  for (Lexer lexer(text); !lexer.rest().empty();) {
    const std::string_view word = lexer.next();
    if (word == ".entry" || word == ".func") {
      read_function(lexer, *this);
    } else if (word == ".global" || word == ".const") {
      read_global(lexer, *this, allocations);
    } else if (word == ".shared") {
      const Variable variable = read_variable(lexer);
      shared_variables[variable.name] = variable;
      lexer.expect(';');
    } else if (word == ".version" || word == ".target" || word == ".address_size" || word == ".file") {
      lexer.skip_past('\n');
    } else if (word != ".visible" && word != ".extern" && word != ".weak") {
      throw Fault("unknown directive " + std::string(word));
    }
  }
}

}  // namespace emulator
