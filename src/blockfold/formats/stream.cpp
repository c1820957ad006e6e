#include <blockfold/formats/stream.hpp>

#include <cstddef>
#include <numeric>

#include <blockfold/detail/formats/stream/feed.hpp>
#include <blockfold/detail/formats/stream/threads.hpp>

namespace blockfold::formats {

int StreamOptions::workers() const { return threads > 0 ? threads : detail::usual_threads(); }

std::int64_t Piece::size() const {
  std::int64_t cells = 1;
  for (const Line& line : lines) cells *= line.cells;
  return cells;
}

std::int64_t Piece::index(std::int64_t cell, int axis) const {
  for (const Line& faster : lines.subspan(axis + 1)) cell /= faster.cells;
  return lines[axis].first + cell % lines[axis].cells;
}

double Piece::position(std::int64_t cell, int axis) const {
  const Line& line = lines[axis];
  return line.positions != nullptr ? line.positions[index(cell, axis) - line.first]
                                   : static_cast<double>(index(cell, axis));
}

double Piece::volume(std::int64_t cell) const {
  if (volumes != nullptr) return volumes[cell];
  if (lines.empty() || lines[0].factors == nullptr) return std::numeric_limits<double>::quiet_NaN();
  double product = 1;
  for (int axis = 0; axis < std::ssize(lines); ++axis)
    product *= lines[axis].factors[index(cell, axis) - lines[axis].first];
  return product;
}

void stream(const Source& source, const std::vector<std::string>& fields,
            const std::function<void(int, const Piece&)>& visit, const StreamOptions& options) {
  if (fields.empty()) source.refuse("a stream needs at least one field");
  detail::Supply supply{.model = &source.field(fields[0])};
  for (const std::string& name : fields) supply.variables.push_back({name, &source.field(name)});
  const bool is_measured = supply.add_measure("\nvolume", options);
  std::vector<int> all(supply.variables.size());
  std::iota(all.begin(), all.end(), 0);
  const auto visit_measured = [&](int worker, Piece piece) {
    piece.volumes = piece.values.back();
    piece.values = piece.values.first(fields.size());
    visit(worker, piece);
  };
  const detail::Feed feed(source, supply, options);
  source.ranks().together([&] { is_measured ? feed.pass(all, visit_measured) : feed.pass(all, visit); });
}

}  // namespace blockfold::formats
