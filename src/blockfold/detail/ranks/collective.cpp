#include <blockfold/detail/ranks/collective.hpp>

#include <algorithm>
#include <vector>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {
namespace {

/// What comes before the states in a message.
struct Header {
  Signature signature;
  Failure failure;

  static Header at(const void* bytes) {
    Header header;
    std::memcpy(&header, bytes, sizeof header);
    return header;
  }
};

struct Merging {
  MergeBytes merge;
  const void* context;
  std::size_t count;
};

void merge_messages(const void* context, const void* earlier, void* later) noexcept {
  const auto& merging = *static_cast<const Merging*>(context);
  Header all = Header::at(earlier);
  const Header other = Header::at(later);
  all.failure.merge(other.failure);
  if (!all.failure) {
    all.failure.attempt(Failure::unknown_rank, [&] {
      if (all.signature != other.signature)
        fail("ranks",
             "the ranks were given different groupings, reducers, parameters, grids or types of cell, or "
             "made different calls");
      if (merging.count == 0) return;
      merging.merge(merging.context, static_cast<const std::byte*>(earlier) + sizeof all,
                    static_cast<std::byte*>(later) + sizeof all, merging.count);
    });
  }
  std::memcpy(later, &all, sizeof all);
}

}  // namespace

void check_agreement(const Transport& transport, const Failure& failure, Signature signature) {
  merge_states(transport, {}, 1, nullptr, nullptr, failure, signature);
}

void merge_states(const Transport& transport, std::span<std::byte> states, std::size_t state_bytes,
                  MergeBytes merge, const void* context, const Failure& failure, Signature signature) {
  signature.sign(states.size());
  const Header header{signature, failure};
  // MPI counts in an int, and keeps copies of a message.
  const std::size_t most = std::max<std::size_t>((std::size_t{16} << 20U) / state_bytes, 1) * state_bytes;
  std::vector<std::byte> bytes;
  do {
    const std::span part = states.first(std::min(most, states.size()));
    bytes.resize(sizeof header + part.size());
    std::memcpy(bytes.data(), &header, sizeof header);
    std::ranges::copy(part, bytes.data() + sizeof header);
    const Merging merging{merge, context, part.size() / state_bytes};
    transport.merge_all(bytes, {merge_messages, &merging});
    Header::at(bytes.data()).failure.throw_if_any();
    std::ranges::copy(std::span(bytes).subspan(sizeof header), part.data());
    states = states.subspan(part.size());
  } while (!states.empty());
}

void merge_state(const Transport& transport, std::span<std::byte> state, MergeBytes merge,
                 const void* context, const Failure& failure, Signature signature) {
  // Short messages of different sizes end the job with MPI's error for a truncated one. For a long message
  // MPI chooses another algorithm, the sooner the more ranks there are, and ranks that chose differently
  // would wait for each other. So a short one goes first.
  const std::size_t long_message = std::max(2 << 10, (256 << 10) / std::max(transport.size(), 2));
  if (sizeof(Header) + state.size() >= long_message) check_agreement(transport, failure, signature);
  merge_states(transport, state, state.size(), merge, context, failure, signature);
}

}  // namespace blockfold::detail
