#include "common/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pwd.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include <blockfold/core/messages.hpp>

namespace apps {

namespace {

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines(1);
  for (const char letter : text) {
    if (letter == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += letter;
    }
  }
  return lines;
}

}  // namespace

struct Deck::Contents {
  struct Override {
    std::string text;
    /// Holds the value as its one item.
    toml::array parsed;
  };

  std::string path;
  std::vector<std::string> lines;
  toml::table table;
  std::map<std::string, Override> overrides;

  [[noreturn]] void refuse(const toml::node* node, const std::string& message) const {
    for (const auto& [key, given] : overrides) {
      if (node == given.parsed.get(0))
        throw std::runtime_error(fmt::format("--set {}={}: {}", key, given.text, message));
    }
    const std::string line = node != nullptr ? fmt::format(":{}", node->source().begin.line) : "";
    throw std::runtime_error(fmt::format("{}{}: {}", path, line, message));
  }

  const toml::node* look_up(const std::string& key) const {
    const auto given = overrides.find(key);
    return given != overrides.end() ? given->second.parsed.get(0) : table.at_path(key).node();
  }

  const toml::node& find(const std::string& key) const {
    const toml::node* const node = look_up(key);
    if (node == nullptr) refuse(node, key + " is missing");
    return *node;
  }

  [[noreturn]] void expected(const std::string& key, const std::string& what) const {
    std::ostringstream value;
    value << toml::node_view(find(key));
    refuse(&find(key),
           fmt::format("{} must be {}, not {}", key, what, find(key).is_table() ? "a table" : value.str()));
  }

  /// A value is TOML, or a list without its brackets, or else a string as it stands.
  void add_override(const std::string& setting, const std::vector<std::string>& known) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw std::runtime_error("--set " + setting + ": expected KEY=VALUE");
    const std::string key = trimmed(setting.substr(0, equals));
    if (std::ranges::find(known, key) == known.end())
      throw std::runtime_error("--set " + setting + ": unknown key " + key +
                               blockfold::suggest_nearest(key, known));
    Override& given = overrides[key];
    given.text = trimmed(setting.substr(equals + 1));
    try {
      const toml::table holder = toml::parse("items = [" + given.text + "]");
      const toml::array& items = *holder["items"].as_array();
      given.parsed = items;
      if (items.size() == 1) return;
      given.parsed.clear();
      given.parsed.push_back(items);
    } catch (const toml::parse_error&) {
      given.parsed = toml::array{given.text};
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth.
  void check_keys(const toml::table& section, const std::string& prefix,
                  const std::vector<std::string>& known) const {
    for (const auto& [name, node] : section) {
      // A quoted name with a dot in it is not a path, and would otherwise be accepted and then ignored.
      const bool quoted = name.str().find('.') != std::string_view::npos;
      const std::string key = prefix + (quoted ? fmt::format("\"{}\"", name.str()) : std::string(name.str()));
      if (std::ranges::find(known, key) != known.end()) continue;
      if (!node.is_table()) refuse(&node, "unknown key " + key + blockfold::suggest_nearest(key, known));
      check_keys(*node.as_table(), key + ".", known);
    }
  }
};

namespace {

std::optional<int> to_whole(const toml::node& node, int least) {
  const std::optional<double> number = node.is_number() ? node.value<double>() : std::nullopt;
  if (!number || *number != std::floor(*number) || *number < least ||
      *number > std::numeric_limits<int>::max()) {
    return std::nullopt;
  }
  return static_cast<int>(*number);
}

}  // namespace

Deck::Deck(const std::string& path, const std::vector<std::string>& overrides,
           const std::vector<std::string>& known)
    : contents_(std::make_unique<Contents>()) {
  contents_->path = path;
  if (std::filesystem::is_directory(path)) contents_->refuse(nullptr, "is a folder, not a deck");
  const std::ifstream file(path, std::ios::binary);
  if (!file) contents_->refuse(nullptr, std::generic_category().message(errno));
  std::ostringstream stream;
  stream << file.rdbuf();
  const std::string text = stream.str();
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    contents_->refuse(nullptr, "is UTF-16; save it as UTF-8");
  }
  contents_->lines = lines_of(text);
  try {
    contents_->table = toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    const std::vector<std::string>& lines = contents_->lines;
    const std::string& line = lines[std::clamp<std::size_t>(error.source().begin.line, 1, lines.size()) - 1];
    throw std::runtime_error(fmt::format("{}:{}: {}, in `{}`", path, error.source().begin.line,
                                         error.description(),
                                         line.substr(0, std::min<std::size_t>(line.find('\r'), 80))));
  }
  contents_->check_keys(contents_->table, "", known);
  for (const std::string& setting : overrides) contents_->add_override(setting, known);
}

Deck::~Deck() = default;

bool Deck::has(const std::string& key) const { return contents_->look_up(key) != nullptr; }

double Deck::positive(const std::string& key) const {
  const toml::node& node = contents_->find(key);
  const double number = node.is_number() ? node.value_or(0.0) : 0;
  if (!std::isfinite(number) || number <= 0) contents_->expected(key, "a number above 0");
  return number;
}

int Deck::whole(const std::string& key, int least) const {
  const std::optional<int> number = to_whole(contents_->find(key), least);
  if (!number)
    contents_->expected(key,
                        fmt::format("a whole number from {} to {}", least, std::numeric_limits<int>::max()));
  return *number;
}

std::array<int, 3> Deck::sizes(const std::string& key) const {
  const toml::array* const list = contents_->find(key).as_array();
  std::array<int, 3> sizes{};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::optional<int> size =
        list != nullptr && list->size() == sizes.size() ? to_whole((*list)[axis], 1) : std::nullopt;
    if (!size) contents_->expected(key, "a list of three whole numbers of at least 1");
    sizes[axis] = *size;
  }
  return sizes;
}

std::array<double, 3> Deck::numbers(const std::string& key) const {
  const toml::array* const list = contents_->find(key).as_array();
  std::array<double, 3> numbers{};
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const bool is_number = list != nullptr && list->size() == numbers.size() && (*list)[index].is_number();
    const std::optional<double> number = is_number ? (*list)[index].value<double>() : std::nullopt;
    if (!number || !std::isfinite(*number)) contents_->expected(key, "a list of three finite numbers");
    numbers[index] = *number;
  }
  return numbers;
}

int Deck::choice(const std::string& key, const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, text(key));
  if (found == names.end()) contents_->expected(key, fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<int>(found - names.begin());
}

std::string Deck::text(const std::string& key) const {
  const auto given = contents_->overrides.find(key);
  std::string value =
      contents_->find(key).value_or(given != contents_->overrides.end() ? given->second.text : "");
  if (value.empty()) contents_->expected(key, "a string that is not empty");
  if (std::ranges::any_of(value, [](unsigned char letter) { return letter < ' '; }))
    refuse(key, "has a control character; put a path with backslashes in single quotes");
  return value;
}

std::string Deck::path(const std::string& key) const {
  std::string given = text(key);
  if (given.starts_with('$') || given.find("/$") != std::string::npos)
    refuse(key, "names a variable, which only a shell expands; pass the path with --set");
  if (!given.starts_with('~')) return given;
  const std::string user = given.substr(1, given.find('/') - 1);
  const char* home = user.empty() ? std::getenv("HOME") : nullptr;
  if (home == nullptr || *home == 0) {
    const passwd* const account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
    if (account == nullptr) refuse(key, "begins with ~" + user + ", which is no user's home folder");
    home = account->pw_dir;
  }
  return home + given.substr(1 + user.size());
}

Deck::Passage Deck::passage(const std::string& key) const {
  const toml::node& node = contents_->find(key);
  if (const auto given = contents_->overrides.find(key); given != contents_->overrides.end())
    return {node.value_or(given->second.text), "--set " + key};
  if (!node.is_string()) contents_->expected(key, "a string");
  const std::string text = node.value_or("");

  // An escape can add a line to the string, or join two.
  const std::vector<std::string> lines = lines_of(text);
  const std::size_t first = node.source().begin.line;
  const std::size_t last = std::min<std::size_t>(node.source().end.line, contents_->lines.size());
  const auto is_in = [](const std::string& line, const std::string& whole) {
    return whole.find(line) != std::string::npos;
  };
  if (first + lines.size() <= last + 1 &&
      std::equal(lines.begin(), lines.end(), &contents_->lines[last - lines.size()], is_in))
    return {std::string(last - lines.size(), '\n') + text, contents_->path};
  return {text, fmt::format("{} at {}:{}", key, contents_->path, first)};
}

void Deck::refuse(const std::string& key, const std::string& problem) const {
  contents_->refuse(contents_->look_up(key), key + " " + problem);
}

}  // namespace apps
