#include <blockfold/detail/ranks/mpi/reduction.hpp>

#include <algorithm>
#include <mutex>
#include <numeric>

#include <blockfold/detail/ranks/mpi/calls.hpp>

namespace blockfold::detail::mpi {

struct Reduction::Pool {
  std::mutex mutex;
  int key = MPI_KEYVAL_INVALID;
  MPI_Op operation = MPI_OP_NULL;
  /// The most recently used comes first.
  std::list<Type> idle;

  Pool() {
    check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr),
          "MPI_Type_create_keyval");
    when_freed(MPI_COMM_SELF, empty);
  }

  void keep_at_most(std::size_t types) {
    for (; idle.size() > types; idle.pop_back()) MPI_Type_free(&idle.back().handle);
  }

  static int empty(MPI_Comm /*self*/, int /*key*/, void* /*attribute*/, void* /*context*/) {
    pool().keep_at_most(0);
    return pool().operation == MPI_OP_NULL ? MPI_SUCCESS : MPI_Op_free(&pool().operation);
  }
};

Reduction::Pool& Reduction::pool() {
  // Never destroyed, because MPI may be finalised from an atexit handler that outlives statics.
  static Pool* const instance = new Pool;
  return *instance;
}

Reduction::Reduction(Rounds& rounds, const Round& round) : round_(round), offsets_(round.parts.size()) {
  std::exclusive_scan(round.parts.begin(), round.parts.end(), offsets_.begin(), 0);
  if (!round.parts.empty()) return;
  Pool& shared = pool();
  const std::scoped_lock lock(shared.mutex);
  if (shared.operation == MPI_OP_NULL)
    check(MPI_Op_create(&apply, /*commute=*/0, &shared.operation), "MPI_Op_create");
  operation_ = shared.operation;

  const std::size_t bytes = round.message.size();
  if (const auto found = std::ranges::find(shared.idle, bytes, &Type::bytes); found != shared.idle.end()) {
    type_.splice(type_.begin(), shared.idle, found);
  } else {
    Type& type = type_.emplace_back(Type{bytes});
    check(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type.handle), "MPI_Type_contiguous");
    check(MPI_Type_commit(&type.handle), "MPI_Type_commit");
    check(MPI_Type_set_attr(type.handle, shared.key, &type), "MPI_Type_set_attr");
  }
  type_.front().rounds = &rounds;
}

Reduction::~Reduction() {
  const std::scoped_lock lock(pool().mutex);
  pool().idle.splice(pool().idle.begin(), type_);
  // A code whose tables keep changing size would otherwise gather types without end.
  pool().keep_at_most(256);
}

void Reduction::run(MPI_Comm communicator) {
  void* const message = round_.message.data();
  if (!round_.parts.empty()) {
    return check(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT64_T, message, round_.parts.data(), offsets_.data(),
                                MPI_INT64_T, communicator),
                 "MPI_Allgatherv");
  }
  MPI_Datatype type = type_.front().handle;
  if (round_.root) {
    check_reduction(communicator,
                    MPI_Reduce(copy_message(), message, 1, type, operation_, *round_.root, communicator),
                    "MPI_Reduce");
  } else {
    check_reduction(communicator, MPI_Allreduce(MPI_IN_PLACE, message, 1, type, operation_, communicator),
                    "MPI_Allreduce");
  }
}

void Reduction::start(MPI_Comm communicator, MPI_Request& request) {
  void* const message = round_.message.data();
  if (!round_.parts.empty()) {
    return check(MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_INT64_T, message, round_.parts.data(), offsets_.data(),
                                 MPI_INT64_T, communicator, &request),
                 "MPI_Iallgatherv");
  }
  MPI_Datatype type = type_.front().handle;
  if (round_.root) {
    check(MPI_Ireduce(copy_message(), message, 1, type, operation_, *round_.root, communicator, &request),
          "MPI_Ireduce");
  } else {
    check(MPI_Iallreduce(copy_message(), message, 1, type, operation_, communicator, &request),
          "MPI_Iallreduce");
  }
}

/// Only a root may reduce in place, and Open MPI's non-blocking reductions have given wrong results in place
/// (open-mpi/ompi 9385, in 4.1.1).
const void* Reduction::copy_message() {
  copy_.assign(round_.message.begin(), round_.message.end());
  return copy_.data();
}

void Reduction::apply(void* earlier, void* later, int* count, MPI_Datatype* datatype) {
  void* attribute = nullptr;
  int present = 0;
  MPI_Type_get_attr(*datatype, pool().key, static_cast<void*>(&attribute), &present);
  // There is one item, but a ring algorithm also passes its empty shares.
  if (*count > 0) {
    static_cast<const Type*>(attribute)->rounds->merge(static_cast<const std::byte*>(earlier),
                                                       static_cast<std::byte*>(later));
  }
}

}  // namespace blockfold::detail::mpi
