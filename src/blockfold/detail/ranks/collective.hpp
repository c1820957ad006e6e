#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/ranks/failure.hpp>
#include <blockfold/detail/ranks/signature.hpp>

// How states cross ranks. Every message begins with a signature and any error, so ranks that are in different
// calls, or were given different arguments, notice before they merge anything.

namespace blockfold::detail {

/// Sets each of `count` states to its merger with one that came from lower ranks. They need not be aligned.
using MergeBytes = void (*)(const void* context, const std::byte* earlier, std::byte* later,
                            std::size_t count);

/// One collective. Throws on all ranks if any had failure, or their signatures differ.
void check_agreement(const Transport& transport, const Failure& failure, Signature signature = {});

/// The same, and it also merges states of `state_bytes` each. If they are many, the ranks must already have
/// agreed on their number. Throws on all ranks if `merge` does.
void merge_states(const Transport& transport, std::span<std::byte> states, std::size_t state_bytes,
                  MergeBytes merge, const void* context, const Failure& failure, Signature signature = {});

/// The same for one state, on whose size the ranks have not agreed.
void merge_state(const Transport& transport, std::span<std::byte> state, MergeBytes merge,
                 const void* context, const Failure& failure, Signature signature);

/// A `MergeBytes` whose context is a reducer.
template <class Reducer, class State = typename Reducer::state_type>
void merge_bytes(const void* reducer, const std::byte* earlier, std::byte* later, std::size_t count) {
  for (; count > 0; --count, earlier += sizeof(State), later += sizeof(State)) {
    State left;
    State right;
    std::memcpy(static_cast<void*>(&left), earlier, sizeof left);
    std::memcpy(static_cast<void*>(&right), later, sizeof right);
    static_cast<const Reducer*>(reducer)->merge(left, right);
    std::memcpy(later, &left, sizeof left);
  }
}

}  // namespace blockfold::detail
