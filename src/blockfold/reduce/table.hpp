#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <blockfold/core/coordinates.hpp>
#include <blockfold/core/error.hpp>

namespace blockfold {

/// The results of a grouped `reduce`, on the host, with the last index fastest. It is not Kokkos memory, so
/// it may outlive Kokkos. Copies share the values.
template <class T, int Rank>
class Table {
 public:
  static constexpr int rank = Rank;
  using value_type = T;

  /// Makes a table with no values.
  Table() = default;

  /// Allocates a table with these `extents`, whose values are default-initialised.
  explicit Table(const std::array<std::int64_t, Rank>& extents) : extents_(extents), size_(1) {
    for (const std::int64_t extent : extents) size_ *= extent;
    values_.reset(new T[size_]);
  }

  /// Returns the number of results along `axis`.
  std::int64_t extent(int axis) const {
    if (axis < 0 || axis >= Rank)
      detail::fail("Table::extent",
                   "a table of rank " + std::to_string(Rank) + " has no axis " + std::to_string(axis));
    return extents_[axis];
  }
  /// Returns the number of results.
  std::int64_t size() const { return size_; }

  /// Returns the result at `indices`, one for each axis. It throws if an index is outside the table.
  template <detail::IntegerLike... Indices>
  T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank,
                  "blockfold::Table: a value needs exactly one index for each axis");
    const std::array<std::int64_t, sizeof...(Indices)> index{static_cast<std::int64_t>(indices)...};
    std::int64_t place = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      if (index[axis] < 0 || index[axis] >= extents_[axis]) {
        detail::fail("Table", detail::describe_point(index.data(), Rank) + " is outside the extents " +
                                  detail::describe_point(extents_.data(), Rank));
      }
      place = place * extents_[axis] + index[axis];
    }
    return values_[place];
  }

  /// Returns a pointer to the results, which are contiguous.
  T* data() const { return values_.get(); }
  /// With `end`, lets a loop take every result, with the last index fastest.
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }

 private:
  std::array<std::int64_t, Rank> extents_{};
  std::int64_t size_ = 0;
  std::shared_ptr<T[]> values_;
};

}  // namespace blockfold
