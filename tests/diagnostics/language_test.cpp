#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "diagnostics/cells.hpp"
#include "support/exact_oracle.hpp"

// NOLINTBEGIN(performance-inefficient-string-concatenation): the texts are built once.

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

NamedColumns small_gas() { return {{"rho", {1, 2, 3, 6}}, {"p", {4, -2, 0, 8}}}; }

std::string refusal_of(const std::string& text) {
  return error_of([&] { evaluate_row(text, small_gas()); });
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int copy = 0; copy < count; ++copy) all += text;
  return all;
}

TEST(Language, OperatorsHavePythonsPrecedence) {
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, double>>{{"-a^2", -9},
                                                   {"2^a^2", 512},
                                                   {"2**-a", 0.125},
                                                   {"a - 2 - 1", 0},
                                                   {"a / 2 * 4", 6},
                                                   {"1 + a * 2", 7},
                                                   {"1 < a < 2", 0},
                                                   {"4 > a >= 3 != 1", 1},
                                                   {"not a == 2", 1},
                                                   {"not a and 0", 0},
                                                   {"a or a and 0", 1},
                                                   {"+-+a", -3},
                                                   {"a^0", 1},
                                                   {"a^-2", 1.0 / 9},
                                                   {"a^33", 5559060566555523},
                                                   {"(a + 1)^.5", 2},
                                                   {"1.e1 + 2E-1", 10.2},
                                                   {"if(a - 3, 1, pi)", std::numbers::pi},
                                                   {"isnan(minimum(0 / 0, a))", 1},
                                                   {"isnan(maximum(a, 0 / 0))", 1},
                                                   {"1 / minimum(a * 0, -0) < 0", 1},
                                                   {"1 / maximum(-0, a * 0) > 0", 1}}) {
    // Of a field, of a result, and of a constant.
    EXPECT_EQ(evaluate_row("r = max(" + text + ")", {{"a", {3}}})["r"].value(), value) << text;
    EXPECT_EQ(evaluate_row("a = max(b)\nr = 0 * a + (" + text + ")", {{"b", {3}}})["r"].value(), value)
        << text;
    EXPECT_EQ(evaluate_row("r = max(" + text + ")\na = 3", {{"b", {0}}})["r"].value(), value) << text;
  }
}

TEST(Language, ResultsFeedFieldsTablesAndBins) {
  int passes = 0;
  const auto results = evaluate_row(R"(
    dense = count(where = rho > average)  # The order is free.
    average = mean(rho)
    excess = rho - average
    halves = bins(rho, 2, min(rho), max(rho))
    ratio = sum(p, by = halves) / count(by = halves) + time
    rho_sum = sum(rho)
    p = sum(2))",
                                    {{"rho", {1, 2, 3, 6}}}, {.time = 10}, &passes);
  EXPECT_EQ(passes, 2);
  EXPECT_EQ(results["dense"].kind, bf::Diagnostic::Kind::count);
  EXPECT_EQ(results["dense"].value(), 1);
  EXPECT_THAT(results["ratio"].axes[0].edges, ElementsAre(1, 3.5, 6));
  EXPECT_EQ(results["ratio"].axes[0].key, "rho");
  EXPECT_EQ(results["ratio"].value(1), 18);
  EXPECT_TRUE(std::isnan(results["ratio"].value(results["ratio"].axes[0].under())));
  EXPECT_EQ(results.find("excess"), nullptr);
  EXPECT_THAT(error_of([&] { results["avreage"]; }), HasSubstr("did you mean average?"));
  EXPECT_THAT(error_of([&] { results["ratio"].value(); }), HasSubstr("ratio takes 1 indices, not 0"));
  EXPECT_THAT(error_of([&] { results["ratio"].value(5); }), HasSubstr("no entry 5"));
}

TEST(Language, OnlyWhatIsWantedIsComputed) {
  const std::string text = "rho = sum(rho)\nlate = sum(p - mean(p)) + time";
  int passes = 0;
  const auto results = evaluate_row(text, small_gas(), {.only = {{"rho"}}}, &passes);
  EXPECT_EQ(passes, 1);
  ASSERT_EQ(results.all.size(), 1U);
  EXPECT_EQ(results["rho"].value(), 12);
  EXPECT_THAT(error_of([&] { evaluate_row(text, small_gas(), {.only = {{"lat"}}}); }),
              HasSubstr("did you mean late?"));
  EXPECT_THAT(bf::DiagnosticText(text + "\nb = late").inputs(), ElementsAre("rho", "p", "time"));
}

TEST(Language, AskingForADerivedFieldSaysHowToReduceIt) {
  const std::string text = "heat = p / rho\ns = sum(p)\n";
  const auto advice = testing::AllOf(HasSubstr("there is no result heat"), HasSubstr("as in m = mean(heat)"));
  EXPECT_THAT(error_of([&] { evaluate_row(text, small_gas())["heat"]; }), advice);
  EXPECT_THAT(error_of([&] { evaluate_row(text, small_gas(), {.only = {{"heat"}}}); }), advice);
  EXPECT_THAT(error_of([&] { evaluate_row(text + "head = max(p)", small_gas())["heat"]; }),
              testing::AllOf(advice, HasSubstr("did you mean head?")));
}

TEST(Language, VariablesHideBuiltInNames) {
  const auto results =
      evaluate_row("a = integral(x + pi)", {{"x", {1, 2}}, {"pi", {3, 3}}, {"volume", {10, 100}}});
  EXPECT_EQ(results["a"].value(), 540);
  EXPECT_EQ(evaluate_row("a = integral(rho)\nvolume = x + 1", small_gas())["a"].value(), 38);
  // So does a derived field, and a result that is not of the built-in name.
  EXPECT_EQ(evaluate_row("x = x + 1\na = sum(x)", small_gas())["a"].value(), 10);
  EXPECT_EQ(evaluate_row("x = sum(p)\na = 2 * x", small_gas())["a"].value(), 20);
}

TEST(Language, TextFromWindowsGivesTheSameResults) {
  const std::string windows = "# \xc3\xa9\r\n\r\na\t= sum(rho**2)\r\nb = a + 1\r\n";
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char letter : windows) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& text : {windows, "\xef\xbb\xbf" + windows, little, big})
    expect_same_results(evaluate_row(text, small_gas()),
                        evaluate_row("a = sum(rho^2)\nb = a + 1", small_gas()));
  EXPECT_THAT(refusal_of("a = 1\r\n\r\nb = c\r\n"), HasSubstr("line 3: unknown name c"));
}

TEST(Language, PastedSpacesAreSpaces) {
  for (const std::string space : {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x8b"})
    EXPECT_EQ(evaluate_row(space + "a" + space + "= sum(rho)" + space, small_gas())["a"].value(), 12);
}

TEST(Language, AnyNameCanBeQuoted) {
  for (const std::string name :
       {"Y(H2O)", "a`b``", "`", "# not", "two\nlines", "and", "sum", "", "\xcf\x81"}) {
    const std::string quoted = bf::DiagnosticText::quote(name);
    const std::string label = bf::DiagnosticText::quote("of " + name);
    EXPECT_EQ(
        evaluate_row(label + " = sum(" + quoted + ") # `\nb = 1", {{name, {1, 2}}})["of " + name].value(), 3);
  }
}

TEST(BadText, ShowsTheLineACaretAndTheNearestName) {
  EXPECT_EQ(refusal_of("a = 1\n`\xcf\x81` =\tsum(roh)"),
            "blockfold::Diagnostics: line 2: unknown name roh; did you mean rho?\n"
            "  `\xcf\x81` = sum(roh)\n"
            "            ^");
  EXPECT_THAT(error_of([] { bf::DiagnosticText("a = 1").add("\na = 2", "deck.toml"); }),
              HasSubstr("line 2 of deck.toml: a is defined already, on line 1"));
  EXPECT_LT(refusal_of("a = " + repeated("p + ", 999) + "q" + repeated(" + p", 999)).size(), 400U);
}

TEST(BadText, IsRefusedWithItsCause) {
  // The caret is expected where the @ is.
  for (auto [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"@sum(rho)", "must be a definition"},
           {"a = sum(rho) +@", "the line ends"},
           {"a = sum@(rho", "not closed"},
           {"a = sum(rho)@)", "expected an operator"},
           {"a = @2rho", "not a number"},
           {"a = @1e999", "cannot hold"},
           {"a = @`rho", "never closed"},
           {"a = p @&& p", "and, or and not"},
           {"a = count(where = p @= 1)", "written =="},
           {"a = sum(where = p, @rho)", "cannot follow"},
           {"a = @maen(rho)", "unknown function maen; did you mean mean?"},
           {"a = sum(@temperature)", "the variables are p, rho"},
           {"a = sum(@theta)", "the coordinates here are x"},
           {"a = @a + 1", "cycle"},
           {"a = b\nb = c\nc = 1 + @a", "cycle: a -> b -> c -> a"},
           {"p = sum(p)\nb = sum(@p)", "rename that definition"},
           {"x = mean(x)\nb = count(where = @x > 0.5)", "rename that definition"},
           {"radius = max(radius(1))\nb = sum(@radius)", "rename that definition"},
           {"level = max(level)\nb = sum(p, where = @level == 0)", "rename that definition"},
           {"radius = l2(p)\nb = sum(p, by = bins(@radius, 4, 0, 1))", "this key is a result"},
           {"a = @floor(p)", "the functions are abs, sqrt"},
           {"a = 1 + @median(rho, weight = p)", "line 1: a median or quantile cannot take a negative weight"},
           {"a = @sum(rho, p)", "sum takes 1 argument, not 2"},
           {"a = @max(rho, p)", "use maximum"},
           {"a = @count(p > 0)", "after where ="},
           {"a = @atan2(p)", "takes 2 arguments"},
           {"a = sqrt(p, @where = p)", "belongs to a reduction"},
           {"a = max(p, @weight = p)", "weights mean nothing"},
           {"a = integral(p, @weight = p)", "its weight is the volume"},
           {"a = sum(p, @wieght = p)", "did you mean weight?"},
           {"a = sum(p, where = p, @where = p)", "given twice"},
           {"a = @integral(p)", "no volumes: it is a row"},
           {"a = sum(p) * @time", "write a number in its place, or give it as in evaluate({.time = t})"},
           {"a = sum(p, by = @rho)", "expected a grouping"},
           {"a = sum(@bins(p, 1, 0, 1))", "a grouping is not a value"},
           {"a = sum(p, by = @[])", "one or two"},
           {"a = sum(p, by = [cells(x), @cells(x, level = 1)])", "already"},
           {"a = sum(p, by = cells(@p))", "name of a coordinate: x"},
           {"a = sum(p, by = cells(x, level = @-1))", "whole number"},
           {"a = sum(p, by = bins(p, @2.5, 0, 1))", "not 2.5"},
           {"a = sum(p, by = bins(p, 2, @p, 1))", "single number"},
           {"a = sum(p, by = bins(p, 2, @1, 1))", "increasing"},
           {"a = sum(p, by = logbins(p, 2, @min(p), 1))", "positive"},
           {"a = sum(p, by = @cells(x, level = 40))", "too large for memory"},
           {"a = sum(p, by = @[bins(p, 1e5, 0, 1), bins(rho, 1e5, 0, 1)])", "too large for memory"},
           {"a = quantile(p, @1.5)", "from 0 to 1"},
           {"a = p * @sum(p, by = cells(x))", "a table cannot"},
           {"a = sum(p, by = cells(x)) / @sum(p, by = bins(p, 4, 0, 1))", "different groupings"},
           {"a = 1 + @fingerprint(p)", "not a number"},
           {"a = sum(@radius(0, 0))", "takes 1 coordinates"}}) {
    const std::size_t at = text.find('@');
    const std::size_t column = at - (text.rfind('\n', at) + 1);
    const std::string message = refusal_of(text.erase(at, 1));
    EXPECT_THAT(message, HasSubstr(cause));
    EXPECT_THAT(message, testing::EndsWith("\n" + std::string(2 + column, ' ') + "^"));
  }
  std::string tables = "g = [bins(p, 16000, 0, 1), bins(rho, 16000, 0, 1)]\n";
  for (int line = 0; line < 5'000; ++line)
    tables += 't' + std::to_string(line) + " = sum(p + " + std::to_string(line) + ", by = g)\n";
  EXPECT_THAT(refusal_of(tables), HasSubstr("too large for memory: with it"));
}

TEST(BadText, AnIntegralDoesNotPassOverAVolumeThatTheTextDefines) {
  const auto with_volumes = [](const std::string& text) {
    return evaluate_row(text, {{"rho", {1, 2}}, {"volume", {10, 100}}});
  };
  for (const std::string volume : {"2", "volume * rho"}) {
    EXPECT_THAT(error_of([&] { with_volumes("mass = integral(rho)\nvolume = " + volume); }),
                HasSubstr("line 1: integral may mean the cells' own volume or the definition on line 2"));
  }
  const auto results = with_volumes("mass = integral(rho)\nvolume = integral(1)");
  EXPECT_EQ(results["mass"].value(), 210);
  EXPECT_EQ(results["volume"].value(), 110);
}

TEST(BadText, HasLimitsFarAboveRealUse) {
  EXPECT_EQ(evaluate_row("a = sum" + repeated("(", 200) + "p" + repeated(")", 200), small_gas())["a"].value(),
            10);
  EXPECT_EQ(evaluate_row("a = sum(p" + repeated(" + p", 19'999) + ")", small_gas())["a"].value(), 200'000);
  std::string chain = "d0 = sum(d1)\n";
  for (int line = 1; line < 9'999; ++line)
    chain += "d" + std::to_string(line) + " = 1 + d" + std::to_string(line + 1) + "\n";
  EXPECT_EQ(evaluate_row(chain + "d9999 = p", small_gas())["d0"].value(), 40'002);
  EXPECT_THAT(refusal_of(chain + "d9999 = p\ne = 1"), HasSubstr("at most 10000 definitions"));
  for (const std::string opening : {"(", "-", "not ", "p^", "abs(", "["})
    EXPECT_THAT(refusal_of("a = " + repeated(opening, 5'000)), HasSubstr("at most 200 deep"));
  EXPECT_THAT(refusal_of(repeated("#", (1 << 20) + 1)), HasSubstr("at most 1048576"));
  EXPECT_THAT(refusal_of("a = p" + repeated("+p", 100'000)), HasSubstr("at most 100000"));
}

TEST(BadText, SeededDamageGivesResultsOrOneError) {
  const std::string sound =
      "t = `p` / rho^2 # c\nm = mean(t, weight = rho, where = not t > 1 or p <= .5e1)\n"
      "g = [logbins(rho, 4, 1e-3, max(rho)), cells(x, level = 1)]\nq = quantile(if(p, t, -m), 0.5, by = g) / "
      "2\n";
  std::mt19937_64 random(18);
  int refused = 0;
  for (int trial = 0; trial < 3'000; ++trial) {
    std::string text = sound;
    for (auto edits = 1 + random() % 2; edits > 0; --edits) {
      const std::string other = random() % 4 == 0 ? std::string(1, static_cast<char>(random()))
                                                  : sound.substr(random() % sound.size(), random() % 4);
      text.replace(random() % text.size(), random() % 3, other);
    }
    try {
      evaluate_row(text, small_gas());
    } catch (const bf::Error& error) {
      ++refused;
      ASSERT_THAT(error.what(), testing::MatchesRegex("blockfold::Diagnostics: line [0-9]+: .*\\^")) << text;
    }
  }
  EXPECT_GT(refused, 1'500);
  EXPECT_LT(refused, 2'950);
}

/// An expression, and its value in each cell by plain C++.
struct RandomField {
  std::string text;
  std::vector<double> values;
};

RandomField random_field(const std::vector<RandomField>& earlier, std::mt19937_64& random) {
  using Rule = double (*)(double, double, double);
  static const std::vector<std::pair<std::string, Rule>> forms{
      {"(A + B)", [](double a, double b, double) { return a + b; }},
      {"(A - B)", [](double a, double b, double) { return a - b; }},
      {"(A * B)", [](double a, double b, double) { return a * b; }},
      {"(A / B)", [](double a, double b, double) { return a / b; }},
      {"(-A^3)", [](double a, double, double) { return -(a * a * a); }},
      {"(abs(A)^sin(B))", [](double a, double b, double) { return std::pow(std::fabs(a), std::sin(b)); }},
      {"sqrt(abs(A))", [](double a, double, double) { return std::sqrt(std::fabs(a)); }},
      {"exp(cos(A))", [](double a, double, double) { return std::exp(std::cos(a)); }},
      {"log(abs(A))", [](double a, double, double) { return std::log(std::fabs(a)); }},
      {"log10(abs(A))", [](double a, double, double) { return std::log10(std::fabs(a)); }},
      {"atan2(A, B)", [](double a, double b, double) { return std::atan2(a, b); }},
      {"minimum(A, B)", [](double a, double b,
                           double) { return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b; }},
      {"if(A <= B or C > 1, B, C)", [](double a, double b, double c) { return a <= b || c > 1 ? b : c; }},
      {"(A != B and not C < 0)",
       [](double a, double b, double c) { return a != b && !(c < 0) ? 1.0 : 0.0; }}};
  const auto& [form, rule] = forms[random() % forms.size()];
  const RandomField* operands[3];
  for (const RandomField*& operand : operands) operand = &earlier[random() % earlier.size()];
  RandomField field;
  for (const char letter : form)
    field.text += letter >= 'A' && letter <= 'C' ? operands[letter - 'A']->text : std::string(1, letter);
  for (std::size_t cell = 0; cell < operands[0]->values.size(); ++cell)
    field.values.push_back(
        rule(operands[0]->values[cell], operands[1]->values[cell], operands[2]->values[cell]));
  return field;
}

TEST(Language, SeededExpressionsMatchPlainArithmeticAndExactSums) {
  std::mt19937_64 random(7);
  for (int trial = 0; trial < 40; ++trial) {
    const auto cells = static_cast<std::int64_t>(1 + random() % 1'500);
    const NamedColumns columns{{"a", spread_values<double>(cells, -3, 3, random)},
                               {"b", spread_values<double>(cells, -40, 40, random)}};
    std::vector<RandomField> fields{
        {"a", columns.at("a")}, {"b", columns.at("b")}, {"0.3", std::vector(cells, 0.3)}};
    std::string text;
    for (int line = 0; line < 10; ++line) {
      fields.push_back(random_field(fields, random));
      text += "s" + std::to_string(fields.size() - 1) + " = sum(" + fields.back().text + ")\n";
    }
    const auto results = evaluate_row(text, columns);
    for (std::size_t line = 3; line < fields.size(); ++line)
      EXPECT_TRUE(
          within_ulps(results["s" + std::to_string(line)].value(), exact_oracle(fields[line].values).sum, 0))
          << fields[line].text;
  }
}

TEST(Language, WeightedSumsOfProductsRoundEachOperation) {
  std::mt19937_64 random(5);
  const double infinity = std::numeric_limits<double>::infinity();
  for (const int cells : {16, 1'024, 2'500}) {
    for (const double odd : {1.0, 0.0, 1e-310, 1e200, infinity, std::nan("")}) {
      NamedColumns columns;
      for (const char* name : {"a", "b", "w"}) columns[name] = spread_values<double>(cells, -3, 3, random);
      columns["a"][cells / 2] = odd;
      const auto expected = [&](const std::string& left, const std::string& right) {
        std::vector<double> terms(cells);
        for (int cell = 0; cell < cells; ++cell)
          terms[cell] = columns[left][cell] * columns[right][cell] * columns["w"][cell];
        return exact_oracle(terms).sum;
      };
      // The last product has a second reader.
      const auto results = evaluate_row(
          "aw = sum(a * w, weight = w)\nab = sum(a * b, weight = w)\nbb = sum(b^2, weight = w)\ntop = "
          "max(b^2)",
          columns);
      for (const std::string name : {"aw", "ab", "bb"})
        EXPECT_TRUE(within_ulps(results[name].value(), expected({name[0]}, {name[1]}), 0)) << name << odd;
      const double largest = std::ranges::max(columns["b"], {}, [](double b) { return b * b; });
      EXPECT_EQ(results["top"].value(), largest * largest);
    }
  }
}

}  // namespace
}  // namespace test

// NOLINTEND(performance-inefficient-string-concatenation)
