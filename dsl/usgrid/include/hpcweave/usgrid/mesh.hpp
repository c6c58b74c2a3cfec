/// A mesh: the sets, maps and measures that follow from its points and cells.
///
/// Only nodes, cells, `points` and `cell_nodes` exist from the start. The rest is derived when it
/// is first asked for, so all calls are collective. A face is what lies between two cells: a line
/// in two dimensions, a point in one. Faces and edges are numbered as the cells first meet them.
#pragma once

#include <hpcweave/usgrid/detail/annotations.hpp>
#include <hpcweave/usgrid/detail/drawing.hpp>
#include <hpcweave/usgrid/detail/geometry.hpp>
#include <hpcweave/usgrid/detail/periodic.hpp>
#include <hpcweave/usgrid/field.hpp>

#include <numeric>

namespace hpcweave::usgrid {

/// What becomes of two faces that a mesh's periodic links pair.
enum class Periodic {
  apart,  ///< both stay on the boundary
  joined, ///< they are one interior face, which lies where its first cell has it
};

class Mesh {
public:
  explicit Mesh(MeshArrays arrays, std::source_location site = std::source_location::current())
      : Mesh(std::move(validated(arrays, site)), Valid{}) {}
  Mesh(MeshArrays arrays, Periodic sides,
       std::source_location site = std::source_location::current())
      : Mesh(std::move(arrays), site) {
    detail::receive(site, sides, outline_.periodic);
    is_joined_ = sides == Periodic::joined;
    if (is_joined_) detail::require_links(outline_);
  }

  int dimension() const { return outline_.dimension; }

  const Set& nodes() const { return nodes_; }
  const Set& cells() const { return cells_; }
  const Set& faces() const { return face_maps().cells.from(); }
  const Set& edges() const { return edge_maps().nodes.from(); }

  // Groups, by name or else by number, as in "inlet" or "7".

  /// The nodes of a group of any dimension. A number that several dimensions use means the faces'.
  const Subset& nodes(std::string_view group) const {
    const Group& found = detail::find_group(outline_, group);
    return subset(nodes_, found, [&] {
      if (found.dimension == dimension())
        return cell_all_nodes().rows().select(found.cells).release();
      return Rows(found.all_nodes.size() > 0 ? found.all_nodes : found.elements).release();
    });
  }
  const Subset& cells(std::string_view group) const {
    const Group& found = detail::find_group(outline_, group, dimension());
    return subset(cells_, found, [&] { return found.cells; });
  }
  const Subset& faces(std::string_view group) const {
    const Group& found = detail::find_group(outline_, group, dimension() - 1);
    return subset(faces(), found, [&] {
      const MeshArrays mesh = arrays();
      if (!is_joined_) return detail::faces_of_group(mesh, found, face_nodes().rows());
      const std::vector<Id> numbers = detail::joined_faces(mesh).numbers;
      std::vector<Id> faces = detail::faces_of_group(mesh, found, detail::derive_faces(mesh).nodes);
      for (Id& face : faces) face = numbers[face];
      return faces;
    });
  }
  /// The faces that have one cell, and those that have two.
  const Subset& boundary() const { return face_maps().boundary; }
  const Subset& interior() const { return face_maps().interior; }

  const Map& cell_nodes() const { return cell_nodes_; }
  const Map& cell_faces() const { return face_maps().of_cells; }
  const Map& cell_edges() const { return edge_maps().of_cells; }
  const Map& face_nodes() const { return face_maps().nodes; }
  const Map& edge_nodes() const { return edge_maps().nodes; }
  /// Two entries, the lower number first. On the boundary the second is `outside()`.
  const Map& face_cells() const { return face_maps().cells; }
  /// Across each of `cell_faces`, a cell or `outside()`.
  const Map& cell_cells() const {
    if (!cell_cells_)
      cell_cells_.emplace(received, cells_, cells_,
                          detail::cells_across_faces(cell_faces().rows(), face_cells().rows()));
    return *cell_cells_;
  }
  /// In ascending order.
  const Map& node_cells() const {
    if (!node_cells_)
      node_cells_.emplace(received, nodes_, cells_,
                          detail::transposed(cell_nodes_.rows(), nodes_.size()));
    return *node_cells_;
  }
  /// The other nodes that share a cell with each, in ascending order.
  const Map& node_nodes() const {
    if (!node_nodes_)
      node_nodes_.emplace(received, nodes_, nodes_,
                          detail::nodes_around_nodes(cell_nodes_.rows(), nodes_.size()));
    return *node_nodes_;
  }

  // The maps above, and all measures, are of the corners alone. These two add the nodes of higher
  // order, in Gmsh's order.

  const Map& cell_all_nodes() const { return cell_all_nodes_ ? *cell_all_nodes_ : cell_nodes_; }
  /// A face that is in no group has only its corners.
  const Map& face_all_nodes() const {
    if (!cell_all_nodes_) return face_nodes();
    if (!face_all_nodes_) {
      const Set& set = faces();
      const MeshArrays mesh = annotated();
      const Rows all = detail::all_nodes_of_faces(mesh);
      face_all_nodes_.emplace(set, nodes_,
                              is_joined_ ? all.select(detail::joined_faces(mesh).kept) : all);
    }
    return *face_all_nodes_;
  }

  /// One entry: the node that stands for this one and all its periodic copies, or else itself.
  const Map& periodic_nodes() const {
    if (!periodic_nodes_)
      periodic_nodes_.emplace(nodes_, nodes_, detail::periodic_nodes(annotated()));
    return *periodic_nodes_;
  }
  /// One entry: the face at the other end of the period, or `outside()`.
  const Map& periodic_faces() const {
    if (is_joined_)
      throw Error(outline_.name, ": its periodic faces are joined, so face_cells() has both sides");
    if (!periodic_faces_)
      periodic_faces_.emplace(faces(), faces(), detail::periodic_faces(annotated()));
    return *periodic_faces_;
  }

  /// What to add to the centroid of each face's second cell to bring it next to the first. It is
  /// zero but across a joined period.
  const ConstField<Vec3>& face_shifts() const {
    if (!face_shifts_) face_shifts_.emplace(faces(), "face shift", crossings().shifts);
    return *face_shifts_;
  }
  /// Likewise, what turns a vector of the second cell.
  const ConstField<Rotation>& face_rotations() const {
    if (!face_rotations_) face_rotations_.emplace(faces(), "face rotation", crossings().rotations);
    return *face_rotations_;
  }

  // New fields with the values that the file has under `name`. `T` is double or a `Vec<N>`.

  template <class T = double>
  Field<T> node_data(const std::string& name, const DataOptions& options = {}) const {
    return data<T>(nodes_, detail::DataPlace::nodes, name, options);
  }
  template <class T = double>
  Field<T> face_data(const std::string& name, const DataOptions& options = {}) const {
    return data<T>(faces(), detail::DataPlace::faces, name, options);
  }
  template <class T = double>
  Field<T> cell_data(const std::string& name, const DataOptions& options = {}) const {
    return data<T>(cells_, detail::DataPlace::cells, name, options);
  }

  const ConstField<Vec3>& points() const { return points_; }
  /// What the file called each node and cell.
  const ConstField<std::int64_t>& node_tags() const { return node_tags_; }
  const ConstField<std::int64_t>& cell_tags() const { return cell_tags_; }
  /// Each cell's length, area or volume.
  const ConstField<double>& measures() const {
    if (!measures_) measures_.emplace(received, cells_, "measure", detail::cell_measures(arrays()));
    return *measures_;
  }
  const ConstField<Vec3>& centroids() const {
    if (!centroids_)
      centroids_.emplace(received, cells_, "centroid", detail::cell_centroids(arrays()));
    return *centroids_;
  }
  const ConstField<Vec3>& face_centroids() const {
    if (!face_centroids_)
      face_centroids_.emplace(received, faces(), "face centroid",
                              detail::face_centroids(arrays(), face_nodes().rows()));
    return *face_centroids_;
  }
  /// Out of each face's first cell, and as long as the face is large.
  const ConstField<Vec3>& normals() const {
    if (!normals_)
      normals_.emplace(received, faces(), "normal",
                       detail::face_normals(arrays(), face_nodes().rows(), face_cells().rows()));
    return *normals_;
  }

private:
  static constexpr detail::Received received{};

  struct Valid {};
  struct FaceMaps {
    Map cells, nodes, of_cells;
    Subset boundary, interior;
  };
  struct EdgeMaps {
    Map nodes, of_cells;
  };

  Mesh(MeshArrays&& arrays, Valid)
      : outline_{.name = arrays.name, .dimension = arrays.dimension}, nodes_(place_nodes(arrays)),
        cells_("cells", arrays.cells.size()), cell_nodes_(received, cells_, nodes_, arrays.cells),
        points_(received, nodes_, "point", arrays.points),
        node_tags_(received, nodes_, "node tag", tags_or_default(arrays.node_tags, nodes_)),
        cell_tags_(received, cells_, "cell tag", tags_or_default(arrays.cell_tags, cells_)) {
    outline_.groups = std::move(arrays.groups);
    outline_.periodic = std::move(arrays.periodic);
    outline_.data = std::move(arrays.data);
    if (arrays.all_nodes.size() > 0) cell_all_nodes_.emplace(cells_, nodes_, arrays.all_nodes);
    draw(cell_nodes_, dimension());
    nodes_.elements()->draw_as(drawings_.front());
  }

  static MeshArrays& validated(MeshArrays& arrays, std::source_location site) {
    detail::receive(site, arrays.dimension, arrays.points, arrays.cells, arrays.groups,
                    arrays.node_tags, arrays.cell_tags);
    detail::validate(arrays);
    return arrays;
  }

  static Set place_nodes(const MeshArrays& arrays) {
    Set nodes("nodes", std::ssize(arrays.points));
    nodes.elements()->place(detail::node_order(arrays.points, arrays.cells));
    return nodes;
  }

  static std::span<const std::int64_t> tags_or_default(std::vector<std::int64_t>& tags,
                                                       const Set& set) {
    if (tags.empty()) {
      tags.resize(set.size());
      std::iota(tags.begin(), tags.end(), 1);
    }
    return tags;
  }

  /// Lets fields on the set that `corners` starts from be written to files.
  void draw(const Map& corners, int dimension) const {
    drawings_.push_back(
        std::make_shared<detail::Drawing>(points_.store(), *corners.relation(), dimension));
    corners.from().elements()->draw_as(drawings_.back());
  }

  /// The points, the cells and the periodic links, on every task.
  MeshArrays arrays() const {
    return {.name = outline_.name,
            .dimension = dimension(),
            .points = inputs(points_),
            .cells = cell_nodes_.rows(),
            .periodic = outline_.periodic};
  }
  template <class T> static std::vector<T> inputs(const Field<T>& field) {
    return detail::all_inputs<T>(*field.set().placed(), field.store());
  }

  /// Likewise, with all else that the mesh was given but its data.
  MeshArrays annotated() const {
    MeshArrays mesh = arrays();
    mesh.groups = outline_.groups;
    mesh.node_tags = inputs(node_tags_);
    mesh.cell_tags = inputs(cell_tags_);
    if (cell_all_nodes_) mesh.all_nodes = cell_all_nodes_->rows();
    return mesh;
  }

  template <class T>
  Field<T> data(const Set& set, detail::DataPlace place, const std::string& name,
                const DataOptions& options) const {
    constexpr auto components = int(output::Format::of<T>().components);
    static_assert(std::is_same_v<T, double> || std::is_same_v<T, Vec<components>>,
                  "a mesh's data make fields of double or of Vec<N>");
    const MeshArrays mesh = annotated();
    const std::vector<double> numbers =
        detail::data_values(mesh, outline_.data, place, name, options, components);
    std::vector<T> values(numbers.size() / components);
    std::ranges::copy(std::as_bytes(std::span(numbers)),
                      std::as_writable_bytes(std::span(values)).begin());
    if (is_joined_ && place == detail::DataPlace::faces) {
      const std::vector<T> unjoined = std::exchange(values, {});
      for (const Id face : detail::joined_faces(mesh).kept) values.push_back(unjoined[face]);
    }
    return {set, name, values};
  }

  const Subset& subset(const Set& set, const Group& group, const auto& find_members) const {
    const std::pair key(set.name(), &group - outline_.groups.data());
    if (!subsets_.contains(key)) subsets_.emplace(key, Subset(set, find_members()));
    return subsets_.at(key);
  }

  const FaceMaps& face_maps() const {
    if (face_maps_) return *face_maps_;
    const MeshArrays mesh = arrays();
    const detail::Parts parts =
        is_joined_ ? detail::joined_faces(mesh).parts : detail::derive_faces(mesh);
    const Rows cells = detail::cells_of_faces(mesh, parts);
    std::vector<Id> boundary, interior;
    for (Id face = 0; face < cells.size(); ++face)
      (cells[face][1] == outside() ? boundary : interior).push_back(face);
    const Set faces("faces", cells.size());
    face_maps_.emplace(FaceMaps{{received, faces, cells_, cells},
                                {received, faces, nodes_, parts.nodes},
                                {received, cells_, faces, parts.of_cells},
                                {faces, boundary},
                                {faces, interior}});
    draw(face_maps_->nodes, dimension() - 1);
    return *face_maps_;
  }

  detail::Crossings crossings() const {
    if (is_joined_) return detail::crossings_of(arrays());
    return {std::vector<Vec3>(faces().size()), std::vector<Rotation>(faces().size())};
  }

  const EdgeMaps& edge_maps() const {
    if (edge_maps_) return *edge_maps_;
    const detail::Parts parts = detail::derive_edges(arrays());
    const Set edges("edges", parts.nodes.size());
    edge_maps_.emplace(EdgeMaps{{received, edges, nodes_, parts.nodes},
                                {received, cells_, edges, parts.of_cells}});
    draw(edge_maps_->nodes, 1);
    return *edge_maps_;
  }

  MeshArrays outline_; ///< the name, dimension, groups, periodic links and data
  bool is_joined_ = false;
  Set nodes_, cells_;
  Map cell_nodes_;
  Field<Vec3> points_;
  Field<std::int64_t> node_tags_, cell_tags_;
  mutable std::map<std::pair<std::string, std::ptrdiff_t>, Subset> subsets_;
  mutable std::vector<std::shared_ptr<detail::Drawing>> drawings_;
  mutable std::optional<FaceMaps> face_maps_;
  mutable std::optional<EdgeMaps> edge_maps_;
  mutable std::optional<Map> cell_cells_, node_cells_, node_nodes_;
  mutable std::optional<Map> cell_all_nodes_, face_all_nodes_, periodic_nodes_, periodic_faces_;
  mutable std::optional<Field<double>> measures_;
  mutable std::optional<Field<Vec3>> centroids_, face_centroids_, normals_, face_shifts_;
  mutable std::optional<Field<Rotation>> face_rotations_;
};

} // namespace hpcweave::usgrid
