#include <blockfold/core/error.hpp>

#include <algorithm>
#include <charconv>

namespace blockfold::detail {

void fail(std::string_view call, const std::string& problem) {
  throw Error("blockfold::" + std::string(call) + ": " + problem);
}

void fail(const char* message) { throw Error(message); }

std::string quote(const std::string& label, std::string_view unlabelled) {
  return label.empty() ? std::string(unlabelled) : '"' + label + '"';
}

std::string describe_number(double number) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, number).ptr};
}

std::string describe_point(const std::int64_t* values, int rank) {
  std::string text = "(";
  for (int axis = 0; axis < rank; ++axis) {
    if (axis > 0) text += ", ";
    text += std::to_string(values[axis]);
  }
  return text + ")";
}

std::string describe_ranges(const std::int64_t* begin, const std::int64_t* end, int rank) {
  const bool at_origin = std::all_of(begin, begin + rank, [](std::int64_t first) { return first == 0; });
  std::string text;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis > 0) text += "×";
    const std::string last = std::to_string(end[axis]);
    text += at_origin ? last : '[' + std::to_string(begin[axis]) + ", " + last + ')';
  }
  return text;
}

}  // namespace blockfold::detail
