#include <blockfold/detail/formats/readers/axis_faces.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blockfold::formats::detail {
namespace {

constexpr double most_cells_on_an_axis = 0x1p60;

std::int64_t cells_of(const Faces& faces) { return std::ssize(faces.coordinates) - 1; }

/// Nothing unless the coarsest blocks can be counted.
std::optional<Spacing> even_spacing(const AxisFaces& all, const DeclaredAxis& domain) {
  const Faces& coarse = **std::ranges::min_element(all, {}, &Faces::level);
  // One block's width is too rough to count thousands by, so the count is the mean of all.
  double widths = 0;
  double number = 0;
  for (const Faces* const faces : all) {
    if (faces->level != coarse.level) continue;
    widths += faces->coordinates.back() - faces->coordinates.front();
    ++number;
  }
  const double blocks = std::round((domain.upper - domain.lower) / widths * number);
  if (!(blocks >= 1 && blocks * static_cast<double>(cells_of(coarse)) < most_cells_on_an_axis))
    return std::nullopt;
  return Spacing{domain.lower, domain.upper, static_cast<std::int64_t>(blocks) * cells_of(coarse),
                 coarse.level};
}

/// The error of a stored ratio grows with each cell, so the face that is nearest the middle corrects it.
Spacing geometric_spacing(const AxisFaces& all, const DeclaredAxis& domain, double epsilon) {
  const auto cells = static_cast<double>(domain.cells);
  Spacing spacing{domain.lower, domain.upper, domain.cells, 0,
                  geometric_curve::growth(domain.cells, domain.ratio)};
  if (domain.ratio == 1 || epsilon < 0x1p-40) return spacing;
  double best_share = 0;
  double best_face = 0;
  for (const Faces* const faces : all) {
    for (std::int64_t index = 0; index < cells_of(*faces); ++index) {
      const double share = spacing.share(faces->location * cells_of(*faces) + index, faces->level);
      if (std::fabs(share - 0.5) >= std::fabs(best_share - 0.5)) continue;
      best_share = share;
      best_face = faces->coordinates[index];
    }
  }
  if (best_share > 0) spacing.pass_through(best_share, best_face, 2 * cells * epsilon);
  return spacing;
}

std::int64_t locate(const Faces& faces, const Spacing& spacing) {
  const double middle = std::midpoint(faces.coordinates.front(), faces.coordinates.back());
  const double blocks = 1 / spacing.share(cells_of(faces), faces.level);
  const double location = std::floor((middle - spacing.lower) / (spacing.upper - spacing.lower) * blocks);
  const double last =
      std::min(std::round(blocks) - 1, most_cells_on_an_axis / static_cast<double>(cells_of(faces)));
  return location > 0 && last > 0 ? static_cast<std::int64_t>(std::min(location, last)) : 0;
}

}  // namespace

DeclaredAxis hull_of(const AxisFaces& all) {
  DeclaredAxis hull{all[0]->coordinates.front(), all[0]->coordinates.back()};
  for (const Faces* const faces : all) {
    hull.lower = std::min(hull.lower, faces->coordinates.front());
    hull.upper = std::max(hull.upper, faces->coordinates.back());
  }
  return hull;
}

std::optional<Spacing> fit_spacing(const AxisFaces& all, const DeclaredAxis& domain, double epsilon,
                                   bool are_located) {
  if (!(domain.lower < domain.upper && std::isfinite(domain.upper - domain.lower) && domain.ratio > 0))
    return std::nullopt;
  if (domain.ratio != 1 && !are_located) return std::nullopt;
  const std::optional<Spacing> spacing =
      domain.cells > 0 ? geometric_spacing(all, domain, epsilon) : even_spacing(all, domain);
  if (!spacing) return std::nullopt;

  // With room for the roundings of the code that computed the faces.
  const double slack =
      std::max(8 * epsilon, 0x1p-44) * std::max(std::fabs(domain.lower), std::fabs(domain.upper));
  const auto location = [&](const Faces& faces) {
    return are_located ? faces.location : locate(faces, *spacing);
  };
  for (const Faces* const faces : all) {
    const std::int64_t first = location(*faces) * cells_of(*faces);
    for (std::int64_t index = 0; index <= cells_of(*faces); ++index) {
      const double face = spacing->at(spacing->share(first + index, faces->level));
      if (!(std::fabs(face - faces->coordinates[index]) <= slack)) return std::nullopt;
    }
  }
  for (Faces* const faces : all) faces->location = location(*faces);
  return spacing;
}

}  // namespace blockfold::formats::detail
