#include <blockfold/core/ranks.hpp>

#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold {

void Ranks::throw_on_all(const detail::Failure& failure) const { check_agreement(*transport_, failure); }

}  // namespace blockfold
