#include <hpcweave/usgrid/detail/topology.hpp>

#include "shapes.hpp"

#include <hpcweave/error.hpp>

#include <algorithm>
#include <utility>

namespace hpcweave::usgrid::detail {
namespace {

void check_indices(const MeshArrays& mesh, std::span<const Id> indices, std::size_t count,
                   const char* kind, const auto&... holder) {
  for (const Id index : indices)
    if (index < 0 || std::size_t(index) >= count)
      throw Error(mesh.name, ": ", holder..., " names ", kind, " ", index, ", but there are ",
                  count, ", numbered from 0");
}

/// Calls `visit` with the nodes of each face, or each edge, of each cell.
void visit_parts(const MeshArrays& mesh, Rows Shape::* kind, auto visit) {
  for (Id cell = 0; cell < mesh.cells.size(); ++cell) {
    const auto nodes = mesh.cells[cell];
    const Rows& parts = find_shape(mesh.dimension, nodes.size())->*kind;
    for (Id part = 0; part < parts.size(); ++part) {
      std::array<Id, max_corners> row{};
      std::ranges::transform(parts[part], row.begin(), [&](Id corner) { return nodes[corner]; });
      visit(std::span(row).first(parts[part].size()));
    }
  }
}

Parts derive_parts(const MeshArrays& mesh, Rows Shape::* kind) {
  Rows all;
  visit_parts(mesh, kind, [&](std::span<const Id> nodes) { all.push_back(nodes); });

  Parts parts;
  std::vector<Id> numbers = first_alike(all, Id(mesh.points.size()));
  for (Id i = 0; i < all.size(); ++i) {
    const bool is_new = numbers[i] == i;
    numbers[i] = is_new ? parts.nodes.size() : numbers[numbers[i]];
    if (is_new) parts.nodes.push_back(all[i]);
  }

  std::vector<Id> starts{0};
  for (Id cell = 0; cell < mesh.cells.size(); ++cell)
    starts.push_back(starts.back() +
                     (find_shape(mesh.dimension, mesh.cells[cell].size())->*kind).size());
  parts.of_cells = Rows(std::move(starts), std::move(numbers));
  return parts;
}

std::string describe(const Group& group) {
  return (group.name.empty() ? "" : "'" + group.name + "' = ") + std::to_string(group.number) +
         " (dimension " + std::to_string(group.dimension) + ")";
}

std::string list_groups(const MeshArrays& mesh) {
  constexpr std::size_t shown = 20;
  if (mesh.groups.empty()) return "it has no groups";
  std::string list = "its groups are ";
  for (std::size_t i = 0; i < std::min(mesh.groups.size(), shown); ++i)
    list += (i > 0 ? ", " : "") + describe(mesh.groups[i]);
  return mesh.groups.size() > shown ? list + ", ..." : list;
}

std::string describe_place(const MeshArrays& mesh, Id node) {
  const Vec3& point = mesh.points[node];
  return Error("(", point[0], ", ", point[1], ", ", point[2], ")").what();
}

/// `all` must be empty, or start each of its rows with that of `corners`.
void check_all_nodes(const MeshArrays& mesh, const Rows& corners, const Rows& all) {
  bool fits = all.size() == 0 || all.size() == corners.size();
  for (Id i = 0; fits && i < all.size(); ++i)
    fits = std::ranges::mismatch(corners[i], all[i]).in1 == corners[i].end();
  if (!fits)
    throw Error(mesh.name, ": each row of all_nodes must start with its element's corners");
  check_indices(mesh, all.entries(), mesh.points.size(), "node", "all_nodes");
}

void check_annotations(const MeshArrays& mesh) {
  check_all_nodes(mesh, mesh.cells, mesh.all_nodes);
  for (const Group& group : mesh.groups) {
    check_all_nodes(mesh, group.elements, group.all_nodes);
    if (!group.tags.empty() && std::ssize(group.tags) != group.elements.size())
      throw Error(mesh.name, ": give a tag to every element of ", describe(group), " or to none");
  }
  for (const auto& [dimension, nodes, transform] : mesh.periodic) {
    if ((nodes.size() > 0 && nodes.arity() != 2) || (!transform.empty() && transform.size() != 16))
      throw Error(mesh.name, ": a periodic link has rows of 2 nodes, and a transform 16 numbers");
    check_indices(mesh, nodes.entries(), mesh.points.size(), "node", "a periodic link");
  }
  for (const DataSet& data : mesh.data)
    if (data.ends.size() != data.tags.size() || !std::ranges::is_sorted(data.ends) ||
        (!data.ends.empty() && data.ends.back() != data.values.size()))
      throw Error(mesh.name, ": '", data.name, "' needs an end for each tag, rising to its size");
}

} // namespace

void validate(const MeshArrays& mesh) {
  if (mesh.dimension < 1 || mesh.dimension > 3)
    throw Error(mesh.name, ": the dimension is ", mesh.dimension, "; it must be 1, 2 or 3");
  const std::size_t nodes = mesh.points.size(), cells = mesh.cells.size();
  if (nodes >= std::size_t(max_id))
    throw Error(mesh.name, ": ", nodes, " nodes are too many; the limit is ", max_id - 1);
  if ((!mesh.node_tags.empty() && mesh.node_tags.size() != nodes) ||
      (!mesh.cell_tags.empty() && mesh.cell_tags.size() != cells))
    throw Error(mesh.name, ": give a tag to every node or to none, and likewise to cells");
  for (Id cell = 0; cell < mesh.cells.size(); ++cell) {
    if (!find_shape(mesh.dimension, mesh.cells[cell].size()))
      throw Error(mesh.name, ": cell ", cell, " has ", mesh.cells[cell].size(),
                  " nodes, which makes no shape of dimension ", mesh.dimension);
    check_indices(mesh, mesh.cells[cell], nodes, "node", "cell ", cell);
  }
  for (const Group& group : mesh.groups) {
    check_indices(mesh, group.cells, cells, "cell", "group ", describe(group));
    check_indices(mesh, group.elements.entries(), nodes, "node", "group ", describe(group));
    for (Id i = 0; i < group.elements.size(); ++i)
      if (group.elements[i].empty() || group.elements[i].size() > 4)
        throw Error(mesh.name, ": element ", i, " of group ", describe(group), " has ",
                    group.elements[i].size(), " nodes; it needs 1 to 4");
  }
  check_annotations(mesh);
}

std::vector<Id> first_alike(const Rows& rows, Id columns) {
  // Rows can only be alike if their least entries are, and few share one.
  std::vector<Id> first(rows.size());
  for (Id i = 0; i < rows.size(); ++i) first[i] = std::ranges::min(rows[i]);
  const Rows buckets = transposed(Rows(1, first), columns);

  std::vector<std::pair<std::array<Id, max_corners>, Id>> keys;
  for (Id bucket = 0; bucket < columns; ++bucket) {
    keys.clear();
    for (const Id i : buckets[bucket]) {
      auto& key = keys.emplace_back(std::array<Id, max_corners>{}, i).first;
      key.fill(-1);
      std::ranges::partial_sort_copy(rows[i], key);
    }
    std::ranges::sort(keys);
    for (std::size_t k = 0; k < keys.size(); ++k) {
      const bool repeats = k > 0 && keys[k].first == keys[k - 1].first;
      first[keys[k].second] = repeats ? first[keys[k - 1].second] : keys[k].second;
    }
  }
  return first;
}

std::vector<Id> find_rows(const Rows& wanted, Rows among, Id columns) {
  const Id count = among.size();
  for (Id i = 0; i < wanted.size(); ++i) among.push_back(wanted[i]);
  const std::vector<Id> first = first_alike(among, columns);
  std::vector<Id> found(first.begin() + count, first.end());
  std::ranges::replace_if(found, [&](Id row) { return row >= count; }, outside());
  return found;
}

Parts derive_faces(const MeshArrays& mesh) { return derive_parts(mesh, &Shape::faces); }
Parts derive_edges(const MeshArrays& mesh) { return derive_parts(mesh, &Shape::edges); }

Rows cells_of_faces(const MeshArrays& mesh, const Parts& faces) {
  Rows cells = Rows::blank(faces.nodes.size(), 2);
  for (Id cell = 0; cell < faces.of_cells.size(); ++cell)
    for (const Id face : faces.of_cells[cell]) {
      const auto pair = cells[face];
      if (pair[1] != outside())
        throw Error(mesh.name, ": cells ", pair[0], ", ", pair[1], " and ", cell,
                    " share one face, at ", describe_place(mesh, faces.nodes[face][0]),
                    "; a face can lie between two cells only");
      pair[pair[0] == outside() ? 0 : 1] = cell;
    }
  return cells;
}

Rows cells_across_faces(const Rows& cell_faces, const Rows& face_cells) {
  Rows across = cell_faces;
  for (Id cell = 0; cell < across.size(); ++cell)
    for (Id& entry : across[cell]) {
      const auto pair = face_cells[entry];
      entry = pair[0] == cell ? pair[1] : pair[0];
    }
  return across;
}

Rows nodes_around_nodes(const Rows& cell_nodes, Id nodes) {
  constexpr Id ahead = 8;
  const Rows node_cells = transposed(cell_nodes, nodes);
  Rows around;
  std::vector<Id> row, last_seen_from(nodes, -1);
  for (Id node = 0; node < nodes; ++node) {
    row.clear();
    last_seen_from[node] = node;
    for (const Id cell : node_cells[std::min(node, nodes - 1 - ahead) + ahead])
      __builtin_prefetch(cell_nodes[cell].data());
    for (const Id cell : node_cells[node])
      for (const Id other : cell_nodes[cell])
        if (std::exchange(last_seen_from[other], node) != node) row.push_back(other);
    std::ranges::sort(row);
    around.push_back(row);
  }
  return around;
}

const Group& find_group(const MeshArrays& mesh, std::string_view key,
                        std::optional<int> dimension) {
  std::vector<const Group*> named, numbered;
  for (const Group& group : mesh.groups) {
    if (group.dimension != dimension.value_or(group.dimension)) continue;
    if (!key.empty() && group.name == key) named.push_back(&group);
    if (std::to_string(group.number) == key) numbered.push_back(&group);
  }
  std::vector<const Group*>& found = named.empty() ? numbered : named;
  if (found.empty())
    throw Error(mesh.name, ": no group ",
                dimension ? "of dimension " + std::to_string(*dimension) + " " : "", "is called '",
                key, "'; ", list_groups(mesh));
  if (found.size() > 1)
    std::erase_if(found,
                  [&](const Group* group) { return group->dimension + 1 != mesh.dimension; });
  if (found.size() != 1)
    throw Error(mesh.name, ": several groups are called '", key, "'; ", list_groups(mesh));
  if (found[0]->cells.empty() && found[0]->elements.size() == 0)
    throw Error(mesh.name, ": group ", describe(*found[0]),
                " has no elements; note that MSH 2.2 loses its groups under -save_all");
  return *found[0];
}

std::vector<Id> faces_of_group(const MeshArrays& mesh, const Group& group, const Rows& face_nodes) {
  std::vector<Id> faces = find_rows(group.elements, face_nodes, Id(mesh.points.size()));
  for (Id i = 0; i < group.elements.size(); ++i)
    if (faces[i] == outside())
      throw Error(mesh.name, ": the element of group ", describe(group), " at ",
                  describe_place(mesh, group.elements[i][0]), " is no face of any cell");
  return faces;
}

} // namespace hpcweave::usgrid::detail
