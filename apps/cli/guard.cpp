#include "cli/guard.hpp"

#include <hdf5.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <functional>
#include <string_view>
#include <system_error>

#include "common/program.hpp"

namespace cli {
namespace {

char blamed[4096];
bool may_exit = true;

/// The steps that have faulted, the latest last. The environment holds this very buffer, so that a signal
/// handler can add to it.
constexpr const char* faults_name = "BLOCKFOLD_FAULTED_STEPS";
char faults[4096];
/// The innermost step's entry for that, or "".
char step_entry[32];
bool repeats = false;
char** arguments = nullptr;

#ifdef __linux__
timer_t timer;
bool has_timer = false;
#endif

void set_timer([[maybe_unused]] std::time_t seconds) {
#ifdef __linux__
  const itimerspec limit{{}, {seconds, 0}};
  if (has_timer) timer_settime(timer, 0, &limit, nullptr);
#endif
}

void say(const char* first, const char* second, const char* third) {
  for (const char* const text : {"blockfold: ", first, second, third}) {
    if (::write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
  }
}

/// Returns only if it cannot.
void start_again() {
  const std::size_t length = std::strlen(faults);
  if (arguments == nullptr || step_entry[0] == 0 || length + sizeof step_entry > sizeof faults) return;
  std::memcpy(faults + length, step_entry, sizeof step_entry);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execv("/proc/self/exe", arguments);
}

void give_up(int signal) {
  if (blamed[0] == 0) {
    std::signal(signal, SIG_DFL);
    raise(signal);
    return;
  }
  // Several threads may fault on one file.
  static std::atomic_flag is_taken;
  while (is_taken.test_and_set()) pause();
  say(blamed,
      signal == SIGVTALRM ? ": is damaged: reading it does not come to an end"
                          : ": seems damaged: reading it ended in a fault",
      "\n");
  start_again();
  _exit(failure_status);
}

}  // namespace

ExitGuard::ExitGuard() {
  may_exit = false;
  std::atexit([] {
    if (may_exit) return;
    say("a library ended the run", "; if it could not start its threads, lower OMP_NUM_THREADS", "\n");
    _exit(failure_status);
  });
}

ExitGuard::~ExitGuard() { may_exit = true; }

void start_guard(char** argv) {
  const char* const earlier = std::getenv(faults_name);
  repeats = earlier != nullptr && *earlier != 0;
  std::snprintf(faults, sizeof faults, "%s=%s", faults_name, repeats ? earlier : "");
  if (putenv(faults) == 0) arguments = argv;

  // After a failure HDF5 may hold objects that it cannot close.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);

  // A stack of its own, since endless recursion is one of the faults.
  static std::array<char, 1 << 16> room;
  stack_t stack{};
  stack.ss_sp = room.data();
  stack.ss_size = room.size();
  stack_t old{};
  if (sigaltstack(nullptr, &old) == 0 && old.ss_flags == SS_DISABLE) sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = give_up;
  action.sa_flags = SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGVTALRM}) sigaction(signal, &action, nullptr);

#ifdef __linux__
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGVTALRM;
  has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
#endif
}

void blame(const std::string& path) {
  std::snprintf(blamed, sizeof blamed, "%s", apps::printable(path).c_str());
}

void set_deadline(const std::string& path, bool is_on) {
  if (!is_on) return set_timer(0);
  blame(path);
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  set_timer(5 + (error ? 0 : static_cast<std::time_t>(bytes >> 20U)));
}

Step::Step(const std::string& key) : outer_(step_entry) {
  std::snprintf(step_entry, sizeof step_entry, "<%zx>", std::hash<std::string>()(key));
  has_faulted_ = std::strstr(faults, step_entry) != nullptr;
  if (std::string_view(faults).ends_with(step_entry)) repeats = false;
}

Step::~Step() { std::snprintf(step_entry, sizeof step_entry, "%s", outer_.c_str()); }

bool is_repeating() { return repeats; }

}  // namespace cli
