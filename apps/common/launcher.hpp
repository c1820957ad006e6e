#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <optional>

// What mpirun, srun and their like tell a process in its environment. MPI cannot be asked: starting it is
// slow, and where no launcher waits for it, it may abort or hang.

namespace apps {

/// The first of these variables that holds a number.
inline std::optional<long> number_in(std::initializer_list<const char*> variables) {
  for (const char* const variable : variables) {
    const char* const text = std::getenv(variable);
    if (text == nullptr) continue;
    char* end = nullptr;
    const long number = std::strtol(text, &end, 10);
    if (end != text) return number;
  }
  return std::nullopt;
}

struct Launch {
  /// Whether this process may be one of several tasks.
  bool is_shared = false;
  /// How many tasks there certainly are.
  long tasks = 1;

  static Launch of(long tasks) { return {tasks > 1, std::max(tasks, 1L)}; }

  static Launch find() {
    // Open MPI's and MPICH's launchers come first, because they may run inside a step of Slurm's.
    if (const auto size = number_in({"OMPI_COMM_WORLD_SIZE"})) return of(*size);
    const auto size = number_in({"PMI_SIZE"});
    if (size && number_in({"MPI_LOCALNRANKS"})) return of(*size);

    // A command that is typed into the shell of `srun --pty` inherits the variables of that shell's task, but
    // no other task runs it. The shell leads the session, and gives each command a process group.
    const auto task = number_in({"SLURM_TASK_PID"});
    if (number_in({"SLURM_PTY_PORT"}) && task == getsid(0) && task != getpgrp()) return {};
    if (size) return of(*size);

    const auto rank = number_in({"PMI_RANK", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"});
    const auto step_tasks = number_in({"SLURM_STEP_NUM_TASKS"});
    if (step_tasks && (rank || task == getpid())) return of(std::max(*step_tasks, rank.value_or(0) + 1));
    return rank ? Launch{true, *rank + 1} : Launch{};
  }
};

}  // namespace apps
