#include <blockfold/diagnostics/results.hpp>

#include <algorithm>
#include <initializer_list>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/language/syntax.hpp>

namespace blockfold {
namespace {

using detail::diagnostics::show;

double value_at(const Diagnostic& result, std::initializer_list<std::int64_t> indices) {
  const auto refuse = [&](const std::string& problem) {
    detail::fail("Diagnostic::value", show(result.name) + " " + problem);
  };
  if (result.kind == Diagnostic::Kind::fingerprint) refuse("has fingerprints in place of values");
  if (result.values.empty()) refuse("has not been evaluated");
  if (indices.size() != result.axes.size())
    refuse("takes " + std::to_string(result.axes.size()) + " indices, not " + std::to_string(indices.size()));
  std::int64_t entry = 0;
  const DiagnosticAxis* axis = result.axes.data();
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= axis->entries()) {
      refuse("has " + std::to_string(axis->entries()) + " entries by " + axis->key +
             ", so there is no entry " + std::to_string(index));
    }
    entry = entry * axis++->entries() + index;
  }
  return result.values[entry];
}

}  // namespace

double Diagnostic::value() const { return value_at(*this, {}); }
double Diagnostic::value(std::int64_t entry) const { return value_at(*this, {entry}); }
double Diagnostic::value(std::int64_t row, std::int64_t column) const {
  return value_at(*this, {row, column});
}

const Diagnostic* DiagnosticResults::find(std::string_view name) const {
  const auto found = std::ranges::find(all, name, &Diagnostic::name);
  return found != all.end() ? &*found : nullptr;
}

const Diagnostic& DiagnosticResults::operator[](std::string_view name) const {
  if (const Diagnostic* found = find(name)) return *found;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Diagnostic::name);
  detail::fail("DiagnosticResults", detail::diagnostics::no_result(name, names));
}

}  // namespace blockfold
