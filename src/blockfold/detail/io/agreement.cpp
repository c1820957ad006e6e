#include <blockfold/detail/io/agreement.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/header.hpp>
#include <blockfold/detail/support/text.hpp>

namespace blockfold::detail {
namespace {

using Integers = std::vector<std::int64_t>;

[[noreturn]] void refuse(const std::string& problem) { fail("write_snapshot", problem); }

Integers gather(const Ranks& ranks, const Integers& own) {
  std::vector<int> counts;
  return ranks.size() > 1 ? transport_of(ranks)->gather_all(own, counts) : own;
}

void check_arguments(const std::vector<FieldToWrite>& fields, const SnapshotOptions& options,
                     const layout::Layout* layout) {
  if (options.gzip < 0 || options.gzip > 9)
    refuse("gzip must be from 0 to 9, not " + std::to_string(options.gzip));
  std::set<std::string> names;
  for (const FieldToWrite& field : fields) {
    const std::string& name = field.about.name;
    if (name.empty() || name == "." || name.find('/') != std::string::npos || !is_printable(name)) {
      refuse("field " + std::to_string(names.size()) +
             " needs a name of printable UTF-8 that is not \".\" and has no slash" +
             (is_printable(name) ? ", but it has \"" + name + "\"" : ""));
    }
    if (!names.insert(name).second) refuse("two fields are named " + quote(name, ""));
    if (!field.problem.empty()) refuse(quote(name, "") + " " + field.problem);
    if (field.layout && field.layout.get() != layout)
      refuse(quote(name, "") + " is on another mesh than the fields before it");
  }
}

/// A number that differs if the ranks would make different files.
std::int64_t fingerprint(const std::vector<FieldToWrite>& fields, const SnapshotOptions& options,
                         const layout::Layout* layout) {
  std::string text =
      std::to_string(options.gzip) + '/' + std::to_string(layout != nullptr ? layout->blocks().size() : 0);
  for (const FieldToWrite& field : fields) {
    text += '/' + field.about.name + '/' + field.about.type + hdf5::describe(field.about.sizes);
    for (const auto& widths : {field.about.ghosts, field.about.staggered})
      text += '/' + hdf5::describe({widths.begin(), widths.end()});
  }
  return static_cast<std::int64_t>(std::hash<std::string>()(text));
}

void check_shares(std::vector<std::pair<std::int64_t, std::int64_t>> shares, std::int64_t blocks) {
  std::erase_if(shares, [](const auto& share) { return share.second == 0; });
  std::ranges::sort(shares);
  shares.emplace_back(blocks, 0);
  std::int64_t next = 0;
  for (const auto& [first, count] : shares) {
    if (first < next) refuse("several ranks have block " + std::to_string(first) + " of the mesh");
    if (first > next)
      refuse("no rank has block " + std::to_string(next) + " of the mesh; pass the ranks that share it");
    next += count;
  }
}

/// Only the rank that has a block knows its own faces.
std::vector<layout::Faces> gather_faces(const layout::Layout& layout, const Ranks& ranks) {
  Integers own;
  for (int block = layout.first(); block < layout.first() + layout.count(); ++block) {
    for (int axis = 0; axis < layout::axes; ++axis) {
      if (layout.faces(block, axis).empty()) continue;
      own.insert(own.end(), {block, axis});
      for (const double face : layout.faces(block, axis)) own.push_back(std::bit_cast<std::int64_t>(face));
    }
  }
  const Integers all = gather(ranks, own);
  std::vector<layout::Faces> faces(all.empty() ? 0 : layout.blocks().size());
  for (auto at = all.begin(); at != all.end();) {
    const std::int64_t block = *at++;
    const auto axis = static_cast<int>(*at++);
    faces[block][axis].resize(layout.blocks()[block].box.extent(axis) + 1);
    for (double& face : faces[block][axis]) face = std::bit_cast<double>(*at++);
  }
  return faces;
}

}  // namespace

SnapshotHeader agree_on_header(const std::vector<FieldToWrite>& fields, const SnapshotOptions& options,
                               const layout::Layout* layout, const Ranks& ranks) {
  ranks.together([&] { check_arguments(fields, options, layout); });
  const Integers all =
      gather(ranks, {fingerprint(fields, options, layout), layout != nullptr ? layout->first() : 0,
                     layout != nullptr ? layout->count() : 0});
  std::vector<std::pair<std::int64_t, std::int64_t>> shares;
  for (std::size_t at = 0; at < all.size(); at += 3) {
    if (all[at] != all[0])
      refuse("ranks 0 and " + std::to_string(at / 3) + " were given different fields or options");
    shares.emplace_back(all[at + 1], all[at + 2]);
  }

  SnapshotHeader header{options.time, options.step, {}, {}};
  if (layout != nullptr) {
    check_shares(shares, std::ssize(layout->blocks()));
    header.mesh = StoredMesh{layout->domain(), layout->blocks(), gather_faces(*layout, ranks)};
  }
  for (const FieldToWrite& field : fields) {
    header.fields.push_back(field.about);
    if (header.mesh && field.about.on_mesh) header.fields.back().sizes = sizes_on(*header.mesh, field.about);
  }
  return header;
}

}  // namespace blockfold::detail
