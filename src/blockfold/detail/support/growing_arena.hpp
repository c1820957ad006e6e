#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace blockfold::detail {

/// Host scratch for a kernel that finds out as it runs how much it needs. It is kept for the next call. Only
/// one thread may use it at a time.
class GrowingArena {
 public:
  /// Uninitialised room, on cache lines of its own, that is valid until `rewind`.
  void* take(std::size_t bytes) {
    bytes = (bytes + line - 1) / line * line;
    for (; current_ < chunks_.size() && used_ + bytes > size_of(chunks_[current_]); used_ = 0) ++current_;
    if (current_ == chunks_.size()) grow(bytes);
    used_ += bytes;
    return chunks_[current_].get() + (used_ - bytes);
  }

  void rewind() { current_ = used_ = 0; }

 private:
  static constexpr std::size_t line = 64;
  static constexpr std::size_t least_chunk = std::size_t{1} << 16;
  static constexpr const char* label = "blockfold::workspace";

  struct Release {
    std::size_t bytes;

    void operator()(std::byte* chunk) const { Kokkos::HostSpace().deallocate(label, chunk, bytes); }
  };
  using Chunk = std::unique_ptr<std::byte, Release>;

  static std::size_t size_of(const Chunk& chunk) { return chunk.get_deleter().bytes; }

  /// Unlike a View, the memory space itself may allocate inside a kernel.
  void grow(std::size_t bytes) {
    std::size_t held = 0;
    for (const Chunk& chunk : chunks_) held += size_of(chunk);
    const std::size_t size = std::max<std::size_t>(std::max(held / 4, least_chunk) / bytes, 1) * bytes;
    chunks_.push_back(Chunk(static_cast<std::byte*>(Kokkos::HostSpace().allocate(label, size)), {size}));
  }

  std::vector<Chunk> chunks_;
  std::size_t current_ = 0;
  std::size_t used_ = 0;
};

}  // namespace blockfold::detail
