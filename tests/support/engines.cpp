#include "support/engines.hpp"

#include "support/instruction_sets.hpp"

namespace test {

const std::vector<Host>& host_instances() {
  static std::vector<Host> instances;
  if (instances.empty()) {
#ifdef KOKKOS_ENABLE_OPENMP
    for (const int threads : {1, 2, 3}) instances.emplace_back(threads);
#else
    instances.emplace_back();
#endif
    Kokkos::push_finalize_hook([] { instances.clear(); });
  }
  return instances;
}

void for_each_instruction_set(const std::function<void()>& body) {
  for (const std::int64_t set : instruction_sets()) {
    limit_instruction_set(set);
    SCOPED_TRACE(bf::instruction_set());
    body();
  }
  limit_instruction_set(0);
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const bf::Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace test
