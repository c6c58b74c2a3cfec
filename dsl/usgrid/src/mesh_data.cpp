// Carries what a file says of nodes and elements, by their tags, over to a mesh's sets.
#include "tag_index.hpp"

#include <hpcweave/error.hpp>
#include <hpcweave/usgrid/detail/annotations.hpp>
#include <hpcweave/usgrid/detail/topology.hpp>

#include <algorithm>
#include <cstring>
#include <set>

namespace hpcweave::usgrid::detail {
namespace {

/// Calls `visit(face, group, i)` for each element `i` of a group that is a face.
void visit_group_faces(const MeshArrays& mesh, const Rows& face_nodes, auto visit) {
  Rows elements;
  for (const Group& group : mesh.groups)
    for (Id i = 0; i < group.elements.size(); ++i) elements.push_back(group.elements[i]);
  const std::vector<Id> faces = find_rows(elements, face_nodes, Id(mesh.points.size()));
  auto face = faces.begin();
  for (const Group& group : mesh.groups)
    for (Id i = 0; i < group.elements.size(); ++i, ++face)
      if (*face != outside()) visit(*face, group, i);
}

/// The members of one set, by their tags.
struct Targets {
  const char* kind;
  Id size;
  TagIndex index{4 * std::size_t(size)};

  void add(const MeshArrays& mesh, std::int64_t tag, Id number) {
    if (index.insert(tag, number) != number)
      throw Error(mesh.name, ": two ", kind, "s have the tag ", tag, ", so values cannot be told ",
                  "apart by it");
  }
};

Targets targets_at(const MeshArrays& mesh, DataPlace place) {
  if (place == DataPlace::faces) {
    const Rows corners = derive_faces(mesh).nodes;
    Targets faces{"face", corners.size()};
    visit_group_faces(mesh, corners, [&](Id face, const Group& group, Id i) {
      if (!group.tags.empty()) faces.add(mesh, group.tags[i], face);
    });
    return faces;
  }
  const bool are_nodes = place == DataPlace::nodes;
  const std::vector<std::int64_t>& tags = are_nodes ? mesh.node_tags : mesh.cell_tags;
  Targets targets{are_nodes ? "node" : "cell", Id(tags.size())};
  for (Id i = 0; i < targets.size; ++i) targets.add(mesh, tags[i], i);
  return targets;
}

std::string list_of(const std::set<std::string>& items) {
  constexpr int most = 20;
  std::string list;
  int count = 0;
  for (const std::string& item : items) {
    if (++count > most) return list + ", ...";
    list += (count > 1 ? ", " : "") + item;
  }
  return list.empty() ? "none" : list;
}

/// The sections that make up one step of a field. A partitioned file has several.
std::vector<const DataSet*> choose(const MeshArrays& mesh, std::span<const DataSet> all,
                                   bool on_nodes, std::string_view name,
                                   const DataOptions& options) {
  std::vector<const DataSet*> chosen;
  std::set<std::string> names, steps;
  for (const DataSet& data : all) {
    names.insert("'" + data.name + (data.is_on_nodes ? "' on nodes" : "' on elements"));
    if (data.name != name || data.is_on_nodes != on_nodes) continue;
    steps.insert(Error("step ", data.step, " at time ", data.time).what());
    if ((!options.step || options.step == data.step) &&
        (!options.time || options.time == data.time))
      chosen.push_back(&data);
  }
  if (steps.empty())
    throw Error(mesh.name, ": no values on ", on_nodes ? "nodes" : "elements", " are called '",
                name, "'; it has ", list_of(names));
  const auto differs = [&](const DataSet* data) {
    return data->step != chosen[0]->step || data->time != chosen[0]->time;
  };
  if (chosen.empty() || std::ranges::any_of(chosen, differs))
    throw Error(mesh.name, ": '", name, "' has ", list_of(steps),
                "; choose one with {.step = ...} or {.time = ...}");
  return chosen;
}

} // namespace

Rows all_nodes_of_faces(const MeshArrays& mesh) {
  const Rows corners = derive_faces(mesh).nodes;
  std::vector<std::span<const Id>> listed(corners.size());
  visit_group_faces(mesh, corners, [&](Id face, const Group& group, Id i) {
    if (group.all_nodes.size() > 0) listed[face] = group.all_nodes[i];
  });
  Rows all;
  for (Id face = 0; face < corners.size(); ++face)
    all.push_back(listed[face].empty() ? corners[face] : listed[face]);
  return all;
}

std::vector<double> data_values(const MeshArrays& mesh, std::span<const DataSet> data,
                                DataPlace place, std::string_view name, const DataOptions& options,
                                std::size_t components) {
  const auto sections = choose(mesh, data, place == DataPlace::nodes, name, options);
  const Targets targets = targets_at(mesh, place);
  std::vector<double> values(targets.size * components, options.missing.value_or(0));
  std::vector<bool> is_given(targets.size);
  for (const DataSet* section : sections)
    for (std::size_t i = 0, start = 0; i < section->tags.size(); start = section->ends[i++]) {
      const Id target = targets.index.find(section->tags[i]);
      if (target == outside()) continue;
      if (section->ends[i] - start != components)
        throw Error(mesh.name, ": '", name, "' has ", section->ends[i] - start, " numbers for the ",
                    targets.kind, " with the tag ", section->tags[i], ", but the field's type has ",
                    components);
      const auto row = std::span(section->values).subspan(start, components);
      double* to = &values[target * components];
      if (is_given[target] && std::memcmp(to, row.data(), row.size_bytes()) != 0)
        throw Error(mesh.name, ": '", name, "' has two different values for the ", targets.kind,
                    " with the tag ", section->tags[i]);
      std::ranges::copy(row, to);
      is_given[target] = true;
    }
  if (const auto lacking = std::ranges::count(is_given, false); lacking > 0 && !options.missing)
    throw Error(mesh.name, ": '", name, "' has no value for ", lacking, " of the ", targets.size,
                " ", targets.kind, "s; give them one with {.missing = ...}");
  return values;
}

} // namespace hpcweave::usgrid::detail
