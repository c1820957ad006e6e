#include "common/program.hpp"

#include <cstdio>
#include <exception>
#include <sstream>
#include <stdexcept>

namespace apps {

int run_program(const char* name, const std::function<int()>& body, int failure) {
  try {
    const int status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const CaretError& error) {
    std::istringstream lines(error.what());
    std::string message;
    for (std::string line; std::getline(lines, line);) message += printable(line) + '\n';
    std::fprintf(stderr, "%s: %s", name, message.c_str());
    return failure;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name, printable(error.what()).c_str());
    return failure;
  }
}

}  // namespace apps
