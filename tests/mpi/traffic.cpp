#include "mpi/traffic.hpp"

namespace {

std::vector<std::string> calls;
test::Cost cost;
MPI_Comm watched = MPI_COMM_NULL;

void note(const std::string& name, MPI_Comm communicator) {
  calls.push_back(communicator == watched ? name : name + " elsewhere");
}

void note_reduction(const std::string& name, int count, MPI_Datatype type, MPI_Comm communicator) {
  note(name, communicator);
  int size = 0;
  MPI_Type_size(type, &size);
  cost.bytes += std::int64_t{count} * size;
}

}  // namespace

// These are all that a reduction communicates with, or makes.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator) {
  note_reduction("Allreduce", count, type, communicator);
  return PMPI_Allreduce(from, to, count, type, operation, communicator);
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm communicator, MPI_Request* request) {
  note_reduction("Iallreduce", count, type, communicator);
  return PMPI_Iallreduce(from, to, count, type, operation, communicator, request);
}

int MPI_Reduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation, int root,
               MPI_Comm communicator) {
  note_reduction("Reduce", count, type, communicator);
  return PMPI_Reduce(from, to, count, type, operation, root, communicator);
}

int MPI_Ireduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation, int root,
                MPI_Comm communicator, MPI_Request* request) {
  note_reduction("Ireduce", count, type, communicator);
  return PMPI_Ireduce(from, to, count, type, operation, root, communicator, request);
}

int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* operation) {
  ++cost.objects_made;
  return PMPI_Op_create(function, commutes, operation);
}

int MPI_Type_commit(MPI_Datatype* type) {
  ++cost.objects_made;
  return PMPI_Type_commit(type);
}

int MPI_Iallgather(const void* from, int sent, MPI_Datatype sent_type, void* to, int count, MPI_Datatype type,
                   MPI_Comm communicator, MPI_Request* request) {
  note("Iallgather", communicator);
  return PMPI_Iallgather(from, sent, sent_type, to, count, type, communicator, request);
}

int MPI_Comm_dup(MPI_Comm communicator, MPI_Comm* copy) {
  note("Comm_dup", communicator);
  ++cost.objects_made;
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

test::Cost test::cost_of(const std::function<void()>& call) {
  cost = {};
  call();
  return cost;
}
