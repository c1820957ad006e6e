#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/ranks/stages.hpp>

namespace blockfold {

/// A call that has been started, and whose result is a `T`. It can be moved but not copied. Destroying it, or
/// assigning to it, waits for the call, and discards any error.
template <class T>
class Request {
 public:
  /// Makes a request that holds no call.
  Request() = default;

  /// Runs `start(stages)`, which returns the second half of the call, and keeps what it throws.
  template <class Start>
  Request(std::in_place_t /*tag*/, const Start& start) : call_(std::make_unique<Call>()) {
    try {
      call_->finish = start(&call_->stages);
      call_->stages.start();
    } catch (...) {
      call_->error = std::current_exception();
      call_->finish = nullptr;
    }
  }

  /// Returns whether the request holds a call, as it does unless it was default-constructed or moved from.
  bool valid() const { return call_ != nullptr; }

  /// Moves every started call on, without waiting for other ranks, and returns whether this one has ended. If
  /// it has, the call is completed as by `wait`, and any error is thrown.
  bool test() {
    if (!valid()) detail::fail("Request::test", "the request holds no call");
    if (!call_->stages.test()) return false;
    complete();
    return true;
  }

  /// Waits for the call, and returns its result or throws its error. A second `wait` does the same again.
  T wait() {
    if (!valid()) detail::fail("Request::wait", "the request holds no call");
    complete();
    if constexpr (!std::is_void_v<T>) return *call_->result;
  }

 private:
  struct Call {
    detail::Stages stages;
    /// Empty once it has been called.
    std::function<T()> finish;
    std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> result;
    std::exception_ptr error;

    Call() = default;
    Call(const Call&) = delete;
    Call(Call&&) = delete;
    Call& operator=(const Call&) = delete;
    Call& operator=(Call&&) = delete;

    /// Outputs must still be written. For a result that nobody can have, it is enough to serve the other
    /// ranks.
    ~Call() {
      if constexpr (std::is_void_v<T>) {
        complete();
      } else {
        stages.wait();
      }
    }

    void complete() noexcept {
      if (!finish) return;
      try {
        if (const std::exception_ptr thrown = stages.wait()) std::rethrow_exception(thrown);
        if constexpr (std::is_void_v<T>) {
          finish();
        } else {
          result.emplace(finish());
        }
      } catch (...) {
        error = std::current_exception();
      }
      finish = nullptr;
    }
  };

  void complete() {
    call_->complete();
    if (call_->error) std::rethrow_exception(call_->error);
  }

  std::unique_ptr<Call> call_;
};

namespace detail {

template <class Start>
auto make_request(const Start& start) {
  return Request<decltype(start(nullptr)())>(std::in_place, start);
}

}  // namespace detail
}  // namespace blockfold
