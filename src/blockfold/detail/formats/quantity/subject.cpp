#include <blockfold/detail/formats/quantity/subject.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

#include <blockfold/core/messages.hpp>
#include <blockfold/detail/formats/quantity/condition.hpp>
#include <blockfold/detail/support/text.hpp>

namespace blockfold::formats::detail {
namespace {

std::string unquoted(const std::string& name) { return name.substr(1, name.size() - 2); }

/// A comment or a second line would be passed over in silence.
bool is_one_expression(const std::string& word) {
  bool is_quoted = false;
  for (const char letter : word) {
    if (letter == '`') is_quoted = !is_quoted;
    if (letter == '#' && !is_quoted) return false;
  }
  return blockfold::detail::is_printable(word);
}

bool has_only_letters_of_names(const std::string& word) {
  return word.find_first_of("+*^(),<>=`") == std::string::npos;
}

/// A variable with a value for each cell of a block that counts.
template <class Value>
Variable by_site(const std::string& name, const Value& value) {
  return {unquoted(name), nullptr, [value](const Computation& cells) {
            for (std::int64_t index = 0; index < cells.batch.size; ++index)
              cells.room[index] = cells.batch.mask.keeps(index) ? value(cells.batch.site(index)) : 0;
            return cells.room;
          }};
}

}  // namespace

std::string literal(double number) { return '(' + blockfold::detail::describe_number(number) + ')'; }

Subject::Subject(const Source& source, const Query& query, StreamOptions options)
    : source_(&source), options_(std::move(options)), is_weighted_(!query.weight.empty()) {
  const Field* const field = source.find(query.value);
  if (field != nullptr) {
    numbers_ = numbers_of(*field);
    is_extended_ = field->precision.digits > std::numeric_limits<double>::digits;
  }
  bind(part::value(), query.value);
  if (is_weighted_) bind(part::weight(), query.weight);
  for (const std::string& condition : query.where) add_condition(condition);
  if (query.skip_nan && !has_integers()) conditions_.push_back("not isnan(" + part::value() + ")");
  if (query.skip_nan && is_weighted_) conditions_.push_back("not isnan(" + part::weight() + ")");

  for (Variable& variable : fields_in(source, definitions_)) supply_.variables.push_back(std::move(variable));
  const std::vector<const Field*> models =
      supply_.variables.empty() ? models_of(source)
                                : std::vector{field != nullptr ? field : widest_of(supply_.variables)};
  if (models.empty()) source.field(query.value);
  supply_.model = models[0];
  supply_.fields(source);
  if (!supply_.model->failure.empty()) return;
  const Region region(source, *supply_.model, options_.bounds, {});
  add_built_ins();

  // Only here are the other fields' names wanted, for a message to suggest.
  Supply named = supply_;
  if (!definitions_.inputs().empty()) named.add_unread_names(source);
  try {
    check_text(source, named, definitions_, options_);
  } catch (const TextError&) {
    refuse_slips(query, named);
    throw;
  }
  if (models.size() > 1)
    source.refuse("has fields of several shapes, and " + query.value +
                  " names none whose cells it could mean");
}

Subject::Subject(const Source& source, Supply supply, Numbers numbers, StreamOptions options)
    : source_(&source), options_(std::move(options)), supply_(std::move(supply)), numbers_(numbers) {
  supply_.variables.push_back({unquoted(part::value()), supply_.model});
  add_built_ins();
}

std::string Subject::coordinate(int axis) { return "`coordinate " + std::to_string(axis) + '`'; }

/// A word such as group/u parses, but with no field in it, it was more likely meant as a name.
void Subject::refuse_slips(const Query& query, const Supply& named) const {
  const auto is_slip = [&](const std::string& word) {
    if (word.empty() || source_->find(word) != nullptr || !has_only_letters_of_names(word)) return false;
    try {
      const DiagnosticText text("`the word` = " + word);
      if (fields_in(*source_, text).empty()) check_text(*source_, named, text, options_);
      return false;
    } catch (const Error&) {
      return true;
    }
  };
  for (const std::string& word : {query.value, query.weight}) {
    if (is_slip(word)) source_->field(word);
  }
  for (const std::string& condition : query.where) {
    const std::string last = condition.substr(condition.find_last_of("<>= ") + 1);
    if (!is_slip(last)) continue;
    source_->refuse(std::string("has no field ")
                        .append(last)
                        .append(", and expected one or a number at the end of ")
                        .append(condition) +
                    suggest_nearest(last, source_->contents().names));
  }
}

void Subject::bind(const std::string& name, const std::string& word) {
  if (source_->find(word) != nullptr || !is_one_expression(word)) {
    supply_.variables.push_back({unquoted(name), &source_->field(word)});
    return;
  }
  try {
    define(name, word);
  } catch (const TextError&) {
    if (has_only_letters_of_names(word)) source_->field(word);
    throw;
  }
}

void Subject::define(const std::string& name, const std::string& expression) {
  try {
    definitions_.add(name + " = " + expression);
  } catch (const Error& error) {
    throw TextError(source_->path(), error);
  }
}

void Subject::add_condition(const std::string& condition) {
  const std::string& name =
      conditions_.emplace_back("`condition " + std::to_string(conditions_.size() + 1) + '`');
  const std::optional<Condition> simple = Condition::parse(condition);
  if (simple && source_->find(simple->field) != nullptr) {
    const Field& field = source_->field(simple->field);
    if (!field.failure.empty()) source_->refuse(field.failure);
    supply_.variables.push_back(simple->as_variable(unquoted(name), field));
  } else if (is_one_expression(condition)) {
    define(name, condition);
  } else {
    source_->field(simple ? simple->field : condition);
  }
}

/// A field that an expression uses may hide a built-in name, which the reductions need all the same.
void Subject::add_built_ins() {
  const Grid* const cells = &grid();
  for (int axis = 0; axis < cells->rank(); ++axis) {
    if (!supply_.has(cells->axes[axis].name)) continue;
    supply_.variables.push_back(by_site(coordinate(axis), [cells, axis](const Site& site) {
      return cells->line(site.block, axis).position(site.cell[axis]);
    }));
  }
  if (!has_volumes() || !supply_.has("volume") || supply_.add_measure(unquoted(part::volume()), options_))
    return;
  supply_.variables.push_back(by_site(part::volume(), [cells](const Site& site) {
    double volume = 1;
    for (int axis = 0; axis < cells->rank(); ++axis)
      volume *= cells->line(site.block, axis).factors[site.cell[axis]];
    return volume;
  }));
}

void Request::add(const std::string& name, const std::string& reduction, const std::string& argument,
                  const Options& options) {
  std::string where = options.where;
  for (const std::string& condition : subject_->conditions_)
    where += (where.empty() ? "" : " and ") + condition;
  std::string inside = argument;
  for (const auto& [option, given] : {std::pair{"weight", options.weight}, {"where", where}, {"by", by_}}) {
    if (!given.empty()) inside.append(inside.empty() ? "" : ", ").append(option).append(" = ").append(given);
  }
  lines_ += DiagnosticText::quote(result_name(name)) + " = " + reduction + '(' + inside + ")\n";
}

void Request::add_weighted(const std::string& name, const std::string& reduction,
                           const std::string& argument) {
  add(name, reduction, argument, {.weight = subject_->is_weighted() ? part::weight() : ""});
}

std::string Request::derive(const std::string& name,
                            std::function<const double*(const Computation&)> compute) {
  const std::string own = "the " + name;
  if (!supply_.has(own)) supply_.variables.push_back({own, supply_.model, std::move(compute)});
  return DiagnosticText::quote(own);
}

void Request::evaluate() {
  if (lines_.empty()) return;
  DiagnosticText text = subject_->definitions_;
  text.add(lines_);
  const Grid& grid = subject_->grid();
  const auto stand_for = [&](const std::string& name, const std::string& built_in) {
    if (!supply_.has(unquoted(name))) text.add(name + " = " + DiagnosticText::quote(built_in));
  };
  for (int axis = 0; axis < grid.rank(); ++axis) stand_for(Subject::coordinate(axis), grid.axes[axis].name);
  if (subject_->has_volumes()) stand_for(part::volume(), "volume");
  results_ = evaluate_on(subject_->source(), supply_, text, subject_->options());
}

}  // namespace blockfold::formats::detail
