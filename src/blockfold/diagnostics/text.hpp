#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace blockfold {
namespace detail::diagnostics {
struct Definition;
}

/// Holds definitions in the language of diagnostics, one to a line. Bad syntax is refused when the lines are
/// added, and names are looked up later, once the variables are known. In both cases the `Error` shows the
/// line, with a caret under the fault.
class DiagnosticText {
 public:
  /// Makes a text with no definitions.
  DiagnosticText() = default;

  /// Parses the lines of `text`. `origin` says where they came from, such as a file's name, so that an error
  /// can say "line 3 of ORIGIN" in place of "line 3".
  DiagnosticText(std::string_view text, std::string_view origin = {}) { add(text, origin); }
  /// Parses the lines of `text`, so that a `std::string` converts implicitly.
  DiagnosticText(const std::string& text) { add(text); }
  /// Parses the lines of `text`, so that a string literal converts implicitly.
  DiagnosticText(const char* text) { add(text); }

  /// Appends the lines of `text`, which may use the names that any other line defines. `origin` is for
  /// errors, as in the constructor. If the call throws, nothing is added.
  void add(std::string_view text, std::string_view origin = {});

  /// Returns the names that the lines use and that may be variables, each once, in the order of their first
  /// use. Built-in names are among them, because a variable of the same name would hide the built-in one.
  std::vector<std::string> inputs() const;

  /// Returns `name` in a form that a text can use whatever its characters: in backquotes, with each backquote
  /// in it doubled.
  static std::string quote(std::string_view name);

 private:
  using Definitions = std::vector<std::shared_ptr<const detail::diagnostics::Definition>>;

  friend const Definitions& definitions_of(const DiagnosticText& text) { return text.definitions_; }

  Definitions definitions_;
};

}  // namespace blockfold
