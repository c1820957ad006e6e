// blockfold-bench on a host: runs the jobs' program for each set of flags, and ends with both summaries.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Arguments = std::vector<char*>;

/// Replaces this process by the program whose name is this one's and `suffix`.
[[noreturn]] void become(const char* suffix, Arguments arguments) {
  std::string program = std::string(arguments.front()) + suffix;
  arguments.front() = program.data();
  arguments.push_back(nullptr);
  execvp(program.c_str(), arguments.data());
  std::perror(program.c_str());
  _exit(1);
}

/// Passes on that program's output, except for the summary, which is added to `summary`. False if it failed.
bool relay(const char* suffix, const Arguments& arguments, std::string& summary) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) {
    std::perror("blockfold-bench");
    return false;
  }
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    close(ends[0]);
    close(ends[1]);
    become(suffix, arguments);
  }
  close(ends[1]);
  std::FILE* const output = fdopen(ends[0], "r");
  if (output == nullptr) return false;
  for (char line[512]; std::fgets(line, sizeof line, output) != nullptr;) {
    if (std::string_view(line).starts_with("summary")) {
      summary += line;
    } else {
      std::fputs(line, stdout);
      std::fflush(stdout);
    }
  }
  std::fclose(output);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main(int argc, char** argv) {
  Arguments arguments(argv, argv + argc);
  const auto has = [&](std::string_view option) {
    return std::ranges::any_of(arguments, [&](std::string_view given) { return given.starts_with(option); });
  };
  if (std::erase(arguments, std::string_view("--more")) > 0) become("-more", arguments);
  if (has("--device")) become("-device", arguments);
  if (has("--help") || has("-h")) become("-release", arguments);
  std::string summary;
  if (!relay("-release", arguments, summary) || !relay("-native", arguments, summary)) return 1;
  std::fputs(summary.c_str(), stdout);
  return 0;
}
