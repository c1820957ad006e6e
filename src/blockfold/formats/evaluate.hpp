#pragma once

#include <string>

#include <blockfold/diagnostics/results.hpp>
#include <blockfold/diagnostics/text.hpp>
#include <blockfold/formats/source.hpp>
#include <blockfold/formats/stream.hpp>

namespace blockfold::formats {

/// What is thrown for text that does not fit a file. Its last two lines are the text's, and a caret.
class TextError : public Error {
 public:
  /// From an error of the diagnostics. The message begins with the path, unless that is empty.
  TextError(const std::string& path, const Error& error);
};

/// Collective. Evaluates diagnostics on a file, as a stream. The variables are its fields, and those that the
/// text uses must have the same cells. Each reduction leaves out the cells in which one of its own fields has
/// no value. On a snapshot the results have the bits that `Diagnostics` gave in the run.
DiagnosticResults evaluate(const Source& source, const DiagnosticText& text,
                           const StreamOptions& options = {});

}  // namespace blockfold::formats
