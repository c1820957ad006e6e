#pragma once

#include <cstdint>

// Most sinks go into a kernel as they are. One that the host empties between kernels has instead:
//
//   in_kernel                        the sink that a kernel gets
//   in_batches(first, end, queue)    as below
//   read(flag)                       waits for the queued kernels, and gives a flag in their memory

namespace blockfold::detail::team {

template <class Sink>
concept Batching = requires(const Sink& sink) { sink.in_kernel; };

template <class Sink>
auto in_kernel(const Sink& sink) {
  if constexpr (Batching<Sink>) {
    return sink.in_kernel;
  } else {
    return sink;
  }
}

/// Calls `queue(sink_in_kernel, from, to)` for runs of outputs that together reach from `first` up to `end`.
template <class Sink, class Queue>
void in_batches(const Sink& sink, std::int64_t first, std::int64_t end, const Queue& queue) {
  if constexpr (Batching<Sink>) {
    sink.in_batches(first, end, queue);
  } else {
    queue(sink, first, end);
  }
}

/// Whether a queued kernel may set the flag. The host looks only if the sink makes it wait anyway.
template <class Sink>
bool may_be_set([[maybe_unused]] const Sink& sink, [[maybe_unused]] const unsigned* flag) {
  if constexpr (Batching<Sink>) {
    return sink.read(flag) != 0;
  } else {
    return true;
  }
}

}  // namespace blockfold::detail::team
