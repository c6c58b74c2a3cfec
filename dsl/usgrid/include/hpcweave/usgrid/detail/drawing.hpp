/// How the elements of one set of a mesh appear in output.
#pragma once

#include <hpcweave/frame.hpp>
#include <hpcweave/usgrid/detail/painting.hpp>
#include <hpcweave/usgrid/detail/relation.hpp>

namespace hpcweave::usgrid::detail {

/// Lasts as long as the mesh that holds what it refers to.
class Drawing {
public:
  /// `corners` leads from the elements, which have `dimension`, to the nodes that have `points`.
  Drawing(const Store& points, const Relation& corners, int dimension);

  /// Adds `values`, which are on the elements or on the nodes, whichever `set` is.
  void add(output::Frame& frame, const Elements& set, const output::Array& values) const {
    output::Piece& piece =
        frame.add(output::Mesh{.name = corners_.from().name(),
                               .identity = this,
                               .points = {"points", output::Format::of<Vec3>(),
                                          output::by_key(points_, *corners_.to().numbers())},
                               .cells = [this](output::Sink& sink) { stream_cells(sink); },
                               .revision = revision_});
    (&set == &corners_.to() ? piece.on_points : piece.on_cells).push_back(values);
  }

  /// Likewise for a picture, which only the lead task gets. `values` holds elements of type `T`.
  template <class T> Painting paint(const Elements& set, const Store& values) const {
    if (dimension_ != 2)
      throw Error("cannot draw field '", values.name(), "': write_png takes one on the nodes or ",
                  "cells of a mesh of two dimensions, or on the faces of one of three");
    Painting painting{
        .points = {}, .polygons = {}, .values = {}, .is_on_nodes = &set == &corners_.to()};
    append<Vec3>(points_, painting.points);
    append<T>(values, painting.values);
    corners_.forward().store().stream([&](const Block&, ByteView saved) {
      const Rows rows = Links::rows_in(saved);
      for (Id row = 0; row < rows.size(); ++row) painting.polygons.push_back(rows[row]);
    });
    return painting;
  }

private:
  template <class T, class U> static void append(const Store& store, std::vector<U>& all) {
    store.stream([&](const Block&, ByteView saved) {
      for (ByteReader reader(saved); !reader.done();) all.push_back(U(reader.value<T>()));
    });
  }
  /// Hands the elements to `sink`, in the user's numbers.
  void stream_cells(output::Sink& sink) const {
    const std::vector<Id> elements = AllBlocks::of_input<Id>(*corners_.from().numbers());
    const std::vector<Id> nodes = AllBlocks::of_input<Id>(*corners_.to().numbers());
    std::vector<Vec3> points;
    if (dimension_ == 3) append<Vec3>(points_, points);
    corners_.forward().store().stream([&](const Block& block, ByteView saved) {
      feed(sink, Links::rows_in(saved), std::span(elements).subspan(block.box.lo.x), nodes, points);
    });
  }
  /// `elements` has the number of each row, and `nodes` that of each address. Solids need the
  /// `points` by address, so that each is written with a positive volume.
  void feed(output::Sink& sink, const Rows& rows, std::span<const Id> elements,
            std::span<const Id> nodes, std::span<const Vec3> points) const;

  const Store& points_;
  const Relation& corners_;
  int dimension_;
  std::uint64_t revision_;
};

} // namespace hpcweave::usgrid::detail
