#pragma once

#include <memory>
#include <span>

#include <blockfold/detail/diagnostics/domain.hpp>
#include <blockfold/detail/diagnostics/host/worker.hpp>

namespace blockfold::detail::diagnostics {

/// Shares the cells of bound variables among a host's threads.
class ThreadEngine final : public Engine, Source {
 public:
  ThreadEngine(const Threads& threads, const Domain& domain,
               std::span<const std::shared_ptr<const Variable>> variables, Crew& crew)
      : threads_(&threads), domain_(&domain), variables_(variables), crew_(&crew) {}

  void run(const Task& task) override;
  int most_copies() const override { return threads_->count; }

 private:
  const double* load(int variable, const Tile& tile, double* room) const override;
  int workers_for(const Task& task) const;
  void take_share(const Pass& pass, Worker& worker, std::int64_t place, std::int64_t end) const;

  const Threads* threads_;
  const Domain* domain_;
  std::span<const std::shared_ptr<const Variable>> variables_;
  Crew* crew_;
};

}  // namespace blockfold::detail::diagnostics
