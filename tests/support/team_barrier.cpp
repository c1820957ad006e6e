// A thread that waits long at a team's barrier goes on waiting in Kokkos's compiled library, where
// ThreadSanitizer cannot see that it has been released. This takes the place of that function.

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)

#include <Kokkos_Core.hpp>
#include <thread>

void Kokkos::Impl::HostBarrier::impl_backoff_wait_until_equal(int* ptr, const int v,
                                                              const bool /*active_wait*/) noexcept {
  while (!test_equal(ptr, v)) std::this_thread::yield();
}

#endif
#endif
