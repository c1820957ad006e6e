#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include <blockfold/detail/diagnostics/domain.hpp>

namespace blockfold::detail::diagnostics {

/// Memory on the device, which only grows.
class DeviceBuffer {
 public:
  /// If it grows, it loses what it held.
  template <class T>
  T* reserve(const Device& device, std::size_t count) {
    reserve_bytes(device, count * sizeof(T));
    return data<T>();
  }

  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(bytes_.data());
  }

  /// Both copies are complete when they return.
  template <class T>
  T* upload(const Device& device, std::span<const T> items) {
    upload_bytes(device, std::as_bytes(items));
    return data<T>();
  }

  template <class T>
  void download(const Device& device, std::size_t first, std::span<T> items) const {
    download_bytes(device, first * sizeof(T), std::as_writable_bytes(items));
  }

 private:
  void reserve_bytes(const Device& device, std::size_t count);
  void upload_bytes(const Device& device, std::span<const std::byte> bytes);
  void download_bytes(const Device& device, std::size_t first, std::span<std::byte> bytes) const;

  Kokkos::View<unsigned char*, Device::memory_space> bytes_;
};

/// What a device keeps from one evaluation of a plan to the next.
class DeviceMemory {
 public:
  /// The device's copy of the domain's.
  const Patch* patches(const Device& device, const Domain& domain);

  /// For each patch, its table of `Shares` on a scale.
  const double* const* share_tables(const Device& device, const Domain& domain, const Plan& plan, int scale);

  DeviceBuffer columns;
  DeviceBuffer outputs;
  /// A sieve, or the cells that are drawn.
  DeviceBuffer search;
  /// By scale, and by leaf.
  std::map<int, DeviceBuffer> edges;
  std::map<int, DeviceBuffer> states;

 private:
  struct ShareTables {
    DeviceBuffer shares;
    DeviceBuffer starts;
  };

  DeviceBuffer positions_;
  DeviceBuffer factors_;
  DeviceBuffer lines_;
  DeviceBuffer patches_;
  std::map<int, ShareTables> share_tables_;
};

}  // namespace blockfold::detail::diagnostics
