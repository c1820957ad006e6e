#include <blockfold/detail/formats/stream/records.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/stream/dataset.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {
namespace {

using hdf5::Handle;
using NumberKind = blockfold::detail::NumberType::Kind;

constexpr std::size_t piece_bytes = 1 << 22;
constexpr std::size_t most_cell_bytes = 1 << 26;

template <class T>
T load(const std::byte* from) {
  T value{};
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// Cells in memory, which own their lists.
class Cells {
 public:
  Cells(const Stored& stored, const RecordType& type, const Slab& slab)
      : type_(&type), bytes_(cells_in(slab.count) * type.bytes()) {
    if (H5Iget_type(stored.id()) != H5I_ATTR) {
      stored.read(to_hdf5(slab), type.memory(), hdf5::make_space(slab.count), bytes_.data());
    } else if (H5Aread(stored.id(), type.memory(), bytes_.data()) < 0) {
      stored.refuse("cannot be read: " + hdf5::last_cause());
    }
  }
  Cells(const Cells&) = delete;
  Cells(Cells&&) = delete;
  Cells& operator=(const Cells&) = delete;
  Cells& operator=(Cells&&) = delete;
  ~Cells() {
    for (std::size_t at = 0; at < bytes_.size(); at += type_->bytes()) type_->release(&bytes_[at]);
  }

  const std::byte* operator[](std::int64_t index) const { return &bytes_[index * type_->bytes()]; }

 private:
  const RecordType* type_;
  std::vector<std::byte> bytes_;
};

}  // namespace

// NOLINTBEGIN(misc-no-recursion): as deep as the type is.
RecordType::RecordType(hid_t stored) {
  const H5T_class_t family = H5Tget_class(stored);
  if (family == H5T_STRING || family == H5T_REFERENCE) return;
  if (family == H5T_COMPOUND) {
    make_record(stored);
  } else if (family == H5T_ARRAY || family == H5T_VLEN) {
    make_series(stored, family == H5T_ARRAY ? Kind::array : Kind::list);
  } else {
    make_number(Handle(family == H5T_ENUM ? H5Tget_super(stored) : H5Tcopy(stored)));
  }
  bytes_ = memory_ >= 0 ? H5Tget_size(memory_) : 0;
  is_readable_ = is_readable_ && bytes_ <= most_cell_bytes;
}

void RecordType::make_number(hid_t stored) {
  const auto element = hdf5::element_of(stored);
  is_readable_ = element && precision_of(stored).digits <= std::numeric_limits<long double>::digits;
  number_kind_ = element ? element->kind : NumberKind::floating;
  memory_ = Handle(H5Tcopy(number_kind_ == NumberKind::floating         ? H5T_NATIVE_LDOUBLE
                           : number_kind_ == NumberKind::signed_integer ? H5T_NATIVE_INT64
                                                                        : H5T_NATIVE_UINT64));
}

void RecordType::make_record(hid_t stored) {
  kind_ = Kind::record;
  std::map<std::string, RecordType> members;
  std::size_t bytes = 0;
  for (int index = 0; index < H5Tget_nmembers(stored); ++index) {
    const Handle type(H5Tget_member_type(stored, index));
    RecordType member(type);
    is_readable_ = is_readable_ && member.is_readable_ &&
                   H5Tget_member_offset(stored, index) + H5Tget_size(type) <= H5Tget_size(stored);
    if (member.memory_ < 0) continue;
    bytes += member.bytes_;
    char* const name = H5Tget_member_name(stored, index);
    members.emplace(name, std::move(member));
    H5free_memory(name);
  }
  if (members.empty()) return;
  memory_ = Handle(H5Tcreate(H5T_COMPOUND, bytes));
  std::size_t offset = 0;
  for (auto& [name, member] : members) {
    H5Tinsert(memory_, name.c_str(), offset, member.memory_);
    offset += member.bytes_;
    names_.push_back(name);
    parts_.push_back(std::move(member));
  }
}

void RecordType::make_series(hid_t stored, Kind kind) {
  kind_ = kind;
  const RecordType& item = parts_.emplace_back(Handle(H5Tget_super(stored)));
  is_readable_ = item.is_readable_;
  if (item.memory_ < 0) return;
  if (kind == Kind::list) {
    memory_ = Handle(H5Tvlen_create(item.memory_));
  } else {
    hsize_t extents[H5S_MAX_RANK] = {};
    const int rank = H5Tget_array_dims2(stored, extents);
    extents_.assign(extents, extents + std::max(rank, 0));
    memory_ = Handle(H5Tarray_create2(item.memory_, rank, extents));
  }
  is_readable_ = is_readable_ && memory_ >= 0;
}

StoredNumber RecordType::number_at(const std::byte* cell) const {
  if (number_kind_ == NumberKind::floating) return load<long double>(cell);
  if (number_kind_ == NumberKind::signed_integer) return load<std::int64_t>(cell);
  return load<std::uint64_t>(cell);
}

bool RecordType::matches(const RecordType& other) const {
  if (kind_ != other.kind_ || names_ != other.names_ || extents_ != other.extents_) return false;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if (!parts_[part].matches(other.parts_[part])) return false;
  }
  return true;
}

bool RecordType::visit_pairs(const std::byte* a, const RecordType& other, const std::byte* b,
                             const Visit& visit) const {
  if (kind_ == Kind::number) {
    visit(number_at(a), other.number_at(b));
    return true;
  }
  std::size_t bytes = bytes_;
  if (kind_ == Kind::list) {
    const auto first = load<hvl_t>(a);
    const auto second = load<hvl_t>(b);
    if (first.len != second.len) return false;
    a = static_cast<const std::byte*>(first.p);
    b = static_cast<const std::byte*>(second.p);
    bytes = first.len * parts_[0].bytes_;
  }
  for (std::size_t ours = 0, theirs = 0; ours < bytes;) {
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (!parts_[part].visit_pairs(a + ours, other.parts_[part], b + theirs, visit)) return false;
      ours += parts_[part].bytes_;
      theirs += other.parts_[part].bytes_;
    }
  }
  return true;
}

void RecordType::release(const std::byte* cell) const {
  if (kind_ == Kind::number) return;
  const hvl_t list = kind_ == Kind::list ? load<hvl_t>(cell) : hvl_t{};
  const std::byte* const items = kind_ == Kind::list ? static_cast<const std::byte*>(list.p) : cell;
  for (std::size_t at = 0; at < (kind_ == Kind::list ? list.len * parts_[0].bytes_ : bytes_);) {
    for (const RecordType& part : parts_) {
      part.release(items + at);
      at += part.bytes_;
    }
  }
  H5free_memory(list.p);
}
// NOLINTEND(misc-no-recursion)

std::string pair_numbers(const Stored& a, const Stored& b, const RecordType::Visit& visit) {
  const RecordType type(a.type());
  const RecordType other(b.type());
  if (!type.is_readable() || !other.is_readable()) return "its type is opaque, or too wide";
  if (!type.has_numbers() || !other.has_numbers() || !type.matches(other)) return "their types differ";
  const bool is_attribute = H5Iget_type(a.id()) == H5I_ATTR;
  // Writers differ on whether an attribute of one number has an axis.
  if (a.shape() != b.shape() && !(is_attribute && cells_in(a.shape()) == 1 && cells_in(b.shape()) == 1))
    return "their shapes differ";

  const Slab whole{Shape(a.shape().size()), a.shape()};
  std::vector<Holdings> holdings;
  for (const Stored* const stored : {&a, &b}) {
    check_declared_size(*stored, stored->shape(), is_attribute ? 0 : holdings.emplace_back(*stored).bytes());
  }
  const auto budget =
      static_cast<std::int64_t>(is_attribute ? std::numeric_limits<std::int64_t>::max()
                                             : piece_bytes / std::max(type.bytes(), other.bytes()));
  const Tiling pieces(whole, is_attribute ? Shape(a.shape().size(), 1) : chunk_of(a), budget);
  for (std::int64_t piece = 0; piece < pieces.size(); ++piece) {
    const Slab slab = pieces[piece];
    const Cells ours(a, type, slab);
    const Cells theirs(b, other, slab);
    for (std::int64_t index = 0, count = cells_in(slab.count); index < count; ++index) {
      if (!type.visit_pairs(ours[index], other, theirs[index], visit))
        return "they have lists of different lengths";
    }
  }
  return "";
}

}  // namespace blockfold::formats::detail
