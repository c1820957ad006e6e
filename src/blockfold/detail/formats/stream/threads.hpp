#pragma once

#include <functional>

namespace blockfold::formats::detail {

int usual_threads();

/// Calls `work(worker)` on up to `threads` threads, of which the caller's is worker 0. It must not throw.
void run_threads(int threads, const std::function<void(int)>& work);

}  // namespace blockfold::formats::detail
