#include <blockfold/core/agreement.hpp>

#include <span>

#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold {
namespace {

struct Agreement {
  struct state_type {
    detail::Signature signature;
    bool is_same = true;
  };

  static void merge(state_type& all, const state_type& later) {
    all.is_same = all.is_same && later.is_same && all.signature == later.signature;
  }
};

}  // namespace

bool is_same_on_all(const Ranks& ranks, std::string_view text) {
  if (ranks.size() == 1) return true;
  const Agreement agreement;
  Agreement::state_type state;
  state.signature.sign(text);
  detail::merge_state(*transport_of(ranks), std::as_writable_bytes(std::span(&state, 1)),
                      detail::merge_bytes<Agreement>, &agreement, {}, {});
  return state.is_same;
}

}  // namespace blockfold
