#include <blockfold/detail/ranks/stages.hpp>

#include <utility>

namespace blockfold::detail {

void Stages::add(const Transport& transport, Rounds& rounds) {
  transport_ = &transport;
  left_.insert(place_, {&rounds, nullptr});
}

void Stages::add(std::function<void()> work) { left_.insert(place_, {nullptr, std::move(work)}); }

void Stages::start() {
  const std::optional<Round> first = next();
  if (!first) return;
  transport_->start(*this, *first);
  in_flight_ = true;
}

bool Stages::test() {
  in_flight_ = in_flight_ && !transport_->test(*this);
  return !in_flight_;
}

std::exception_ptr Stages::wait() {
  while (!test()) {
  }
  return error_;
}

std::optional<Round> Stages::next() {
  while (!left_.empty()) {
    if (left_.front().rounds != nullptr) {
      if (const std::optional<Round> round = left_.front().rounds->next()) return round;
      left_.pop_front();
      continue;
    }
    const std::function<void()> work = std::move(left_.front().work);
    left_.pop_front();
    place_ = left_.begin();
    try {
      work();
    } catch (...) {
      error_ = std::current_exception();
      left_.clear();
    }
  }
  return {};
}

void Stages::merge(const std::byte* earlier, std::byte* later) noexcept {
  left_.front().rounds->merge(earlier, later);
}

}  // namespace blockfold::detail
