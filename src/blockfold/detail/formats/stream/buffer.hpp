#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace blockfold::formats::detail {

/// Room that is kept from piece to piece. It begins on a cache line, so that no vector straddles two.
template <class T>
class Buffer {
 public:
  /// What it held is lost if it has to grow.
  T* room_for(std::int64_t count) {
    if (count > capacity_) {
      items_.reset(static_cast<T*>(::operator new(count * sizeof(T), alignment)));
      capacity_ = count;
    }
    return data();
  }

  T* data() const { return items_.get(); }
  T& operator[](std::int64_t index) const { return data()[index]; }

 private:
  static constexpr std::align_val_t alignment{64};

  struct Release {
    void operator()(T* items) const { ::operator delete(items, alignment); }
  };

  std::unique_ptr<T, Release> items_;
  std::int64_t capacity_ = 0;
};

}  // namespace blockfold::formats::detail
