#include "common/deck.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "common/nearest.hpp"

namespace apps {

struct Deck::Contents {
  std::string path;
  toml::table table;

  [[noreturn]] void refuse(const toml::node* node, const std::string& message) const {
    const std::string line = node != nullptr ? fmt::format(":{}", node->source().begin.line) : "";
    throw std::runtime_error(fmt::format("{}{}: {}", path, line, message));
  }

  const toml::node& find(const std::string& key) const {
    const toml::node* const node = table.at_path(key).node();
    if (node == nullptr) refuse(node, key + " is missing");
    return *node;
  }

  [[noreturn]] void expected(const std::string& key, const std::string& what) const {
    std::ostringstream value;
    value << table.at_path(key);
    refuse(&find(key),
           fmt::format("{} must be {}, not {}", key, what, find(key).is_table() ? "a table" : value.str()));
  }

  // NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth.
  void check_keys(const toml::table& section, const std::string& prefix,
                  const std::vector<std::string>& known) const {
    for (const auto& [name, node] : section) {
      // A quoted name with a dot in it is not a path, and would otherwise be accepted and then ignored.
      const bool quoted = name.str().find('.') != std::string_view::npos;
      const std::string key = prefix + (quoted ? fmt::format("\"{}\"", name.str()) : std::string(name.str()));
      if (std::ranges::find(known, key) != known.end()) continue;
      if (!node.is_table()) refuse(&node, "unknown key " + key + suggest_nearest(key, known));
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

Deck::Deck(const std::string& path, const std::vector<std::string>& known)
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
  try {
    contents_->table = toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
  contents_->check_keys(contents_->table, "", known);
}

Deck::~Deck() = default;

bool Deck::has(const std::string& key) const { return static_cast<bool>(contents_->table.at_path(key)); }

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

void Deck::refuse(const std::string& key, const std::string& problem) const {
  contents_->refuse(contents_->table.at_path(key).node(), key + " " + problem);
}

}  // namespace apps
