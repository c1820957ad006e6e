#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/detail/support/spaces.hpp>

namespace blockfold::detail {

/// A constant table that both the host and the device can read, each from a copy of its own.
template <class T>
struct Mirrored {
  const T* host = nullptr;
  const T* device = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION const T* data() const {
    KOKKOS_IF_ON_HOST((return host;))
    KOKKOS_IF_ON_DEVICE((return device;))
  }

  KOKKOS_FORCEINLINE_FUNCTION const T& operator[](std::int64_t index) const { return data()[index]; }
};

/// Owns the memory that tables and other raw pointers refer to.
class Storage {
 public:
  template <class T>
  const T& keep(T object) {
    const auto owner = std::make_shared<const T>(std::move(object));
    owners_.push_back(owner);
    return *owner;
  }

  template <class T>
  Mirrored<T> mirror(std::vector<T> items) {
    const std::vector<T>& host = keep(std::move(items));
    using Execution = std::conditional_t<sizeof(T) != 0, Kokkos::DefaultExecutionSpace, void>;
    if constexpr (runs_on_host<Execution>) {
      return {host.data(), host.data()};
    } else {
      using Memory = typename Execution::memory_space;
      const Execution execution = instance_ != nullptr ? *instance_ : Execution();
      const auto& device =
          keep(Kokkos::View<T*, Memory>(uninitialised<Memory>(execution, "blockfold::table"), host.size()));
      Kokkos::deep_copy(execution, device,
                        Kokkos::View<const T*, Kokkos::HostSpace>(host.data(), host.size()));
      execution.fence("blockfold::table");
      return {host.data(), device.data()};
    }
  }

  /// `make(storage)`, with any tables copied on the caller's instance in place of the default one.
  template <class Execution, class Make>
  auto on([[maybe_unused]] const Execution& execution, const Make& make) {
    Storage part;
    if constexpr (std::is_same_v<Execution, Kokkos::DefaultExecutionSpace>) part.instance_ = &execution;
    auto made = make(part);
    keep(std::move(part.owners_));
    return made;
  }

 private:
  const Kokkos::DefaultExecutionSpace* instance_ = nullptr;
  std::vector<std::shared_ptr<const void>> owners_;
};

/// Shares an object on the host. Unlike a `std::shared_ptr`, device code may copy it.
template <class T>
class HostHandle {
 public:
  HostHandle() = default;

  static HostHandle make() {
    HostHandle handle;
    handle.object_ = Object(Kokkos::view_alloc("blockfold::handle", Kokkos::SequentialHostInit));
    return handle;
  }

  explicit operator bool() const { return object_.data() != nullptr; }
  T* operator->() const { return object_.data(); }
  T& operator*() const { return *object_.data(); }

 private:
  using Object = Kokkos::View<T, Kokkos::HostSpace>;

  Object object_;
};

}  // namespace blockfold::detail
