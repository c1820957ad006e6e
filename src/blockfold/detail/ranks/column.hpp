#pragma once

#include <cstddef>
#include <cstring>

namespace blockfold::detail {

/// Sets each of `count` states to its merger with one that came from lower ranks. They need not be aligned.
using MergeBytes = void (*)(const void* context, const std::byte* earlier, std::byte* later,
                            std::size_t count);

/// States of `width` bytes side by side, and how they merge.
struct Column {
  std::byte* first = nullptr;
  std::size_t width = 0;
  MergeBytes merge = nullptr;
  const void* context = nullptr;
};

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
