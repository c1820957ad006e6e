#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace blockfold {

/// The exception that blockfold throws for a bad value, in release builds too. Its message names the call,
/// the labels of the arrays and the values at fault.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Throws "blockfold::CALL: PROBLEM".
[[noreturn]] void fail(std::string_view call, const std::string& problem);

/// Throws a message that is already complete.
[[noreturn]] void fail(const char* message);

/// A label in quotes, or `unlabelled` if it is empty.
std::string quote(const std::string& label, std::string_view unlabelled);

/// The shortest text that reads back as the number.
std::string describe_number(double number);

/// "(1, 2, 3)"
std::string describe_point(const std::int64_t* values, int rank);

/// "8×8×4" for a box that starts at the origin, otherwise "[-2, 10)×[0, 8)".
std::string describe_ranges(const std::int64_t* begin, const std::int64_t* end, int rank);

}  // namespace detail
}  // namespace blockfold
