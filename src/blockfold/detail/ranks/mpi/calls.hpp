#pragma once

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include <blockfold/core/error.hpp>

// What to make of the codes that MPI returns. They are errors only if the caller has told MPI to return
// those.

namespace blockfold::detail::mpi {

/// For a disagreement that only some ranks can see. An exception would leave the others waiting.
[[noreturn]] inline void end_the_job(MPI_Comm communicator, const char* call, const char* problem) {
  std::fprintf(stderr, "blockfold::%s: %s\n", call, problem);
  MPI_Abort(communicator, EXIT_FAILURE);
  std::abort();
}

inline bool is_truncation(int code) {
  int kind = MPI_SUCCESS;
  MPI_Error_class(code, &kind);
  return kind == MPI_ERR_TRUNCATE;
}

inline std::string describe(int code) {
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  return text;
}

inline void check(int code, const char* call) {
  if (code != MPI_SUCCESS) fail("mpi", std::string(call) + " failed: " + describe(code));
}

inline void check_reduction(MPI_Comm communicator, int code, const char* call) {
  if (code != MPI_SUCCESS && is_truncation(code))
    end_the_job(communicator, "ranks", "the ranks made different calls, or were given different reducers");
  check(code, call);
}

/// Has MPI call `hook` when it frees a communicator. It frees `MPI_COMM_SELF` as `MPI_Finalize` begins.
inline void when_freed(MPI_Comm communicator, MPI_Comm_delete_attr_function* hook) {
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, hook, &key, nullptr), "MPI_Comm_create_keyval");
  check(MPI_Comm_set_attr(communicator, key, nullptr), "MPI_Comm_set_attr");
  check(MPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");
}

}  // namespace blockfold::detail::mpi
