#include <blockfold/core/ranks.hpp>

#include <blockfold/core/collective.hpp>

namespace blockfold {

void Ranks::throw_on_all(const detail::Trouble& trouble) const { check_agreement(*transport_, trouble); }

}  // namespace blockfold
