#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <blockfold/detail/formats/readers/netcdf/coordinate.hpp>
#include <blockfold/detail/formats/readers/netcdf/library.hpp>

namespace blockfold::formats::detail::netcdf {

/// A numeric variable, and its field.
struct Member {
  const Variable* variable = nullptr;
  Field* field = nullptr;
};

/// A file's numeric variables, and how their attributes name each other.
class Variables {
 public:
  /// It leaves out those that have no reducible field in the catalogue, which must outlive it.
  Variables(std::shared_ptr<const Library> library, Catalogue& contents);

  const Library& library() const { return *library_; }
  const std::vector<Member>& all() const { return members_; }

  /// Null if there is none. A bare name is sought in the user's group, and then in those around that.
  const Member* find(const std::string& name, const Member& user) const;

  /// The words of an attribute.
  std::vector<std::string> words(const Member& member, const char* attribute) const;

  /// The variable that an attribute of one word names, or null.
  const Member* named_by(const Member& user, const char* attribute) const;

  /// The coordinate variable of one of a variable's axes, or null.
  const Member* coordinate_of(const Member& member, int axis) const;

  /// The bounds of a coordinate, if they have its dimensions and then one more. Otherwise null.
  const Member* bounds_of(const Member& coordinate) const;

  Description describe(const Member& member) const;

  /// All its values, unpacked. A missing one is NaN.
  std::vector<double> values_of(const Member& member) const;

 private:
  std::shared_ptr<const Library> library_;
  std::vector<Member> members_;
  /// Each path's place among them.
  std::map<std::string, int> places_;
};

}  // namespace blockfold::formats::detail::netcdf
