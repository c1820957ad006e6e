#pragma once

#include <string>

#include <blockfold/diagnostics/results.hpp>
#include <blockfold/diagnostics/text.hpp>
#include <blockfold/formats/source.hpp>
#include <blockfold/formats/stream.hpp>

namespace blockfold::formats {

/// Is thrown for a text of diagnostics that does not fit a file. The last two lines of its message are the
/// faulty line of the text, and a caret under the fault.
class TextError : public Error {
 public:
  /// Takes the message of `error`, which the diagnostics threw, and puts `path` before it unless `path` is
  /// empty.
  TextError(const std::string& path, const Error& error);
};

/// Evaluates the diagnostics in `text` on the file `source`, which is read piece by piece as `options` says.
/// The variables are the file's fields, and those that the text uses must have the same cells. Each reduction
/// leaves out the cells in which one of its own fields has no value. On a snapshot the results have the bits
/// that `Diagnostics` gave in the run. The call is collective, and throws a `TextError` if the text does not
/// fit the file.
DiagnosticResults evaluate(const Source& source, const DiagnosticText& text,
                           const StreamOptions& options = {});

}  // namespace blockfold::formats
