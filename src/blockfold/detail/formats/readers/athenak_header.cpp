#include <blockfold/detail/formats/readers/athenak_header.hpp>

#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include <blockfold/detail/formats/raw/scanner.hpp>

namespace blockfold::formats::detail {
namespace {

/// Lines of "key = value".
class Settings {
 public:
  explicit Settings(const Scanner& text) : text_(&text) {}

  void add(const std::string& prefix, std::string_view line) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos)
      values_[prefix + std::string(stripped(line.substr(0, equals)))] = stripped(line.substr(equals + 1));
  }

  const std::string& text(const std::string& key) const {
    if (!values_.contains(key)) text_->refuse("lacks " + key + " in its header");
    return values_.at(key);
  }

  std::string text_or_nothing(const std::string& key) const { return values_.contains(key) ? text(key) : ""; }

  std::int64_t integer(const std::string& key, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> usual = {}) const {
    return usual && !values_.contains(key) ? *usual : text_->as_integer(text(key), key, least, most);
  }

  double real(const std::string& key) const { return text_->as_real(text(key), key); }

  bool is_true(const std::string& key) const {
    return text_or_nothing(key).find_first_of("tT123456789") == 0;
  }

  int bytes_of_real(const std::string& key) const {
    if (text(key) != "4" && text(key) != "8")
      text_->refuse("has " + excerpt(text(key)) + " for " + key + ", which must be 4 or 8");
    return text(key) == "4" ? 4 : 8;
  }

 private:
  const Scanner* text_;
  std::map<std::string, std::string> values_;
};

constexpr std::int64_t longest_deck = 1 << 22;

}  // namespace

AthenakHeader AthenakHeader::read(const RawFile& file) {
  Scanner text(file);
  const std::string first = text.line("the first line");
  if (!first.starts_with(signature)) text.refuse("is not an AthenaK file");
  Settings settings(text);
  settings.add("", std::string_view(first).substr(signature.size()));
  if (settings.text("version") != "1.1")
    text.refuse("has version " + excerpt(settings.text("version")) + ", and only 1.1 is known");
  settings.add("", text.line("the header"));
  // The count takes in its own line, but not that of the number of variables.
  for (std::int64_t left = settings.integer("size of preheader", 1, 64); left > 0; --left)
    settings.add("", text.line("the header"));

  AthenakHeader header;
  header.time = settings.real("time");
  header.cycle = settings.integer("cycle", 0, Scanner::unbounded);
  header.location_bytes = settings.bytes_of_real("size of location");
  header.variable_bytes = settings.bytes_of_real("size of variable");
  header.coarsening = settings.integer("coarsening factor", 1, 1 << 16, 1);
  const std::int64_t variables = settings.integer("number of variables", 1, 1 << 14);
  text.expect("variables:");
  header.names = words_of(text.line("the names of the variables"));
  if (std::ssize(header.names) != variables) {
    text.refuse("has " + std::to_string(header.names.size()) + " names for " + std::to_string(variables) +
                " variables");
  }
  settings.add("", text.line("the header"));
  header.deck_begin = text.skip(settings.integer("header offset", 0, longest_deck), 1, "its input deck");
  header.deck_end = text.offset();
  return header;
}

bool AthenakHeader::is_of_same_output(const AthenakHeader& other) const {
  return time == other.time && cycle == other.cycle && location_bytes == other.location_bytes &&
         variable_bytes == other.variable_bytes && coarsening == other.coarsening && names == other.names;
}

AthenakDeck AthenakDeck::read(const RawFile& file, const AthenakHeader& header) {
  Scanner text(file, header.deck_begin);
  Settings settings(text);
  AthenakDeck deck;
  for (std::string section; text.offset() < header.deck_end;) {
    const std::string whole = text.line("its input deck");
    const std::string_view line = stripped(std::string_view(whole).substr(0, whole.find('#')));
    if (line.starts_with('<')) {
      section = std::string(line.substr(0, 64)) + ' ';
      deck.is_curved = deck.is_curved || line == "<adm>" || line == "<z4c>";
    } else if (section.starts_with("<output")) {
      settings.add(section, line);
      const std::string block = settings.text_or_nothing(section + "gid");
      deck.writes_one_block =
          deck.writes_one_block || (!block.empty() && !block.starts_with('-') &&
                                    settings.text_or_nothing(section + "file_type").ends_with("bin"));
    } else {
      settings.add(section, line);
    }
  }
  if (text.offset() != header.deck_end)
    text.refuse("has an input deck that does not end at its header offset");

  deck.is_curved =
      deck.is_curved || (settings.is_true("<coord> general_rel") && !settings.is_true("<coord> minkowski"));
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name{'x', static_cast<char>('1' + axis)};
    Direction& along = deck.along[axis];
    along.lower = settings.real("<mesh> " + name + "min");
    along.upper = settings.real("<mesh> " + name + "max");
    if (!(along.lower < along.upper && std::isfinite(along.upper - along.lower)))
      text.refuse("has a domain with no finite, positive length along " + name);
    along.cells = settings.integer("<mesh> n" + name, 1, 1 << 30);
    if (along.cells == 1) continue;
    along.ghosts = settings.integer("<mesh> nghost", 1, 64, 2);
    along.block_cells = settings.integer("<meshblock> n" + name, 2, 1 << 30, along.cells);
    if (along.cells % along.block_cells != 0) {
      text.refuse("has blocks of " + std::to_string(along.block_cells) + " cells along " + name +
                  ", which do not divide its root grid of " + std::to_string(along.cells));
    }
  }
  return deck;
}

}  // namespace blockfold::formats::detail
