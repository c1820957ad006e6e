#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/core/for_each.hpp>
#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/grouping/heads.hpp>
#include <blockfold/detail/partition/offsets.hpp>
#include <blockfold/grouping/grouping.hpp>
#include <blockfold/reducer/operators.hpp>

namespace blockfold {

/// A grouping in which each group, or segment, is a run of consecutive cells in index order. `segments` and
/// `segments_from_heads` make one. It keeps its own copy of the offsets, which its copies share.
class Segments : public detail::GroupingBase<detail::Crossing::never> {
 public:
  /// Makes a grouping with no segments.
  Segments() = default;

  /// Copies `offsets` to the device, on the instance `execution`. If `whole` is true, the last offset must be
  /// the size of the field.
  template <class Execution>
  Segments(const Execution& execution, std::vector<std::int64_t> offsets, bool whole)
      : storage_(std::make_shared<detail::Storage>()), whole_(whole) {
    if (offsets.empty())
      detail::fail("segments", "there must be one offset more than there are segments, but there is none");
    if (offsets[0] < 0)
      detail::fail("segments", "offset 0 is " + std::to_string(offsets[0]) + ", but none may be negative");
    partition_.count = std::ssize(offsets) - 1;
    for (std::size_t index = 1; index < offsets.size(); ++index) {
      if (offsets[index] < offsets[index - 1]) {
        detail::fail("segments", "the offsets cannot decrease, but offset " + std::to_string(index - 1) +
                                     " is " + std::to_string(offsets[index - 1]) + " and offset " +
                                     std::to_string(index) + " is " + std::to_string(offsets[index]));
      }
      partition_.longest = std::max(partition_.longest, offsets[index] - offsets[index - 1]);
    }
    partition_.offsets = mirror(execution, std::move(offsets));
  }

  /// Returns the number of segments.
  std::int64_t size() const { return partition_.count; }

  /// Returns, on the host, the offset at which each segment begins, and then the end of the last.
  std::span<const std::int64_t> offsets() const {
    static constexpr std::int64_t none = 0;
    return {storage_ ? partition_.offsets.host : &none, static_cast<std::size_t>(size()) + 1};
  }

  // As a grouping.
  template <class F, class Execution>
  static constexpr bool check() {
    return true;
  }

  template <class F>
  static constexpr int rank = 1;

  template <class F>
  detail::Agreement propose(const F& field, bool /*crossing*/) const {
    const std::int64_t cells = domain_of(field).size();
    const std::int64_t end = offsets().back();
    if (whole_ ? end != cells : end > cells) {
      detail::fail("segments", (whole_ ? "they were made from " + std::to_string(end) + " cells"
                                       : "the last offset is " + std::to_string(end)) +
                                   ", but " + field.name() + " has " + std::to_string(cells) + " cells");
    }
    return {};
  }

  template <class F>
  detail::Plan<detail::Offsets> plan(const F& /*field*/, const detail::Agreement& /*agreed*/,
                                     bool /*crossing*/) const {
    return {partition_, {1, {size()}}};
  }

 protected:
  template <class Execution, class T>
  detail::Mirrored<T> mirror(const Execution& execution, std::vector<T> items) {
    return storage_->on(execution,
                        [&](detail::Storage& storage) { return storage.mirror(std::move(items)); });
  }

 private:
  std::shared_ptr<detail::Storage> storage_;
  detail::Offsets partition_;
  bool whole_ = false;
};

/// The grouping that `runs` makes: the segments in which neighbouring keys are equal, and the key of each.
template <class Key>
class Runs : public Segments {
 public:
  /// A key in a wrapper, because a `std::vector<bool>` would not store its keys as an array.
  using Stored = detail::Slot<0, Key>;

  /// Makes a grouping with no runs.
  Runs() = default;

  /// Copies the `offsets` of the runs and their first `keys` to the device, on the instance `execution`.
  template <class Execution>
  Runs(const Execution& execution, std::vector<std::int64_t> offsets, std::vector<Stored> keys)
      : Segments(execution, std::move(offsets), true), keys_(mirror(execution, std::move(keys))) {}

  /// Returns the first key of each run, on the host.
  std::span<const Key> keys() const {
    return {reinterpret_cast<const Key*>(keys_.host), static_cast<std::size_t>(size())};
  }

  /// Returns the first key of each run, for the default execution space. The View is valid for as long as
  /// these runs, or a copy of them, exist.
  Kokkos::View<const Key*, Kokkos::MemoryTraits<Kokkos::Unmanaged>> device_keys() const {
    return decltype(device_keys())(reinterpret_cast<const Key*>(keys_.device), size());
  }

 private:
  detail::Mirrored<Stored> keys_;
};

namespace detail {

/// Lets a braced list mix integer types.
struct AnyInteger {
  std::int64_t value;

  template <std::integral Integer>
  AnyInteger(Integer integer) : value(static_cast<std::int64_t>(integer)) {}
};

struct Always {
  template <class T>
  KOKKOS_FUNCTION bool operator()(const T& /*previous*/, const T& /*value*/) const {
    return true;
  }
};

struct IsFlagged {
  template <class T>
  KOKKOS_FUNCTION bool operator()(const T& /*previous*/, const T& flag) const {
    return static_cast<bool>(flag);
  }
};

template <bool OnHost, class Equal>
struct Differs {
  Equal equal;

  template <class T>
  KOKKOS_FUNCTION bool operator()(const T& previous, const T& key) const {
    return !Invoke<OnHost>::call(equal, previous, key);
  }
};

/// Where a grouping is built from a field.
template <class Source, class Instance>
auto builder_for(const Instance& instance) {
  auto execution = instance_or<ExecutionSpaceOf<FieldOf<Source>>>(instance);
  static_assert(!FieldOf<Source>::masked,
                "blockfold::segments and runs: offsets, flags and keys cannot be masked");
  static_assert(FieldOf<Source>::template readable_from<decltype(execution)>,
                "blockfold::segments and runs: the instance cannot reach the field's memory");
  return execution;
}

}  // namespace detail

/// Returns the grouping whose segment `n` has the cells from `offsets[n]` up to, but not including,
/// `offsets[n + 1]`. Cells are counted from the field's first. `offsets` is a standard container of integers.
template <class Offsets>
  requires(!detail::FieldLike<Offsets> &&
           std::integral<std::iter_value_t<decltype(std::begin(std::declval<const Offsets&>()))>>)
Segments segments(const Offsets& offsets) {
  return {Kokkos::DefaultExecutionSpace(), {std::begin(offsets), std::end(offsets)}, false};
}

/// Returns the segments between `offsets` that are given as a braced list.
template <class Execution = Kokkos::DefaultExecutionSpace>
Segments segments(std::initializer_list<detail::AnyInteger> offsets) {
  std::vector<std::int64_t> list;
  for (const detail::AnyInteger offset : offsets) list.push_back(offset.value);
  return {Execution(), std::move(list), false};
}

/// Returns the segments between `offsets` that are in a View or a field. It reads them on `instance`, and
/// fences it.
template <detail::PlainInstance Instance, detail::FieldLike Source>
Segments segments(const Instance& instance, const Source& offsets) {
  static_assert(std::is_integral_v<typename detail::FieldOf<Source>::value_type>,
                "blockfold::segments: the offsets must be integers");
  const auto execution = detail::builder_for<Source>(instance);
  std::vector<std::int64_t> list;
  detail::for_each_head("blockfold::segments", execution, detail::as_field(offsets), detail::Always{},
                        [&](const auto& head) { list.push_back(static_cast<std::int64_t>(head.value)); });
  return {execution, std::move(list), false};
}

/// Returns the segments that begin at the first cell, and at each later cell where the field `flags` is not
/// zero. It reads the flags on `instance`, and fences it.
template <detail::PlainInstance Instance, detail::FieldLike Source>
Segments segments_from_heads(const Instance& instance, const Source& flags) {
  const auto execution = detail::builder_for<Source>(instance);
  const auto& field = detail::as_field(flags);
  std::vector<std::int64_t> list;
  detail::for_each_head("blockfold::segments", execution, field, detail::IsFlagged{},
                        [&](const auto& head) { list.push_back(head.place); });
  list.push_back(domain_of(field).size());
  return {execution, std::move(list), true};
}

/// Returns the `Runs` of the field `keys`. A run goes on for as long as `equal(previous key, key)` is true.
/// It reads the keys on `instance`, and fences it.
template <detail::PlainInstance Instance, detail::FieldLike Source, class Equal = op::Equal>
auto runs(const Instance& instance, const Source& keys, const Equal& equal = {}) {
  using Result = Runs<typename detail::FieldOf<Source>::value_type>;
  auto execution = detail::builder_for<Source>(instance);
  const auto& field = detail::as_field(keys);
  std::vector<std::int64_t> list;
  std::vector<typename Result::Stored> first_keys;
  detail::for_each_head(
      "blockfold::runs", execution, field,
      detail::Differs<detail::runs_on_host<decltype(execution)>, std::decay_t<Equal>>{equal},
      [&](const auto& head) {
        list.push_back(head.place);
        first_keys.push_back({head.value});
      });
  list.push_back(domain_of(field).size());
  return Result(execution, std::move(list), std::move(first_keys));
}

/// Returns the segments between `offsets` that are in a View or a field, read on its default instance.
template <detail::FieldLike Source>
Segments segments(const Source& offsets) {
  return segments(detail::NoInstance{}, offsets);
}

/// Returns the segments that begin where `flags` is not zero, read on its default instance.
template <detail::FieldLike Source>
Segments segments_from_heads(const Source& flags) {
  return segments_from_heads(detail::NoInstance{}, flags);
}

/// Returns the runs in which neighbouring `keys` are `equal`, read on their default instance.
template <detail::FieldLike Source, class Equal = op::Equal>
auto runs(const Source& keys, const Equal& equal = {}) {
  return runs(detail::NoInstance{}, keys, equal);
}

}  // namespace blockfold
