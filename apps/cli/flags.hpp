#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace cli {

/// A message of the library, with the command's flags in place of the options that a program would set.
/// Advice that no flag can follow is left out.
inline std::string with_flags(std::string message) {
  constexpr std::pair<std::string_view, std::string_view> flags[] = {
      {"OpenOptions::plain", "--plain"},
      {"OpenOptions::geometry", "--geometry"},
      {"no OpenOptions::ranks", "--no-mpi"},
      {"Bounds::by_index", "--index"},
      {", or give it as in evaluate({.time = t})", ""},
      {"Query::where", "--where"},
      {"Resolution::coarser", "--coarsen"},
      {"StreamOptions::trust_volumes", "--trust-volumes"}};
  for (const auto& [option, flag] : flags) {
    for (std::size_t at = message.find(option); at != std::string::npos; at = message.find(option, at))
      message.replace(at, option.size(), flag);
  }
  return message;
}

}  // namespace cli
