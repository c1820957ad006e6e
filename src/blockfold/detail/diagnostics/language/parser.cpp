#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/language/syntax.hpp>
#include <blockfold/detail/diagnostics/language/tokens.hpp>

namespace blockfold::detail::diagnostics {
namespace {

struct Operator {
  std::string_view symbol;
  Op op;
  bool swaps = false;
};

// NOLINTBEGIN(misc-no-recursion): `nested` limits the depth.

/// Recursive descent, with a member for each of Python's levels of precedence. Each returns a term's number.
class Parser {
 public:
  explicit Parser(Definition& definition) : definition_(&definition), tokens_(tokens_of(definition)) {}

  /// False if the line is empty.
  bool parse_line() {
    if (next().kind == Token::Kind::end) return false;
    if (next().kind != Token::Kind::name || !tokens_[1].is("="))
      refuse("a line must be a definition, such as mass = integral(rho)");
    definition_->name = next().text;
    definition_->name_at = next().begin;
    at_ = 2;
    disjunction();
    if (next().kind != Token::Kind::end) refuse_after_expression("an operator or the end of the line");
    return true;
  }

 private:
  using Level = int (Parser::*)();

  const Token& next() const { return tokens_[at_]; }
  [[noreturn]] void refuse(const std::string& problem) const { definition_->refuse(next().begin, problem); }

  [[noreturn]] void refuse_after_expression(const std::string& expected) const {
    refuse(next().is("=") ? "a comparison is written ==, and an option goes among a reduction's arguments"
                          : "expected " + expected);
  }

  bool take(std::string_view symbol) {
    const bool found = next().is(symbol);
    at_ += found ? 1 : 0;
    return found;
  }

  const Operator* take(const std::initializer_list<Operator>& operators) {
    const auto* found =
        std::ranges::find_if(operators, [&](const Operator& one) { return take(one.symbol); });
    return found != operators.end() ? found : nullptr;
  }

  int add(Term term) {
    term.end = tokens_[at_ - 1].end;
    definition_->terms.push_back(std::move(term));
    return static_cast<int>(definition_->terms.size()) - 1;
  }

  int add(Op op, std::size_t begin, std::vector<int> operands) {
    return add({.kind = Term::Kind::operation, .begin = begin, .op = op, .arguments = std::move(operands)});
  }

  int nested(Level level) {
    if (++depth_ > most_nesting) {
      refuse("an expression may be nested at most " + std::to_string(most_nesting) +
             " deep; give a part of it a line of its own");
    }
    const int term = (this->*level)();
    --depth_;
    return term;
  }

  int from_the_left(Level operand, const std::initializer_list<Operator>& operators) {
    const std::size_t begin = next().begin;
    int left = (this->*operand)();
    while (const Operator* found = take(operators)) left = add(found->op, begin, {left, (this->*operand)()});
    return left;
  }

  int disjunction() { return from_the_left(&Parser::conjunction, {{"or", Op::either}}); }
  int conjunction() { return from_the_left(&Parser::negation, {{"and", Op::both}}); }

  int negation() {
    const std::size_t begin = next().begin;
    if (!take("not")) return comparison();
    const int operand = nested(&Parser::negation);
    return add(Op::equal, begin, {operand, add({.kind = Term::Kind::number, .begin = begin})});
  }

  /// `a < b < c` is `a < b and b < c`.
  int comparison() {
    const std::initializer_list<Operator> operators{{"<", Op::less},       {"<=", Op::less_equal},
                                                    {">", Op::less, true}, {">=", Op::less_equal, true},
                                                    {"==", Op::equal},     {"!=", Op::unequal}};
    const std::size_t begin = next().begin;
    int left = sum();
    int whole = -1;
    while (const Operator* found = take(operators)) {
      const int right = sum();
      const int link = add(found->op, begin, {found->swaps ? right : left, found->swaps ? left : right});
      whole = whole < 0 ? link : add(Op::both, begin, {whole, link});
      left = right;
    }
    return whole < 0 ? left : whole;
  }

  int sum() { return from_the_left(&Parser::product, {{"+", Op::add}, {"-", Op::subtract}}); }
  int product() { return from_the_left(&Parser::factor, {{"*", Op::multiply}, {"/", Op::divide}}); }

  int factor() {
    const std::size_t begin = next().begin;
    if (take("-")) return add(Op::negate, begin, {nested(&Parser::factor)});
    if (take("+")) return nested(&Parser::factor);
    const int base = atom();
    return take("^") ? add(Op::power, begin, {base, nested(&Parser::factor)}) : base;
  }

  int atom() {
    const Token& token = next();
    if (token.kind == Token::Kind::end) refuse("the line ends where a value should be");
    if (token.kind == Token::Kind::symbol && !token.is("(") && !token.is("["))
      refuse("expected a number, a name or (");
    ++at_;
    if (token.kind == Token::Kind::number)
      return add({.kind = Term::Kind::number, .begin = token.begin, .number = token.number});
    if (token.is("[")) return with_arguments({.kind = Term::Kind::list, .begin = token.begin}, "]");
    if (token.is("(")) {
      const int inner = nested(&Parser::disjunction);
      close(token, ")", "an operator or )");
      return inner;
    }
    if (take("("))
      return with_arguments({.kind = Term::Kind::call, .begin = token.begin, .name = token.text}, ")");
    return add({.kind = Term::Kind::name, .begin = token.begin, .name = token.text});
  }

  int with_arguments(Term term, const std::string& closing) {
    const Token& opening = tokens_[at_ - 1];
    while (!next().is(closing) && next().kind != Token::Kind::end) {
      const Token& first = next();
      if (term.kind == Term::Kind::call && first.kind == Token::Kind::name && tokens_[at_ + 1].is("=")) {
        at_ += 2;
        term.options.push_back({first.text, first.begin, nested(&Parser::disjunction)});
      } else {
        if (!term.options.empty()) refuse("an argument cannot follow an option");
        term.arguments.push_back(nested(&Parser::disjunction));
      }
      if (!take(",")) break;
    }
    close(opening, closing, "an operator, a comma or " + closing);
    return add(std::move(term));
  }

  void close(const Token& opening, const std::string& closing, const std::string& expected) {
    if (next().kind == Token::Kind::end)
      definition_->refuse(opening.begin, "this " + opening.text + " is not closed on its line");
    if (!take(closing)) refuse_after_expression(expected);
  }

  Definition* definition_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Definition> parse(std::string_view text, std::string_view origin) {
  const std::string of_origin = origin.empty() ? "" : " of " + std::string(origin);
  if (text.size() > most_text_bytes) {
    fail("Diagnostics", "the text" + of_origin + " has " + std::to_string(text.size()) +
                            " bytes, but may have at most " + std::to_string(most_text_bytes));
  }
  const std::string whole = as_utf8(text);
  std::vector<Definition> definitions;
  std::size_t number = 1;
  for (std::string_view rest = whole; !rest.empty(); ++number) {
    Definition definition;
    definition.where = "line " + std::to_string(number) + of_origin;
    definition.line = take_line(rest);
    number += std::ranges::count(definition.line, '\n');
    if (Parser(definition).parse_line()) definitions.push_back(std::move(definition));
  }
  return definitions;
}

}  // namespace blockfold::detail::diagnostics
