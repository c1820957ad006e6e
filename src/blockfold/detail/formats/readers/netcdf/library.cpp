#include <blockfold/detail/formats/readers/netcdf/library.hpp>

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include <blockfold/detail/formats/raw/numbers.hpp>
#include <blockfold/detail/formats/readers/netcdf/classic_length.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail::netcdf {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t most_attribute_values = 1 << 20;

/// Calls `visit` with a zero of the type, if that is a type of number.
template <class Visit>
void with_number_type(nc_type type, const Visit& visit) {
  const auto offer = [&](nc_type code, auto zero) { code == type ? visit(zero) : void(); };
  offer(NC_BYTE, std::int8_t{});
  offer(NC_UBYTE, std::uint8_t{});
  offer(NC_SHORT, std::int16_t{});
  offer(NC_USHORT, std::uint16_t{});
  offer(NC_INT, std::int32_t{});
  offer(NC_UINT, std::uint32_t{});
  offer(NC_INT64, std::int64_t{});
  offer(NC_UINT64, std::uint64_t{});
  offer(NC_FLOAT, float{});
  offer(NC_DOUBLE, double{});
}

}  // namespace

Opened::~Opened() { nc_close(id_); }

class Library::Cells final : public StoredCells {
 public:
  Cells(std::shared_ptr<const Library> library, const Variable& variable, int group)
      : library_(std::move(library)),
        action_("read " + variable.path),
        type_(variable.type.value()),
        group_(group),
        id_(variable.id) {}

  NumberType element() const override { return type_; }

  void read(const Slab& slab, std::byte* cells, Scratch& /*scratch*/) const override {
    const std::vector<std::size_t> begin(slab.begin.begin(), slab.begin.end());
    const std::vector<std::size_t> count(slab.count.begin(), slab.count.end());
    {
      static std::mutex mutex;
      const std::scoped_lock turn(mutex);
      library_->check(nc_get_vara(group_, id_, begin.data(), count.data(), cells), action_);
    }
    // The library gives zeros for what has been cut from a file since it was opened.
    std::byte last{};
    library_->file_.read(library_->file_.bytes() - 1, 1, &last);
  }

 private:
  std::shared_ptr<const Library> library_;
  std::string action_;
  NumberType type_;
  int group_;
  int id_;
};

Library::Library(const Path& path, bool is_classic) : file_(path) {
  if (is_classic) check_classic_length(file_);
  buffered_.emplace(open(NC_NOWRITE, page_bytes));
  // With NC_SHARE the library reads just what is asked for, and as much as a whole piece in one call.
  if (is_classic) direct_.emplace(open(NC_NOWRITE | NC_SHARE, piece_cells * sizeof(double)));
  add_variables(buffered_->id(), "");
}

// The library takes some names for addresses on a network, and rewrites others. So it never gets a user's
// name, but only that of a descriptor which is known to be a regular file's.
int Library::open(int mode, std::size_t buffer_bytes) const {
  std::string name = "/dev/fd/";
  name += std::to_string(file_.descriptor());
  int id = 0;
  check(nc__open(name.c_str(), mode, &buffer_bytes, &id), "be opened");
  return id;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the library has already gone.
void Library::add_variables(int group, const std::string& prefix) {
  const auto describe = [&](int status) { check(status, "be listed"); };
  Name name{};
  int count = 0;
  describe(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) {
    nc_type type = NC_NAT;
    int rank = 0;
    describe(nc_inq_var(group, id, name.data(), &type, &rank, nullptr, nullptr));
    Variable variable{prefix + name.data(), group, id};
    with_number_type(type, [&]<class T>(T /*zero*/) { variable.type = NumberType::of<T>(); });
    std::vector<int> dimensions(rank);
    describe(nc_inq_vardimid(group, id, dimensions.data()));
    for (const int dimension : dimensions) {
      describe(nc_inq_dimname(group, dimension, name.data()));
      variable.dimensions.push_back({dimension, name.data()});
    }
    variables_.push_back(std::move(variable));
  }
  if (direct_) return;
  describe(nc_inq_grps(group, &count, nullptr));
  std::vector<int> groups(count);
  describe(nc_inq_grps(group, nullptr, groups.data()));
  for (const int inner : groups) {
    describe(nc_inq_grpname(inner, name.data()));
    add_variables(inner, prefix + name.data() + '/');
  }
}

Variable Library::root() const { return {"/", buffered_.value().id(), NC_GLOBAL}; }

Shape Library::shape_of(const Variable& variable) const {
  Shape shape;
  for (const Dimension& dimension : variable.dimensions) {
    std::size_t size = 0;
    check(nc_inq_dimlen(variable.group, dimension.id, &size), "describe " + variable.path);
    shape.push_back(static_cast<std::int64_t>(size));
  }
  return shape;
}

std::vector<std::string> Library::attributes_of(const Variable& variable) const {
  const std::string action = "read the attributes of " + variable.path;
  int count = 0;
  check(nc_inq_varnatts(variable.group, variable.id, &count), action);
  std::vector<std::string> names;
  for (Name name{}; std::ssize(names) < count; names.emplace_back(name.data()))
    check(nc_inq_attname(variable.group, variable.id, static_cast<int>(names.size()), name.data()), action);
  return names;
}

std::optional<AttributeValue> Library::attribute(const Variable& variable, const char* name) const {
  nc_type type = NC_NAT;
  std::size_t count = 0;
  const int status = nc_inq_att(variable.group, variable.id, name, &type, &count);
  if (status == NC_ENOTATT) return std::nullopt;
  const std::string title = std::string("the attribute ") + name + " of " + variable.path;
  check(status, "read " + title);
  if (type != NC_CHAR && count > most_attribute_values)
    path().refuse(title + " has " + std::to_string(count) + " values, and the limit is 2^20");
  const auto read = [&](void* values) {
    if (count > 0) check(nc_get_att(variable.group, variable.id, name, values), "read " + title);
  };

  std::optional<AttributeValue> value;
  if (type == NC_CHAR) {
    std::string text(count, '\0');
    read(text.data());
    value = {.text = text.substr(0, text.find('\0'))};
  } else if (type == NC_STRING && count == 1) {
    char* text = nullptr;
    read(static_cast<void*>(&text));
    value = {.text = text != nullptr ? text : ""};
    nc_free_string(1, &text);
  }
  with_number_type(type, [&]<class T>(T /*zero*/) {
    std::vector<T> numbers(count);
    read(numbers.data());
    constexpr NumberType own = NumberType::of<T>();
    value = {own, Encoding{own}.precision(), {numbers.begin(), numbers.end()}};
  });
  return value;
}

std::string Library::text(const Variable& variable, const char* name) const {
  const std::optional<AttributeValue> value = attribute(variable, name);
  return value ? value->text : "";
}

std::shared_ptr<const StoredCells> Library::cells_of(const Variable& variable) const {
  int group = variable.group;
  if (direct_) {
    // Each record is read by itself, so short ones need the buffer.
    int unlimited = -1;
    check(nc_inq_unlimdim(group, &unlimited), "describe " + variable.path);
    Shape run = shape_of(variable);
    if (!run.empty() && variable.dimensions[0].id == unlimited) run[0] = 1;
    if (declared_bytes(run, variable.type.value().bytes) >= page_bytes) group = direct_->id();
  }
  return std::make_shared<Cells>(shared_from_this(), variable, group);
}

void Library::check(int status, const std::string& action) const {
  if (status != NC_NOERR) path().refuse("cannot " + action + ": " + nc_strerror(status));
}

}  // namespace blockfold::formats::detail::netcdf
