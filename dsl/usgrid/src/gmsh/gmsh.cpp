// The grammar of MSH 1 to 4.1, as chapter "Gmsh file formats" of Gmsh's manual gives it.
#include "data_section.hpp"
#include "mesh_builder.hpp"

#include <hpcweave/detail/input_file.hpp>

#include <algorithm>
#include <utility>

namespace hpcweave::usgrid {
namespace detail {
namespace {

enum class Version { unknown, v1, v2, v3, v4_0, v4_1 };
using enum Version;

constexpr int affine_size = 16;

class GmshReader {
public:
  GmshReader(const MshFile& file, MeshBuilder& mesh) : in_(file.contents, file.name), mesh_(mesh) {}

  void read() {
    for (std::string_view name; !(name = in_.open_section()).empty();) {
      if (read_section(name))
        in_.close_section();
      else
        in_.skip_section();
      in_.skip_to_section();
    }
    if (version_ == unknown) in_.fail("the file has no $MeshFormat, so it is no mesh of Gmsh's");
  }

private:
  bool read_section(std::string_view name) {
    if (version_ == unknown && (name == "NOD" || name == "NOE")) version_ = v1;
    if (name == "MeshFormat")
      read_format();
    else if (version_ == unknown && (name == "Nodes" || name == "Elements"))
      in_.fail("expected $MeshFormat before this section");
    else if (name == "PhysicalNames")
      read_names();
    else if (version_ >= v3 && (name == "Entities" || name == "PartitionedEntities"))
      read_entities(name != "Entities");
    else if (name == "Nodes" || name == "NOD" || name == "NOE" || name == "ParametricNodes")
      version_ >= v4_0 ? read_node_blocks() : read_node_list(name == "ParametricNodes");
    else if (name == "Elements" || name == "ELM")
      read_elements();
    else if (name == "Periodic")
      read_periodic();
    else if (name == "NodeData" || name == "ElementData" || name == "ElementNodeData")
      mesh_.add_data(read_data_section(in_, name));
    else
      return false;
    return true;
  }

  void read_format() {
    in_.end_record();
    const double version = in_.real("the version");
    version_ = version == 4.1                   ? v4_1
               : version == 4                   ? v4_0
               : version == 3                   ? v3
               : version >= 2 && version <= 2.2 ? v2
                                                : unknown;
    if (version_ == unknown)
      in_.fail("version ", version, " is not supported; save with -format msh41");
    const int file_type = in_.integer("the file type");
    if (file_type != 0 && file_type != 1) in_.fail("the file type is ", file_type, ", not 0 or 1");
    const int data_size = in_.integer("the data size");
    if (file_type == 0) return in_.declare_text();
    if (data_size != 8 && !(version_ == v4_1 && data_size == 4))
      in_.fail("a data size of ", data_size, " is not supported");
    in_.declare_binary(data_size);
  }

  // Items.

  /// Only version 4.1 has tags of more than 32 bits in binary.
  std::int64_t read_wide(const char* what) {
    return version_ == v4_1 ? in_.size(what) : in_.integer(what);
  }

  std::int64_t read_tag(const char* what) {
    const std::int64_t tag = read_wide(what);
    if (tag < 0) in_.fail("expected ", what, ", found ", tag);
    return tag;
  }

  Id read_count(int numbers_each, const char* what) {
    return in_.plausible(in_.size("a count"), numbers_each, what);
  }
  Id read_wide_count(int numbers_each, const char* what) {
    return in_.plausible(read_wide("a count"), numbers_each, what);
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

  // Groups.

  void read_names() {
    in_.end_record();
    const Id count = read_count(2, "names");
    in_.end_record();
    for (Id i = 0; i < count; ++i) {
      std::optional<int> dimension;
      int number = read_group_number();
      // Version 2.0 gave no dimension.
      if (!in_.is_next("\"")) {
        if (number > 3) in_.fail("the dimension ", number, " is not 0 to 3");
        dimension = std::exchange(number, read_group_number());
      }
      mesh_.name_group(dimension, number, in_.text("the name of a group"));
      in_.end_record();
    }
  }

  void read_entities(bool are_partitioned) {
    version_ == v3 ? in_.end_record() : in_.begin_data();
    if (are_partitioned) {
      read_wide("the number of partitions");
      in_.end_record();
      for (Id i = 2 * read_wide_count(2, "ghost entities"); i > 0; --i) {
        in_.allow_line_break();
        in_.integer("a ghost entity");
        mesh_.expect_repeats();
      }
      in_.end_record();
    }
    std::array<Id, 4> counts{};
    for (Id& count : counts) count = read_count(2, "entities");
    in_.end_record();
    for (int dimension = 0; dimension <= 3; ++dimension)
      for (Id i = 0; i < counts[dimension]; ++i) read_entity(dimension, are_partitioned);
  }

  void read_entity(int dimension, bool is_partitioned) {
    const auto skip_bounds = [&] {
      if (dimension > 0) skip_integers(read_count(1, "bounding entities"), "a bounding entity");
    };
    const int entity = in_.integer("an entity's tag");
    int parent_dimension = dimension;
    if (is_partitioned) {
      parent_dimension = in_.integer("the dimension of a parent");
      in_.integer("the tag of a parent");
      skip_integers(read_wide_count(1, "partitions"), "a partition");
    }
    if (version_ == v3)
      skip_bounds();
    else
      skip_reals(dimension == 0 && version_ == v4_1 ? 3 : 6, "a coordinate");
    for (Id i = read_count(1, "groups"); i > 0; --i) {
      const int group = read_group_number();
      // A seam between partitions repeats the groups of the entity that it cuts.
      if (parent_dimension == dimension) mesh_.add_to_group(dimension, entity, group);
    }
    if (version_ != v3) skip_bounds();
    in_.end_record();
  }

  // Version 4 has nodes and elements in blocks, one for each entity.

  struct BlockHead {
    int dimension, entity;
    int kind; ///< whether nodes are parametric, or the type of elements
    Id size;
  };

  void read_blocks(int numbers_each, const char* what, auto read_block) {
    in_.begin_data();
    const Id blocks = read_count(4, "blocks"), total = read_count(numbers_each, what);
    if (version_ == v4_1) {
      in_.size("the least tag");
      in_.size("the greatest tag");
    }
    in_.end_record();
    Id left = total;
    for (Id block = 0; block < blocks; ++block) {
      BlockHead head{};
      if (version_ == v4_0) head.entity = in_.integer("an entity's tag");
      head.dimension = read_dimension();
      if (version_ == v4_1) head.entity = in_.integer("an entity's tag");
      head.kind = in_.integer("a type");
      head.size = check_block_size(in_.size("a count"), left, what);
      left -= head.size;
      read_block(head);
    }
    if (left != 0) in_.fail("the blocks hold ", total - left, " ", what, " instead of ", total);
  }

  Id check_block_size(std::int64_t size, Id left, const char* what) const {
    if (size < 0 || size > left)
      in_.fail("a block of ", size, " ", what, " exceeds the section's count, which leaves ", left);
    return Id(size);
  }

  // Nodes.

  void read_point(std::int64_t tag) {
    Vec3 point{};
    for (double& coordinate : point) {
      coordinate = in_.real("a coordinate");
      if (!std::isfinite(coordinate)) in_.fail("a coordinate is ", coordinate);
    }
    if (!mesh_.add_node(tag, point)) in_.fail("two nodes in different places have the tag ", tag);
  }

  void read_node_blocks() {
    read_blocks(4, "nodes", [&](const BlockHead& block) {
      in_.end_record();
      std::vector<std::int64_t> tags(version_ == v4_1 ? block.size : 0);
      for (std::int64_t& tag : tags) {
        tag = read_tag("a node's tag");
        in_.allow_line_break();
      }
      for (Id i = 0; i < block.size; ++i) {
        read_point(version_ == v4_1 ? tags[i] : read_tag("a node's tag"));
        if (block.kind != 0) skip_reals(block.dimension, "a parametric coordinate");
        in_.end_record();
      }
    });
  }

  void read_node_list(bool are_parametric) {
    in_.end_record();
    const Id count = read_count(4, "nodes");
    in_.begin_data();
    for (Id i = 0; i < count; ++i) {
      read_point(read_tag("a node's tag"));
      if (are_parametric) {
        const int dimension = read_dimension();
        in_.integer("an entity's tag");
        skip_reals(dimension % 3, "a parametric coordinate");
      } else if (version_ == v3 && in_.integer("an entity's tag") != 0) {
        skip_reals(read_dimension(), "a parametric coordinate");
      }
      in_.end_record();
    }
  }

  // Elements.

  const ElementType& element_type(int number) const {
    const ElementType* type = find_element_type(number);
    if (type == nullptr)
      in_.fail("element type ", number, " is not supported; points, lines, triangles, ",
               "quadrangles, tetrahedra, pyramids, prisms and hexahedra of any order are");
    return *type;
  }
  const ElementType& read_element_type() { return element_type(in_.integer("an element type")); }

  Owner read_group() {
    const int number = read_group_number();
    return {number == 0 ? Owner::nothing : Owner::group, number};
  }

  void read_elements() {
    if (version_ < v3) mesh_.expect_repeats();
    if (std::exchange(has_elements_, true)) mesh_.expect_repeats();
    if (version_ >= v4_0) return read_element_blocks();

    in_.end_record();
    const Id count = read_count(2, "elements");
    in_.begin_data();
    for (Id left = count; left > 0;)
      left -= version_ == v2 ? read_labelled_elements(left) : read_counted_element();
  }

  void read_element_blocks() {
    read_blocks(2, "elements", [&](const BlockHead& block) {
      const ElementType& type = element_type(block.kind);
      if (type.dimension != block.dimension)
        in_.fail("elements of dimension ", type.dimension, " are in an entity of ",
                 block.dimension);
      in_.end_record();
      for (Id i = 0; i < block.size; ++i) {
        const std::int64_t tag = read_tag("an element's tag");
        read_nodes_of(type, tag);
        end_element(type, tag, {Owner::entity, block.entity});
      }
    });
  }

  /// Version 2. In text each element has its own type and number of labels; in binary a run of
  /// them shares those. Returns how many it read.
  Id read_labelled_elements(Id most) {
    std::int64_t tag = in_.is_binary() ? 0 : read_tag("an element's tag");
    const ElementType& type = read_element_type();
    const Id count =
        in_.is_binary() ? check_block_size(in_.integer("a count"), most, "elements") : 1;
    const Id labels = in_.plausible(in_.integer("a number of tags"), 1, "tags");
    for (Id i = 0; i < count; ++i) {
      if (in_.is_binary()) tag = read_tag("an element's tag");
      const Owner owner = labels > 0 ? read_group() : Owner{};
      const std::optional<std::int64_t> parent = read_parent(labels - 1);
      read_nodes_of(type, tag);
      end_element(type, tag, owner, parent);
    }
    return count;
  }

  /// From the labels after the group: the entity, a number of partitions, those, and any parent.
  std::optional<std::int64_t> read_parent(Id labels) {
    std::int64_t partitions = 0, label = 0;
    for (Id i = 0; i < labels; ++i) {
      label = in_.integer("a tag");
      if (i == 1) partitions = label;
    }
    return labels >= 3 && labels == partitions + 3 ? std::optional(label) : std::nullopt;
  }

  /// Versions 1 and 3, in which an element says how many numbers follow.
  Id read_counted_element() {
    const std::int64_t tag = read_tag("an element's tag");
    const ElementType& type = read_element_type();
    Owner owner = version_ == v1 ? read_group() : Owner{Owner::entity};
    const int entity = in_.integer("an entity's tag");
    if (version_ == v3) owner.number = entity;
    const Id count = in_.plausible(in_.integer("a number of nodes"), 1, "nodes");
    if (count < type.nodes || (version_ == v1 && count > type.nodes))
      in_.fail("element ", tag, " has ", count, " nodes, but its type has ", type.nodes);
    read_nodes_of(type, tag);
    std::optional<std::int64_t> parent;
    if (type.is_sub_element && count > type.nodes) parent = read_tag("the tag of a parent");
    skip_integers(count - type.nodes - (parent ? 1 : 0), "a partition");
    end_element(type, tag, owner, parent);
    return 1;
  }

  void read_nodes_of(const ElementType& type, std::int64_t tag) {
    nodes_.resize(type.nodes);
    for (Id& node : nodes_) {
      const std::int64_t node_tag = read_tag("a node's tag");
      node = mesh_.find_node(node_tag);
      if (node < 0) in_.fail("element ", tag, " names node ", node_tag, ", which is not in $Nodes");
    }
  }

  void end_element(const ElementType& type, std::int64_t tag, Owner owner,
                   std::optional<std::int64_t> parent = {}) {
    in_.end_record();
    if (type.is_sub_element)
      mesh_.add_sub_element({tag, parent, nodes_}, owner);
    else
      mesh_.add_element(type, tag, nodes_, owner);
  }

  // Periodic entities. Before version 4, this section is text in any file.

  void read_periodic() {
    version_ >= v4_0 ? in_.begin_data() : in_.end_record();
    const Id links = read_wide_count(4, "links");
    in_.end_record();
    for (Id i = 0; i < links; ++i) {
      PeriodicLink link{.dimension = read_dimension()};
      skip_integers(2, "an entity's tag");
      in_.end_record();
      const Id pairs = in_.plausible(read_transform(link.transform), 2, "pairs of nodes");
      in_.end_record();
      std::vector<std::int64_t> tags;
      for (Id pair = 0; pair < pairs; ++pair) {
        tags.insert(tags.end(), {read_wide("a node's tag"), read_wide("its master's tag")});
        in_.end_record();
      }
      mesh_.add_link(std::move(link), std::move(tags));
    }
  }

  /// Reads a link's transform, if it has one, and returns the number of pairs that follow.
  std::int64_t read_transform(std::vector<double>& transform) {
    if (version_ == v4_1) {
      const Id size = read_count(1, "numbers");
      if (size != 0 && size != affine_size) in_.fail("a transform has 16 numbers, not ", size);
      transform.resize(size);
    } else if (version_ == v4_0 && (in_.is_binary() || in_.is_next("-1"))) {
      const std::int64_t pairs = in_.signed_size("a count");
      if (pairs >= 0) return pairs;
      transform.resize(affine_size);
    } else if (in_.is_next("Affine")) {
      in_.word("Affine");
      transform.resize(affine_size);
    }
    for (double& number : transform) {
      in_.allow_line_break();
      number = in_.real("a number of the transform");
    }
    in_.allow_line_break();
    return in_.size("a count");
  }

  MshScanner in_;
  MeshBuilder& mesh_;
  Version version_ = unknown;
  bool has_elements_ = false;
  std::vector<Id> nodes_; ///< of the element being read
};

} // namespace

MeshArrays parse_gmsh(std::span<const MshFile> files) {
  if (files.empty()) throw Error("read_gmsh is given no files");
  std::size_t bytes = 0;
  for (const MshFile& file : files) bytes += file.contents.size();
  MeshBuilder mesh(files.front().name, bytes);
  if (files.size() > 1) mesh.expect_repeats();
  for (const MshFile& file : files) GmshReader(file, mesh).read();
  return std::move(mesh).finish();
}

} // namespace detail

MeshArrays read_gmsh(std::span<const std::string> paths) {
  std::vector<detail::MshFile> files;
  for (const std::string& path : paths)
    files.push_back({path, hpcweave::detail::InputFile(path).rest()});
  return detail::parse_gmsh(files);
}

} // namespace hpcweave::usgrid
