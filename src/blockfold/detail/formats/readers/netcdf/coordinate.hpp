#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/formats/grid.hpp>

// The cells along one dimension, from its coordinate variable.

namespace blockfold::formats::detail::netcdf {

enum class Role : std::uint8_t { other, latitude, longitude, vertical, time };

/// By the CF conventions, from a variable's name and its attributes. Latitudes and longitudes are in degrees,
/// about the Earth's pole or a rotated one.
struct Description {
  std::string name;
  std::string units;
  std::string standard_name;
  std::string axis;
  std::string positive;

  Role role() const;
};

struct CoordinateValues {
  Role role = Role::other;
  /// There is one at least, and all are finite.
  std::vector<double> positions{};
  /// Two for each position, in either order, or none.
  std::vector<double> bounds{};

  /// Whether there are bounds, and each pair is finite and lies around its position. Those of longitudes may
  /// go round the circle only once.
  bool has_sound_bounds() const;

  /// Sets the positions, the ends and the faces.
  void place(Line& line, Extent& extent) const;

  /// Each cell's share in its volume: Δ sin(latitude), Δ longitude in radians, or else its width. With no
  /// bounds the faces are halfway between the positions, except across a gap. It is empty if it cannot be
  /// known.
  std::vector<double> factors() const;
};

}  // namespace blockfold::formats::detail::netcdf
