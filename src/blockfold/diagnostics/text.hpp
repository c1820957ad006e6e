#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace blockfold {
namespace detail::diagnostics {
struct Definition;
}

/// Definitions in the language of diagnostics, one to a line. Bad syntax is refused here, and names are
/// looked up once the variables are known. Either way the `Error` shows the line, with a caret.
class DiagnosticText {
 public:
  DiagnosticText() = default;

  /// An error names the line as "line 3", or with an `origin` as "line 3 of ORIGIN".
  DiagnosticText(std::string_view text, std::string_view origin = {}) { add(text, origin); }
  DiagnosticText(const std::string& text) { add(text); }
  DiagnosticText(const char* text) { add(text); }

  /// Appends more lines, which may use the names of all the others. If it throws, nothing is added.
  void add(std::string_view text, std::string_view origin = {});

  /// The names that the lines use and that may be variables, each once, in the order of their first use. The
  /// built-in names are among them, since a variable hides those.
  std::vector<std::string> inputs() const;

  /// Any name as the text must spell it: in backquotes, with each backquote in it doubled.
  static std::string quote(std::string_view name);

 private:
  using Definitions = std::vector<std::shared_ptr<const detail::diagnostics::Definition>>;

  friend const Definitions& definitions_of(const DiagnosticText& text) { return text.definitions_; }

  Definitions definitions_;
};

}  // namespace blockfold
