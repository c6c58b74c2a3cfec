// The grammar of MSH 2.2 and 4.1, as section "MSH file format" of Gmsh's manual gives it.
#include "msh_scanner.hpp"
#include "shapes.hpp"

#include <hpcweave/usgrid/detail/topology.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <utility>

namespace hpcweave::usgrid {
namespace detail {
namespace {

/// Finds nodes by their tags, which may be sparse and in any order.
class NodeFinder {
public:
  NodeFinder() = default;
  NodeFinder(std::span<const std::int64_t> tags, const MshScanner& in) {
    for (const std::int64_t tag : tags) sorted_.emplace_back(tag, Id(sorted_.size()));
    is_in_order_ = std::ranges::is_sorted(tags);
    if (!is_in_order_) std::ranges::sort(sorted_);
    const auto twice = std::ranges::adjacent_find(sorted_, {}, &Entry::first);
    if (twice != sorted_.end()) in.fail("two nodes have the tag ", twice->first);
    is_dense_ =
        !tags.empty() && sorted_.back().first - sorted_.front().first == std::ssize(sorted_) - 1;
  }

  std::optional<Id> find(std::int64_t tag) const {
    if (sorted_.empty() || tag < sorted_.front().first || tag > sorted_.back().first) return {};
    if (is_dense_ && is_in_order_) return Id(tag - sorted_.front().first);
    const Entry& entry = is_dense_ ? sorted_[tag - sorted_.front().first]
                                   : *std::ranges::lower_bound(sorted_, tag, {}, &Entry::first);
    return entry.first == tag ? std::optional(entry.second) : std::nullopt;
  }

private:
  using Entry = std::pair<std::int64_t, Id>;
  std::vector<Entry> sorted_;
  bool is_dense_ = false, is_in_order_ = false;
};

struct ElementType {
  int dimension, corners;
};

/// A dimension and a number, which together identify a group or a geometrical entity.
using Key = std::pair<int, int>;

class GmshReader {
public:
  GmshReader(std::string_view contents, const std::string& name)
      : in_(contents, name), memberships_left_(memberships_per_byte * std::ssize(contents)) {
    mesh_.name = name;
  }

  MeshArrays read() && {
    read_format();
    for (std::string_view name; !(name = in_.open_section()).empty();) {
      if (read_section(name))
        in_.close_section();
      else
        in_.skip_section();
    }
    return assemble();
  }

private:
  /// An entity's groups multiply its elements, so a small file could otherwise fill any memory.
  static constexpr std::int64_t memberships_per_byte = 16;

  /// The elements of one dimension.
  struct Elements {
    Rows nodes;
    std::vector<std::int64_t> tags;
  };
  struct Members {
    std::string name;
    std::vector<Id> elements;
  };

  void read_format() {
    std::string_view section;
    while ((section = in_.open_section()) == "Comments") in_.skip_section();
    if (section != "MeshFormat")
      in_.fail("expected $MeshFormat, with which a file in Gmsh's format 2.2 or 4.1 starts");
    in_.end_record();
    const double version = in_.real("the version");
    is_version_4_ = version == 4.1;
    if (!is_version_4_ && !(version >= 2 && version <= 2.2))
      in_.fail("version ", version, " is not supported; save with -format msh41 or -format msh22");
    const int file_type = in_.integer("the file type");
    if (file_type != 0 && file_type != 1) in_.fail("the file type is ", file_type, ", not 0 or 1");
    const int data_size = in_.integer("the data size");
    if (file_type == 1) {
      if (data_size != 8 && !(is_version_4_ && data_size == 4))
        in_.fail("a data size of ", data_size, " is not supported");
      in_.declare_binary(data_size);
    }
    in_.close_section();
  }

  bool read_section(std::string_view name) {
    if (name == "PhysicalNames")
      read_names();
    else if (is_version_4_ && (name == "Entities" || name == "PartitionedEntities"))
      read_entities(name != "Entities");
    else if (name == "Nodes" || (!is_version_4_ && name == "ParametricNodes"))
      read_nodes(name != "Nodes");
    else if (name == "Elements")
      read_elements();
    else
      return false;
    return true;
  }

  std::int64_t read_tag(const char* what) {
    const std::int64_t tag = is_version_4_ ? in_.size(what) : in_.integer(what);
    if (tag < 0) in_.fail("expected ", what, ", found ", tag);
    return tag;
  }

  Id read_count(int numbers_each, const char* what) {
    return in_.plausible(in_.size("a count"), numbers_each, what);
  }

  int read_dimension() {
    const int dimension = in_.integer("a dimension");
    if (dimension < 0 || dimension > 3) in_.fail("the dimension ", dimension, " is not 0 to 3");
    return dimension;
  }

  /// Drops the sign, which only tells an orientation.
  int read_group_number() {
    return std::abs(std::max(in_.integer("the number of a group"), -max_id));
  }

  void skip_integers(Id count, const char* what) {
    while (count-- > 0) in_.integer(what);
  }
  void skip_reals(int count, const char* what) {
    while (count-- > 0) in_.real(what);
  }

  void read_names() {
    in_.end_record();
    const Id count = read_count(3, "names");
    in_.end_record();
    for (Id i = 0; i < count; ++i) {
      const int dimension = read_dimension(), number = read_group_number();
      groups_[{dimension, number}].name = in_.quoted("the name of a group");
      in_.end_record();
    }
  }

  void read_entities(bool are_partitioned) {
    if (has_elements_) in_.fail("this section must come before $Elements");
    in_.begin_data();
    if (are_partitioned) {
      in_.size("the number of partitions");
      in_.end_record();
      for (Id i = 2 * read_count(4, "ghost entities"); i > 0; --i) {
        in_.allow_line_break();
        in_.integer("a ghost entity");
      }
      in_.end_record();
    }
    std::array<Id, 4> counts{};
    for (Id& count : counts) count = read_count(5, "entities");
    in_.end_record();
    for (int dimension = 0; dimension <= 3; ++dimension)
      for (Id i = 0; i < counts[dimension]; ++i) read_entity(dimension, are_partitioned);
  }

  void read_entity(int dimension, bool is_partitioned) {
    std::vector<int>& groups = groups_of_entity_[{dimension, in_.integer("an entity's tag")}];
    int parent_dimension = dimension;
    if (is_partitioned) {
      parent_dimension = in_.integer("the dimension of a parent");
      in_.integer("the tag of a parent");
      skip_integers(read_count(1, "partitions"), "a partition");
    }
    skip_reals(dimension == 0 ? 3 : 6, "a coordinate");
    for (Id i = read_count(1, "groups"); i > 0; --i) groups.push_back(read_group_number());
    // A seam between partitions repeats the groups of the entity that it cuts.
    if (parent_dimension != dimension) groups.clear();
    if (dimension > 0) skip_integers(read_count(1, "bounding entities"), "a bounding entity");
    in_.end_record();
  }

  /// Reads the head of $Nodes or $Elements, then calls `read_block` with the most that a block may
  /// hold until all are read. It returns how many the block held.
  void read_blocks(int numbers_each, const char* what, auto read_block) {
    in_.begin_data();
    const Id blocks = read_count(4, "blocks"), total = read_count(numbers_each, what);
    in_.size("the least tag");
    in_.size("the greatest tag");
    in_.end_record();
    Id left = total;
    for (Id block = 0; block < blocks; ++block) left -= read_block(left);
    if (left != 0) in_.fail("the blocks hold ", total - left, " ", what, " instead of ", total);
  }

  Id check_block_size(std::int64_t size, Id left, const char* what) const {
    if (size < 0 || size > left)
      in_.fail("a block of ", size, " ", what, " exceeds the section's count, which leaves ", left);
    return Id(size);
  }

  void read_point() {
    for (double& coordinate : mesh_.points.emplace_back()) {
      coordinate = in_.real("a coordinate");
      if (!std::isfinite(coordinate)) in_.fail("a coordinate is ", coordinate);
    }
  }

  void read_nodes(bool are_parametric) {
    if (std::exchange(has_nodes_, true)) in_.fail("the file has a second section of nodes");
    if (is_version_4_)
      read_blocks(4, "nodes", [&](Id left) { return read_node_block(left); });
    else
      read_node_list(are_parametric);
    finder_ = NodeFinder(mesh_.node_tags, in_);
  }

  Id read_node_block(Id left) {
    const int dimension = read_dimension();
    in_.integer("an entity's tag");
    const bool is_parametric = in_.integer("0 or 1") != 0;
    const Id count = check_block_size(in_.size("a count"), left, "nodes");
    in_.end_record();
    for (Id i = 0; i < count; ++i) {
      mesh_.node_tags.push_back(read_tag("a node's tag"));
      in_.allow_line_break();
    }
    for (Id i = 0; i < count; ++i) {
      read_point();
      if (is_parametric) skip_reals(dimension, "a parametric coordinate");
      in_.end_record();
    }
    return count;
  }

  void read_node_list(bool are_parametric) {
    in_.end_record();
    const Id count = read_count(4, "nodes");
    in_.begin_data();
    for (Id i = 0; i < count; ++i) {
      mesh_.node_tags.push_back(read_tag("a node's tag"));
      read_point();
      if (are_parametric) {
        const int dimension = read_dimension();
        in_.integer("an entity's tag");
        skip_reals(dimension % 3, "a parametric coordinate");
      }
      in_.end_record();
    }
  }

  ElementType read_element_type() {
    const int type = in_.integer("an element type");
    switch (type) {
    case 15: return {0, 1};
    case 1: return {1, 2};
    case 2: return {2, 3};
    case 3: return {2, 4};
    case 4: return {3, 4};
    case 5: return {3, 8};
    case 6: return {3, 6};
    case 7: return {3, 5};
    default: break;
    }
    if ((type >= 8 && type <= 33) || type == 92 || type == 93)
      in_.fail("element type ", type, " is of order 2 or more; mesh with -order 1");
    in_.fail("element type ", type, " is not supported; only types 1 to 7 and 15, of order 1, are");
  }

  void read_elements() {
    if (!has_nodes_) in_.fail("there is no $Nodes section before this one");
    if (std::exchange(has_elements_, true)) in_.fail("the file has a second section of elements");
    if (is_version_4_)
      read_blocks(2, "elements", [&](Id left) { return read_element_block(left); });
    else
      read_element_list();
  }

  Id read_element_block(Id left) {
    const int dimension = read_dimension(), entity = in_.integer("an entity's tag");
    const ElementType type = read_element_type();
    if (type.dimension != dimension)
      in_.fail("elements of dimension ", type.dimension, " are in an entity of ", dimension);
    const Id count = check_block_size(in_.size("a count"), left, "elements");
    const std::vector<int>& groups = groups_of_entity_[{dimension, entity}];
    memberships_left_ -= count * std::ssize(groups);
    if (memberships_left_ < 0)
      in_.fail("the elements are in too many groups; the limit is ", memberships_per_byte,
               " memberships for each byte of the file");
    in_.end_record();
    for (Id i = 0; i < count; ++i) read_corners(type, read_tag("an element's tag"), groups);
    return count;
  }

  /// In text each element has its own type and number of labels; in binary a block shares them.
  void read_element_list() {
    in_.end_record();
    Id left = read_count(2, "elements");
    in_.begin_data();
    while (left > 0) {
      std::int64_t tag = in_.is_binary() ? 0 : read_tag("an element's tag");
      const ElementType type = read_element_type();
      Id count = in_.is_binary() ? check_block_size(in_.integer("a count"), left, "elements") : 1;
      const Id labels = in_.plausible(in_.integer("a number of tags"), 1, "tags");
      for (left -= count; count > 0; --count) {
        if (in_.is_binary()) tag = read_tag("an element's tag");
        const int group = labels > 0 ? read_group_number() : 0;
        skip_integers(labels - 1, "a tag");
        read_corners(type, tag, std::span(&group, group != 0 ? 1 : 0));
      }
    }
  }

  void read_corners(ElementType type, std::int64_t tag, std::span<const int> groups) {
    std::array<Id, max_corners> nodes{};
    for (int corner = 0; corner < type.corners; ++corner) {
      const std::int64_t node_tag = read_tag("a node's tag");
      const std::optional<Id> node = finder_.find(node_tag);
      if (!node) in_.fail("element ", tag, " names node ", node_tag, ", which is not in $Nodes");
      nodes[corner] = *node;
    }
    in_.end_record();
    Elements& elements = elements_[type.dimension];
    for (const int group : groups)
      groups_[{type.dimension, group}].elements.push_back(elements.nodes.size());
    elements.nodes.push_back(std::span(nodes).first(type.corners));
    elements.tags.push_back(tag);
  }

  /// Moves the cells into the mesh, and gives the number that each element has there. Version 2
  /// repeats an element for each group that it is in.
  std::vector<Id> take_cells() {
    const Elements& elements = elements_[mesh_.dimension];
    std::vector<Id> numbers(elements.tags.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    if (!is_version_4_) numbers = first_alike(elements.nodes, Id(mesh_.points.size()));
    for (Id i = 0; i < elements.nodes.size(); ++i) {
      const bool is_new = numbers[i] == i;
      numbers[i] = is_new ? mesh_.cells.size() : numbers[numbers[i]];
      if (!is_new) continue;
      mesh_.cells.push_back(elements.nodes[i]);
      mesh_.cell_tags.push_back(elements.tags[i]);
    }
    return numbers;
  }

  MeshArrays assemble() {
    if (!has_elements_) in_.fail("the file ends without ", has_nodes_ ? "$Elements" : "$Nodes");
    for (int dimension = 1; dimension <= 3; ++dimension)
      if (!elements_[dimension].tags.empty()) mesh_.dimension = dimension;
    if (mesh_.dimension == 0) in_.fail("the file has no lines, surface elements or solids");

    const std::vector<Id> cell_numbers = take_cells();
    for (auto& [key, members] : groups_) {
      Group group{std::move(members.name), key.first, key.second};
      for (const Id element : members.elements) {
        if (group.dimension == mesh_.dimension)
          group.cells.push_back(cell_numbers[element]);
        else
          group.elements.push_back(elements_[group.dimension].nodes[element]);
      }
      mesh_.groups.push_back(std::move(group));
    }
    return std::move(mesh_);
  }

  MshScanner in_;
  MeshArrays mesh_;
  NodeFinder finder_;
  std::array<Elements, 4> elements_;
  std::map<Key, Members> groups_;
  std::map<Key, std::vector<int>> groups_of_entity_;
  std::int64_t memberships_left_;
  bool is_version_4_ = false, has_nodes_ = false, has_elements_ = false;
};

} // namespace

MeshArrays parse_gmsh(std::string_view contents, const std::string& name) {
  return GmshReader(contents, name).read();
}

} // namespace detail

MeshArrays read_gmsh(const std::string& path) {
  // Every task reads the file, so it has to be one that can be read again: not a pipe.
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported) throw Error(path, ": a mesh must be in a regular file");
  if (error) throw Error(path, ": cannot read the mesh: ", error.message());
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents)))
    throw Error(path, ": cannot read the mesh: ", std::strerror(errno));
  return detail::parse_gmsh(contents, path);
}

} // namespace hpcweave::usgrid
