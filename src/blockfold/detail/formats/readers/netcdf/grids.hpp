#pragma once

#include <memory>

#include <blockfold/detail/formats/readers/netcdf/library.hpp>

namespace blockfold::formats::detail::netcdf {

/// Moves a catalogue's fields, which are plain arrays, onto the grids that the CF conventions give them. It
/// also sets the mesh, which is that of the largest field, the time if that has only one, and remarks.
void add_grids(const std::shared_ptr<const Library>& library, Catalogue& contents);

}  // namespace blockfold::formats::detail::netcdf
