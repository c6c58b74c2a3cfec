#include "mesh_builder.hpp"

#include <hpcweave/error.hpp>
#include <hpcweave/usgrid/detail/topology.hpp>

#include <algorithm>
#include <numeric>

namespace hpcweave::usgrid::detail {
namespace {

/// An entity's groups multiply its elements, so a small file could otherwise fill any memory.
constexpr std::int64_t memberships_per_byte = 16;

bool have_same_nodes(std::span<const Id> a, std::span<const Id> b) {
  return std::ranges::equal(a, b) ||
         std::multiset(a.begin(), a.end()) == std::multiset(b.begin(), b.end());
}

} // namespace

MeshBuilder::MeshBuilder(std::string name, std::size_t bytes) : bytes_(bytes), nodes_(bytes / 4) {
  mesh_.name = std::move(name);
}

Group& MeshBuilder::group(int dimension, int number) {
  return groups_.try_emplace({dimension, number}, Group{{}, dimension, number}).first->second;
}

void MeshBuilder::name_group(std::optional<int> dimension, int number, std::string_view name) {
  (dimension ? group(*dimension, number).name : names_by_number_[number]) = name;
}

void MeshBuilder::add_to_group(int dimension, int entity, int group) {
  groups_of_entity_[{dimension, entity}].insert(group);
}

bool MeshBuilder::add_node(std::int64_t tag, const Vec3& point) {
  const auto next = Id(mesh_.points.size());
  if (next == max_id - 1) throw Error(mesh_.name, ": there are over ", next, " nodes");
  if (const Id node = nodes_.insert(tag, next); node != next) return mesh_.points[node] == point;
  mesh_.node_tags.push_back(tag);
  mesh_.points.push_back(point);
  return true;
}

void MeshBuilder::add_element(const ElementType& type, std::int64_t tag, std::span<const Id> nodes,
                              Owner owner) {
  Elements& elements = elements_[type.dimension];
  const Id number = elements.corners.size();
  if (elements.runs.empty() || elements.runs.back().owner != owner)
    elements.runs.push_back({owner, number, number});
  ++elements.runs.back().end;

  if (type.nodes > type.corners || elements.all_nodes.size() > 0) {
    if (elements.all_nodes.size() == 0) elements.all_nodes = elements.corners;
    elements.all_nodes.push_back(nodes);
  }
  elements.corners.push_back(nodes.first(type.corners));
  elements.tags.push_back(tag);
}

void MeshBuilder::add_sub_element(SubElement element, Owner owner) {
  mesh_.sub_elements.push_back(std::move(element));
  owners_of_sub_elements_.push_back(owner);
}

void MeshBuilder::add_link(PeriodicLink link, std::vector<std::int64_t> tags) {
  mesh_.periodic.push_back(std::move(link));
  link_tags_.push_back(std::move(tags));
}

MeshArrays MeshBuilder::finish() && {
  for (int dimension = 1; dimension <= 3; ++dimension)
    if (!elements_[dimension].tags.empty()) mesh_.dimension = dimension;
  if (mesh_.dimension == 0)
    throw Error(mesh_.name, ": the file has no ",
                mesh_.points.empty() ? "$Nodes" : "lines, surface elements or solids in $Elements");
  fill_groups_of_sub_elements();
  fill_groups(take_cells());
  fill_links();
  return std::move(mesh_);
}

/// Moves the cells into the mesh, and gives the number that each element has there.
std::vector<Id> MeshBuilder::take_cells() {
  Elements& elements = elements_[mesh_.dimension];
  std::vector<Id> numbers(elements.tags.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  if (has_repeats_) drop_repeated_cells(numbers);
  mesh_.cells = std::move(elements.corners);
  mesh_.all_nodes = std::move(elements.all_nodes);
  mesh_.cell_tags = std::move(elements.tags);
  return numbers;
}

void MeshBuilder::drop_repeated_cells(std::vector<Id>& numbers) {
  Elements& elements = elements_[mesh_.dimension];
  const std::vector<Id> first = first_alike(elements.corners, Id(mesh_.points.size()));
  std::vector<Id> kept;
  std::vector<std::int64_t> tags;
  TagIndex repeats(bytes_ / 4);
  for (Id i = 0; i < elements.corners.size(); ++i) {
    if (first[i] != i && have_same_nodes(elements.nodes_of(i), elements.nodes_of(first[i]))) {
      numbers[i] = numbers[first[i]];
      repeats.insert(elements.tags[i], numbers[i]);
    } else {
      numbers[i] = Id(kept.size());
      kept.push_back(i);
      tags.push_back(elements.tags[i]);
    }
  }
  if (kept.size() == numbers.size()) return;

  for (DataSet& data : mesh_.data)
    for (std::int64_t& tag : data.tags)
      if (const Id cell = repeats.find(tag); cell >= 0 && !data.is_on_nodes) tag = tags[cell];
  elements.corners = elements.corners.select(kept);
  if (elements.all_nodes.size() > 0) elements.all_nodes = elements.all_nodes.select(kept);
  elements.tags = std::move(tags);
}

void MeshBuilder::count_memberships(std::int64_t count) {
  memberships_ += count;
  if (memberships_ > memberships_per_byte * std::int64_t(bytes_))
    throw Error(mesh_.name, ": the elements are in too many groups; the limit is ",
                memberships_per_byte, " memberships for each byte of the file");
}

void MeshBuilder::fill_groups_of_sub_elements() {
  for (std::size_t i = 0; i < mesh_.sub_elements.size(); ++i) {
    SubElement& element = mesh_.sub_elements[i];
    const Owner owner = owners_of_sub_elements_[i];
    if (owner.kind == Owner::group) element.groups = {owner.number};
    if (owner.kind != Owner::entity) continue;
    const std::set<int>& groups = groups_of_entity_[{int(element.nodes.size()) - 1, owner.number}];
    count_memberships(std::ssize(groups));
    element.groups.assign(groups.begin(), groups.end());
  }
}

void MeshBuilder::fill_groups(const std::vector<Id>& cell_numbers) {
  for (int dimension = 0; dimension <= mesh_.dimension; ++dimension) {
    const Elements& elements = elements_[dimension];
    const auto add = [&](Group& group, const Elements::Run& run) {
      count_memberships(run.end - run.first);
      for (Id i = run.first; i < run.end; ++i) {
        if (dimension == mesh_.dimension) {
          group.cells.push_back(cell_numbers[i]);
          continue;
        }
        group.elements.push_back(elements.corners[i]);
        if (elements.all_nodes.size() > 0) group.all_nodes.push_back(elements.all_nodes[i]);
        group.tags.push_back(elements.tags[i]);
      }
    };
    for (const Elements::Run& run : elements.runs) {
      if (run.owner.kind == Owner::group) add(group(dimension, run.owner.number), run);
      if (run.owner.kind != Owner::entity) continue;
      for (const int number : groups_of_entity_[{dimension, run.owner.number}])
        add(group(dimension, number), run);
    }
  }
  for (auto& [key, group] : groups_) {
    if (group.name.empty()) group.name = names_by_number_[group.number];
    mesh_.groups.push_back(std::move(group));
  }
}

// Gmsh also lists the nodes of entities and partitions that it does not save.
void MeshBuilder::fill_links() {
  for (std::size_t link = 0; link < link_tags_.size(); ++link)
    for (std::size_t i = 0; i < link_tags_[link].size(); i += 2) {
      const Id node = find_node(link_tags_[link][i]), master = find_node(link_tags_[link][i + 1]);
      if (node >= 0 && master >= 0) mesh_.periodic[link].nodes.push_back({node, master});
    }
  // Sides that were not saved go, so that a link without nodes is one that Gmsh failed to match.
  for (std::size_t link = link_tags_.size(); link-- > 0;)
    if (mesh_.periodic[link].dimension == mesh_.dimension - 1 && !link_tags_[link].empty() &&
        mesh_.periodic[link].nodes.size() == 0)
      mesh_.periodic.erase(mesh_.periodic.begin() + std::ptrdiff_t(link));
}

} // namespace hpcweave::usgrid::detail
