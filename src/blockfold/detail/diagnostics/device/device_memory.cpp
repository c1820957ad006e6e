#include <blockfold/detail/diagnostics/device/device_memory.hpp>

#include <algorithm>

#include <blockfold/detail/diagnostics/parts.hpp>

namespace blockfold::detail::diagnostics {
namespace {

template <class Byte, class Memory>
using Bytes = Kokkos::View<Byte*, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class ToMemory, class FromMemory>
void copy_bytes(const Device& device, void* to, const void* from, std::size_t count) {
  if (count == 0) return;
  if constexpr (runs_on_host<Device>) {
    fence(device, label());
    std::copy_n(static_cast<const unsigned char*>(from), count, static_cast<unsigned char*>(to));
  } else {
    Kokkos::deep_copy(device, Bytes<unsigned char, ToMemory>(static_cast<unsigned char*>(to), count),
                      Bytes<const unsigned char, FromMemory>(static_cast<const unsigned char*>(from), count));
    fence(device, label());
  }
}

}  // namespace

void DeviceBuffer::reserve_bytes(const Device& device, std::size_t count) {
  if (count <= bytes_.size()) return;
  fence(device, label());
  bytes_ = {};
  bytes_ = decltype(bytes_)(uninitialised<Device::memory_space>(device, label()), count);
}

void DeviceBuffer::upload_bytes(const Device& device, std::span<const std::byte> bytes) {
  reserve_bytes(device, bytes.size());
  copy_bytes<Device::memory_space, Kokkos::HostSpace>(device, bytes_.data(), bytes.data(), bytes.size());
}

void DeviceBuffer::download_bytes(const Device& device, std::size_t first, std::span<std::byte> bytes) const {
  copy_bytes<Kokkos::HostSpace, Device::memory_space>(device, bytes.data(), bytes_.data() + first,
                                                      bytes.size());
}

const Patch* DeviceMemory::patches(const Device& device, const Domain& domain) {
  if (patches_.data<Patch>() != nullptr) return patches_.data<Patch>();
  const double* const positions = positions_.upload<double>(device, domain.measures.positions);
  const double* const factors = factors_.upload<double>(device, domain.measures.factors);
  std::vector<Line> lines = domain.lines;
  for (Line& line : lines) {
    if (line.positions == nullptr) continue;
    line.positions = positions + (line.positions - domain.measures.positions.data());
    line.factors = factors + (line.factors - domain.measures.factors.data());
    line.faces = nullptr;
  }
  const Line* const first = lines_.upload<Line>(device, lines);
  std::vector<Patch> moved = domain.patches;
  for (Patch& patch : moved) patch.lines = first + (patch.lines - domain.lines.data());
  return patches_.upload<Patch>(device, moved);
}

const double* const* DeviceMemory::share_tables(const Device& device, const Domain& domain, const Plan& plan,
                                                int scale) {
  ShareTables& tables = share_tables_[scale];
  if (tables.starts.data<const double*>() != nullptr) return tables.starts.data<const double*>();
  Shares known;
  std::map<const double*, std::size_t> places;
  std::vector<double> shares;
  std::vector<std::size_t> offsets;
  for (const Patch& patch : domain.patches) {
    const std::vector<double>& own = known.of(plan, scale, patch.lines[plan.scales[scale].axis]);
    const auto [place, is_new] = places.try_emplace(own.data(), shares.size());
    if (is_new) shares.insert(shares.end(), own.begin(), own.end());
    offsets.push_back(place->second);
  }
  const double* const first = tables.shares.upload<double>(device, shares);
  std::vector<const double*> starts(offsets.size());
  std::ranges::transform(offsets, starts.begin(), [first](std::size_t offset) { return first + offset; });
  return tables.starts.upload<const double*>(device, starts);
}

}  // namespace blockfold::detail::diagnostics
