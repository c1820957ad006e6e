#pragma once

#include <mpi.h>

#include <cstddef>
#include <list>
#include <vector>

#include <blockfold/detail/ranks/rounds.hpp>

namespace blockfold::detail::mpi {

/// One round as an MPI call. Its operation and its datatype are lent by a pool, so that they are made once.
class Reduction {
 public:
  Reduction(Rounds& rounds, const Round& round);
  Reduction(const Reduction&) = delete;
  Reduction(Reduction&&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  Reduction& operator=(Reduction&&) = delete;
  ~Reduction();

  void run(MPI_Comm communicator);
  void start(MPI_Comm communicator, MPI_Request& request);

 private:
  /// A whole message as one item. MPI gives an operation no context, so that is an attribute of the type.
  struct Type {
    std::size_t bytes = 0;
    MPI_Datatype handle = MPI_DATATYPE_NULL;
    Rounds* rounds = nullptr;
  };

  struct Pool;

  static Pool& pool();
  static void apply(void* earlier, void* later, int* count, MPI_Datatype* datatype);
  const void* copy_message();

  Round round_;
  /// If the round merges it has one item, which keeps its address as it moves to and from the pool.
  std::list<Type> type_;
  MPI_Op operation_ = MPI_OP_NULL;
  std::vector<std::byte> copy_;
  /// Where the parts begin, if the round gathers them.
  std::vector<int> offsets_;
};

}  // namespace blockfold::detail::mpi
