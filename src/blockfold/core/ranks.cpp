#include <blockfold/core/ranks.hpp>

#include <cstring>

namespace blockfold {

void Ranks::share(detail::Trouble& trouble) const {
  const auto merge = [](const void* /*context*/, const void* earlier, void* later) noexcept {
    detail::Trouble first;
    std::memcpy(&first, earlier, sizeof first);
    if (first) std::memcpy(later, &first, sizeof first);
  };
  transport_->merge_all(std::as_writable_bytes(std::span(&trouble, 1)), {merge, nullptr});
}

}  // namespace blockfold
