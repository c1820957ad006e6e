#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/support/pack.hpp>
#include <blockfold/detail/support/parts.hpp>

// A buffer keeps each value of a cell that has several in a column of its own, so that vector loops need not
// interleave them. A `Cursor` reads such a buffer, or a plain one, as a pointer would.

namespace blockfold::detail::host {

/// A cell with more values or bytes than these has no columns. It stays whole, and is folded across its
/// values.
inline constexpr std::size_t most_columns = 64;
inline constexpr std::size_t most_columnar_bytes = 512;

template <class T, class Value = UnweightedType<T>>
inline constexpr bool is_columnar = (is_weighted<T> || HasParts<T>) && sizeof(Value) <= most_columnar_bytes &&
                                    Parts<Value>::count <= most_columns;

/// `Pitch` is how many cells a column has room for.
template <class T, int Pitch>
struct Columns;

template <class T, int Pitch>
using Cursor = std::conditional_t<is_columnar<T>, Columns<T, Pitch>, T*>;

/// The cell `index` of a buffer of `Pitch * sizeof(T)` bytes.
template <class T, int Pitch>
[[gnu::always_inline]] inline Cursor<T, Pitch> cursor_at(std::byte* buffer, std::ptrdiff_t index = 0) {
  if constexpr (is_columnar<T>) {
    return Columns<T, Pitch>::at(buffer, index);
  } else {
    return reinterpret_cast<T*>(buffer) + index;
  }
}

/// The cursor that has `Move::by(pointer, amount)` for each of this one's pointers.
template <class Move, class Cells>
[[gnu::always_inline]] inline Cells moved(const Cells& cells, std::ptrdiff_t amount) {
  if constexpr (std::is_pointer_v<Cells>) {
    return Move::by(cells, amount);
  } else {
    return cells.template with_each<Move>(amount);
  }
}

struct InCells {
  template <class T>
  [[gnu::always_inline]] static T* by(T* pointer, std::ptrdiff_t cells) {
    return pointer + cells;
  }
};

struct InBytes {
  template <class T>
  [[gnu::always_inline]] static T* by(T* pointer, std::ptrdiff_t bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(pointer) + bytes);
  }
};

template <class T>
[[gnu::always_inline]] inline void put(T* cells, std::ptrdiff_t at, const T& value) {
  cells[at] = value;
}

/// The columns of an array's elements follow those of its first.
template <class T, int Pitch>
struct PartCursors {
  using Element = PartType<T, 0>;

  Cursor<Element, Pitch> first;

  [[gnu::always_inline]] static PartCursors at(std::byte* buffer, std::ptrdiff_t index) {
    return {cursor_at<Element, Pitch>(buffer, index)};
  }

  template <class Move>
  [[gnu::always_inline]] PartCursors with_each(std::ptrdiff_t amount) const {
    return {moved<Move>(first, amount)};
  }

  [[gnu::always_inline]] auto element(std::size_t n) const {
    return moved<InBytes>(first, static_cast<std::ptrdiff_t>(n * sizeof(Element) * Pitch));
  }

  template <std::size_t I>
  [[gnu::always_inline]] auto part() const {
    return element(I);
  }
};

template <class... Ts, int Pitch>
struct PartCursors<Tuple<Ts...>, Pitch> {
  using All = std::index_sequence_for<Ts...>;

  Pack<Cursor<Ts, Pitch>...> parts;

  [[gnu::always_inline]] static PartCursors at(std::byte* buffer, std::ptrdiff_t index) {
    std::size_t end = 0;
    return {{{cursor_at<Ts, Pitch>(buffer + next_offset<Ts>(end) * Pitch, index)}...}};
  }

  template <class Move>
  [[gnu::always_inline]] PartCursors with_each(std::ptrdiff_t amount) const {
    return with_each<Move>(amount, All{});
  }

  template <std::size_t I>
  [[gnu::always_inline]] auto part() const {
    return item<I>(parts);
  }

 private:
  /// Where a part begins if it is aligned and follows `end`, which moves past it.
  template <class Part>
  [[gnu::always_inline]] static std::size_t next_offset(std::size_t& end) {
    end += (alignof(Part) - end % alignof(Part)) % alignof(Part) + sizeof(Part);
    return end - sizeof(Part);
  }

  template <class Move, std::size_t... I>
  [[gnu::always_inline]] PartCursors with_each(std::ptrdiff_t amount,
                                               std::index_sequence<I...> /*all*/) const {
    return {{{moved<Move>(item<I>(parts), amount)}...}};
  }
};

template <class T, int Pitch>
struct Columns {
  using All = std::make_index_sequence<Parts<T>::count>;

  PartCursors<T, Pitch> cursors;

  [[gnu::always_inline]] static Columns at(std::byte* buffer, std::ptrdiff_t index) {
    return {PartCursors<T, Pitch>::at(buffer, index)};
  }

  template <class Move>
  [[gnu::always_inline]] Columns with_each(std::ptrdiff_t amount) const {
    return {cursors.template with_each<Move>(amount)};
  }

  template <std::size_t I>
  [[gnu::always_inline]] auto part() const {
    return cursors.template part<I>();
  }

  [[gnu::always_inline]] auto element(std::size_t n) const { return cursors.element(n); }

  [[gnu::always_inline]] Columns operator+(std::ptrdiff_t cells) const { return with_each<InCells>(cells); }
  [[gnu::always_inline]] T operator[](std::ptrdiff_t at) const { return read(at, All{}); }

  [[gnu::always_inline]] friend void put(const Columns& cells, std::ptrdiff_t at, const T& value) {
    cells.write(at, value, All{});
  }

 private:
  template <std::size_t... I>
  [[gnu::always_inline]] T read(std::ptrdiff_t at, std::index_sequence<I...> /*parts*/) const {
    T value{};
    ((part_of<I>(value) = part<I>()[at]), ...);
    return value;
  }

  template <std::size_t... I>
  [[gnu::always_inline]] void write(std::ptrdiff_t at, const T& value,
                                    std::index_sequence<I...> /*parts*/) const {
    (put(part<I>(), at, part_of<I>(value)), ...);
  }
};

template <class T, class Weight, int Pitch>
struct Columns<Weighted<T, Weight>, Pitch> {
  Cursor<T, Pitch> values;
  Cursor<Weight, Pitch> weights;

  [[gnu::always_inline]] static Columns at(std::byte* buffer, std::ptrdiff_t index) {
    return {cursor_at<T, Pitch>(buffer, index),
            cursor_at<Weight, Pitch>(buffer + (sizeof(Weighted<T, Weight>) - sizeof(Weight)) * Pitch, index)};
  }

  template <class Move>
  [[gnu::always_inline]] Columns with_each(std::ptrdiff_t amount) const {
    return {moved<Move>(values, amount), moved<Move>(weights, amount)};
  }

  template <std::size_t I>
  [[gnu::always_inline]] Columns<Weighted<PartType<T, I>, Weight>, Pitch> part() const {
    return {values.template part<I>(), weights};
  }

  [[gnu::always_inline]] auto element(std::size_t n) const {
    return Columns<Weighted<PartType<T, 0>, Weight>, Pitch>{values.element(n), weights};
  }

  [[gnu::always_inline]] Columns operator+(std::ptrdiff_t cells) const { return with_each<InCells>(cells); }
  [[gnu::always_inline]] Weighted<T, Weight> operator[](std::ptrdiff_t at) const {
    return {values[at], weights[at]};
  }

  [[gnu::always_inline]] friend void put(const Columns& cells, std::ptrdiff_t at,
                                         const Weighted<T, Weight>& value) {
    put(cells.values, at, value.value);
    put(cells.weights, at, value.weight);
  }
};

}  // namespace blockfold::detail::host
