/// Makes one mesh of what the sections of one or more MSH files say, whatever their version.
#pragma once

#include "../tag_index.hpp"
#include "element_types.hpp"

#include <hpcweave/usgrid/mesh_arrays.hpp>

#include <array>
#include <map>
#include <set>

namespace hpcweave::usgrid::detail {

/// What decides the groups of an element.
struct Owner {
  enum Kind { nothing, group, entity } kind = nothing;
  int number = 0;

  bool operator==(const Owner&) const = default;
};

class MeshBuilder {
public:
  /// `bytes` is the size of all the files, which bounds the memory that they can claim.
  MeshBuilder(std::string name, std::size_t bytes);

  /// Without a `dimension`, the name is for the groups of that number in any.
  void name_group(std::optional<int> dimension, int number, std::string_view name);
  void add_to_group(int dimension, int entity, int group);

  /// A node may come again. False if it is then in another place.
  bool add_node(std::int64_t tag, const Vec3& point);
  /// `outside()` if there is none.
  Id find_node(std::int64_t tag) const { return nodes_.find(tag); }

  void add_element(const ElementType& type, std::int64_t tag, std::span<const Id> nodes, Owner);
  void add_sub_element(SubElement element, Owner owner);
  /// Says that a cell may come several times, and is to count once.
  void expect_repeats() { has_repeats_ = true; }

  /// `link` has no nodes yet. `tags` holds those of each node and its master in turn.
  void add_link(PeriodicLink link, std::vector<std::int64_t> tags);
  void add_data(DataSet data) { mesh_.data.push_back(std::move(data)); }

  MeshArrays finish() &&;

private:
  /// A dimension and a number, which together identify a group or a geometrical entity.
  using Key = std::pair<int, int>;

  /// The elements of one dimension.
  struct Elements {
    struct Run {
      Owner owner;
      Id first, end;
    };

    Rows corners;
    Rows all_nodes; ///< empty until one has more nodes than corners
    std::vector<std::int64_t> tags;
    std::vector<Run> runs;

    std::span<const Id> nodes_of(Id i) const { return (all_nodes.size() ? all_nodes : corners)[i]; }
  };

  std::vector<Id> take_cells();
  void drop_repeated_cells(std::vector<Id>& numbers);
  void fill_groups(const std::vector<Id>& cell_numbers);
  void fill_groups_of_sub_elements();
  void count_memberships(std::int64_t count);
  void fill_links();
  Group& group(int dimension, int number);

  MeshArrays mesh_;
  std::size_t bytes_;
  std::int64_t memberships_ = 0;
  TagIndex nodes_;
  std::array<Elements, 4> elements_;
  std::vector<Owner> owners_of_sub_elements_;
  std::map<Key, Group> groups_;
  std::map<int, std::string> names_by_number_;
  std::map<Key, std::set<int>> groups_of_entity_;
  std::vector<std::vector<std::int64_t>> link_tags_;
  bool has_repeats_ = false;
};

} // namespace hpcweave::usgrid::detail
