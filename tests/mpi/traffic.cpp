#include "mpi/traffic.hpp"

namespace {

std::vector<std::string> calls;
MPI_Comm watched = MPI_COMM_NULL;

void note(const std::string& name, MPI_Comm communicator) {
  calls.push_back(communicator == watched ? name : name + " elsewhere");
}

}  // namespace

// These are all that mpi/transport.cpp communicates with.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator) {
  note("Allreduce", communicator);
  return PMPI_Allreduce(from, to, count, type, operation, communicator);
}

int MPI_Allgather(const void* from, int sent, MPI_Datatype sent_type, void* to, int count, MPI_Datatype type,
                  MPI_Comm communicator) {
  note("Allgather", communicator);
  return PMPI_Allgather(from, sent, sent_type, to, count, type, communicator);
}

int MPI_Comm_dup(MPI_Comm communicator, MPI_Comm* copy) {
  note("Comm_dup", communicator);
  return PMPI_Comm_dup(communicator, copy);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm communicator,
              MPI_Request* request) {
  note("Isend", communicator);
  return PMPI_Isend(from, count, type, peer, tag, communicator, request);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

std::vector<std::string> test::traffic(MPI_Comm expected, const std::function<void()>& call) {
  watched = expected;
  calls.clear();
  call();
  return calls;
}
