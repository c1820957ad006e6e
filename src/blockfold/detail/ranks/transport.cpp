#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/ranks/collective.hpp>
#include <blockfold/mpi.hpp>

namespace blockfold {
namespace {

/// For a disagreement that only some ranks can see. An exception would leave the others waiting.
[[noreturn]] void end_the_job(MPI_Comm communicator, const char* call, const char* problem) {
  std::fprintf(stderr, "blockfold::%s: %s\n", call, problem);
  MPI_Abort(communicator, EXIT_FAILURE);
  std::abort();
}

bool is_truncation(int code) {
  int kind = MPI_SUCCESS;
  MPI_Error_class(code, &kind);
  return kind == MPI_ERR_TRUNCATE;
}

std::string describe(int code) {
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  return text;
}

/// Only reached if the caller has told MPI to return its errors.
void check(int code, const char* call) {
  if (code != MPI_SUCCESS) detail::fail("mpi", std::string(call) + " failed: " + describe(code));
}

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// The datatype and the operation of one merge. MPI gives an operation no context, so the merger rides on the
/// datatype as an attribute.
class Reduction {
 public:
  using Merger = detail::Transport::Merger;

  Reduction(std::size_t bytes, const Merger& merger) : merger_(merger) {
    check(MPI_Type_contiguous(static_cast<int>(bytes), MPI_BYTE, &type), "MPI_Type_contiguous");
    check(MPI_Type_commit(&type), "MPI_Type_commit");
    check(MPI_Type_set_attr(type, key(), &merger_), "MPI_Type_set_attr");
    check(MPI_Op_create(&apply, /*commute=*/0, &operation), "MPI_Op_create");
  }

  Reduction(const Reduction&) = delete;
  Reduction(Reduction&&) = delete;
  Reduction& operator=(const Reduction&) = delete;
  Reduction& operator=(Reduction&&) = delete;

  ~Reduction() {
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
  }

  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;

 private:
  static int key() {
    static const int created = [] {
      int value = MPI_KEYVAL_INVALID;
      check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &value, nullptr),
            "MPI_Type_create_keyval");
      return value;
    }();
    return created;
  }

  static void apply(void* earlier, void* later, int* count, MPI_Datatype* datatype) {
    void* attribute = nullptr;
    int present = 0;
    MPI_Type_get_attr(*datatype, key(), static_cast<void*>(&attribute), &present);
    const auto* const merger = static_cast<const Merger*>(attribute);
    // There is one item, but a ring algorithm also passes its empty shares.
    if (*count > 0) merger->merge(merger->context, earlier, later);
  }

  Merger merger_;
};

class MpiTransport final : public detail::Transport {
 public:
  explicit MpiTransport(MPI_Comm communicator) : communicator_(communicator) {
    if (!is_running()) detail::fail("mpi_ranks", "MPI has not been initialised, or has been finalised");
    if (communicator == MPI_COMM_NULL) detail::fail("mpi_ranks", "the communicator is MPI_COMM_NULL");
    int inter = 0;
    check(MPI_Comm_test_inter(communicator, &inter), "MPI_Comm_test_inter");
    if (inter != 0) detail::fail("mpi_ranks", "the communicator joins two groups");
    check(MPI_Comm_rank(communicator, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(communicator, &size_), "MPI_Comm_size");
    if (size_ > 1) detail::note_several_ranks();
  }

  MpiTransport(const MpiTransport&) = delete;
  MpiTransport(MpiTransport&&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  MpiTransport& operator=(MpiTransport&&) = delete;

  ~MpiTransport() override {
    if (own_ != MPI_COMM_NULL && is_running()) MPI_Comm_free(&own_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int communicator() const override { return MPI_Comm_c2f(communicator_); }

  void merge_all(std::span<std::byte> state, const Merger& merger) const override {
    const Reduction reduction(state.size(), merger);
    const int code =
        MPI_Allreduce(MPI_IN_PLACE, state.data(), 1, reduction.type, reduction.operation, communicator_);
    if (is_truncation(code))
      end_the_job(communicator_, "ranks", "the ranks made different calls, or were given different reducers");
    check(code, "MPI_Allreduce");
  }

  std::vector<std::int64_t> gather_all(std::span<const std::int64_t> numbers,
                                       std::vector<int>& counts) const override {
    const auto count = static_cast<int>(std::min<std::size_t>(numbers.size(), most));
    counts.resize(size_);
    check(MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, communicator_), "MPI_Allgather");
    const std::size_t total = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
    if (total >= most) detail::fail("Mesh", "there are too many blocks for one MPI message");
    std::vector<int> offsets(size_);
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
    std::vector<std::int64_t> all(total);
    check(MPI_Allgatherv(numbers.data(), count, MPI_INT64_T, all.data(), counts.data(), offsets.data(),
                         MPI_INT64_T, communicator_),
          "MPI_Allgatherv");
    return all;
  }

  /// A collective for each exchange would make every rank wait for the slowest. Instead the signature is the
  /// messages' tag, and consecutive ranks always send each other one: if any two ranks differ, two such do.
  void exchange(std::span<const Message> sends, std::span<const Message> receives,
                detail::Signature signature) const override {
    if (own_ == MPI_COMM_NULL) duplicate(signature);
    const auto tag = static_cast<int>(signature.hash % greatest_tag());
    std::vector<MPI_Request> requests;
    post(receives, MPI_Irecv, MPI_ANY_TAG, requests);
    const auto incoming = static_cast<int>(requests.size());
    post(sends, MPI_Isend, tag, requests);
    for (int left = incoming; left > 0; --left) {
      int index = 0;
      MPI_Status status;
      const int code = MPI_Waitany(incoming, requests.data(), &index, &status);
      if (is_truncation(code) || (code == MPI_SUCCESS && status.MPI_TAG != tag))
        end_the_job(own_, "exchange_ghosts", unequal_ghosts);
      check_or_end(code);
    }
    check_or_end(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  }

 private:
  static constexpr std::size_t most = std::numeric_limits<int>::max();
  static constexpr const char* unequal_ghosts =
      "the ranks' arrays differ in their ghost widths, their staggering or the size of a cell";

  static int greatest_tag() {
    const int* tag = nullptr;
    int present = 0;
    check(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&tag), &present),
          "MPI_Comm_get_attr");
    return *tag;
  }

  /// That is collective anyway, so here all the ranks can learn of a disagreement.
  void duplicate(detail::Signature signature) const {
    try {
      check_agreement(*this, {}, signature);
    } catch (const Error&) {
      detail::fail("exchange_ghosts", unequal_ghosts);
    }
    check(MPI_Comm_dup(communicator_, &own_), "MPI_Comm_dup");
    check(MPI_Comm_set_errhandler(own_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  }

  /// Other requests would still refer to the buffers after an exception.
  void check_or_end(int code) const {
    if (code != MPI_SUCCESS) end_the_job(own_, "exchange_ghosts", describe(code).c_str());
  }

  template <class Start>
  void post(std::span<const Message> messages, Start start, int tag,
            std::vector<MPI_Request>& requests) const {
    for (const auto& [peer, bytes] : messages) {
      // MPI counts in an int, and keeps the parts in order.
      for (std::size_t done = 0; done < bytes.size(); done += most) {
        check_or_end(start(bytes.data() + done, static_cast<int>(std::min(bytes.size() - done, most)),
                           MPI_BYTE, peer, tag, own_, &requests.emplace_back()));
      }
    }
    for (const int peer : {rank_ - 1, rank_ + 1}) {
      if (peer >= 0 && peer < size_ && std::ranges::find(messages, peer, &Message::peer) == messages.end())
        check_or_end(start(nullptr, 0, MPI_BYTE, peer, tag, own_, &requests.emplace_back()));
    }
  }

  MPI_Comm communicator_;
  /// A duplicate for messages between two ranks, made when it is first needed.
  mutable MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

Ranks mpi_ranks(MPI_Comm communicator) { return Ranks(std::make_shared<const MpiTransport>(communicator)); }

}  // namespace blockfold
