#include <algorithm>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/ranks/collective.hpp>
#include <blockfold/detail/ranks/mpi/calls.hpp>
#include <blockfold/detail/ranks/mpi/progress.hpp>
#include <blockfold/detail/ranks/mpi/reduction.hpp>
#include <blockfold/mpi.hpp>

namespace blockfold {
namespace {

using namespace detail::mpi;

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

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

  /// A rank that has not come yet may be waiting for a started call, on any communicator, that needs this
  /// one. So the first round must let those go on, and as MPI matches a collective only with one of its own
  /// kind, it must do so on every rank. After that all are here, and MPI's faster blocking collectives are
  /// safe.
  void run(detail::Rounds& rounds, bool met) const override {
    complete(communicator_);
    for (; const std::optional<detail::Round> round = rounds.next(); met = true) {
      Reduction reduction(rounds, *round);
      if (met) {
        reduction.run(communicator_);
      } else {
        MPI_Request request = MPI_REQUEST_NULL;
        reduction.start(communicator_, request);
        check_reduction(communicator_, wait_for(request), "MPI_Wait");
      }
    }
  }

  void start(detail::Rounds& rounds, const detail::Round& first) const override {
    detail::mpi::start(communicator_, rounds, first);
  }

  bool test(const detail::Rounds& rounds) const override { return !advance() || !is_in_flight(rounds); }

  std::vector<std::int64_t> gather_all(std::span<const std::int64_t> numbers,
                                       std::vector<int>& counts) const override {
    complete(communicator_);
    const auto count = static_cast<int>(std::min<std::size_t>(numbers.size(), most));
    counts.resize(size_);
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Iallgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, communicator_, &request),
          "MPI_Iallgather");
    check(wait_for(request), "MPI_Wait");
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
    MPI_Status status;
    for (int left = incoming; left > 0; --left) {
      const int code = wait_for_any(std::span(requests).first(incoming), status);
      if (is_truncation(code) || (code == MPI_SUCCESS && status.MPI_TAG != tag))
        end_the_job(own_, "exchange_ghosts", unequal_ghosts);
      check_or_end(code);
    }
    const auto outgoing = std::span(requests).subspan(incoming);
    for (MPI_Request& request : outgoing) check_or_end(wait_for(request));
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

  template <class Post>
  void post(std::span<const Message> messages, Post begin, int tag,
            std::vector<MPI_Request>& requests) const {
    for (const auto& [peer, bytes] : messages) {
      // MPI counts in an int, and keeps the parts in order.
      for (std::size_t done = 0; done < bytes.size(); done += most) {
        check_or_end(begin(bytes.data() + done, static_cast<int>(std::min(bytes.size() - done, most)),
                           MPI_BYTE, peer, tag, own_, &requests.emplace_back()));
      }
    }
    for (const int peer : {rank_ - 1, rank_ + 1}) {
      if (peer >= 0 && peer < size_ && std::ranges::find(messages, peer, &Message::peer) == messages.end())
        check_or_end(begin(nullptr, 0, MPI_BYTE, peer, tag, own_, &requests.emplace_back()));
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
