/// Particles in files, always in the order of their ids, and inside the domain along its periodic
/// axes. Attributes must be numbers, Vecs or arrays of numbers. All calls are collective.
///
///   Series("melt").write(time, v, m);                  // XDMF, for ParaView
///   Trajectory("melt.xyz").write(time, atoms, v, m);   // extended XYZ, for ASE and OVITO
///   write_png("melt.png", m, diameter);
#pragma once

#include <hpcweave/output.hpp>
#include <hpcweave/particle/detail/xyz_writer.hpp>
#include <hpcweave/particle/particles.hpp>

namespace hpcweave::particle {
namespace detail {

inline output::Array array_of(const Column& column, output::Format format) {
  return {column.store.name(), format, output::by_key(column.store, column.storage.id.store)};
}

/// The frame's piece for these particles, with their positions and ids.
inline output::Piece& piece_of(output::Frame& frame, const Storage& storage) {
  const auto points = [&storage](output::Sink& sink) {
    output::stream_with_keys(storage.position.store, storage.id.store, sink.folder(),
                             [&](Id id, const std::byte* position) {
                               std::array<double, 3> point{};
                               std::memcpy(point.data(), position, storage.position.size());
                               storage.grid.box().wrap(point.data());
                               sink.row(id, point.data());
                             });
  };
  const output::Format format{.components = std::size_t(storage.grid.dimensions())};
  output::Piece& piece = frame.add(output::Mesh{"particles", &storage, {"", format, points}, {}});
  if (piece.on_points.empty())
    piece.on_points.push_back(array_of(storage.id, output::Format::of<Id>()));
  return piece;
}

template <class T> XyzProperty property_of(const Attribute<T>& attribute) {
  return {&attribute.column(), output::Format::of<T>(), std::is_same_v<T, Vec2>};
}
inline XyzProperty property_of(const XyzProperty& property) { return property; }

} // namespace detail

/// For `Series::write`, which takes attributes, or particles for just their positions and ids.
template <class T> void describe(output::Frame& frame, const Attribute<T>& attribute) {
  const detail::Column& column = attribute.column();
  output::Piece& piece = detail::piece_of(frame, column.storage);
  if (&column != &column.storage.id && &column != &column.storage.position)
    piece.on_points.push_back(detail::array_of(column, output::Format::of<T>()));
}
template <int D> void describe(output::Frame& frame, const Particles<D>& particles) {
  describe(frame, particles.id());
}

/// For `Trajectory::write`: names the particles whose `type` is 1, 2, 3... Without it all are "X".
inline detail::XyzProperty species(const Attribute<int>& type,
                                   const std::vector<std::string>& names) {
  return {&type.column(), output::Format::of<int>(), false, &names};
}

/// An extended XYZ file. Nothing is written until the first frame, which replaces any earlier file.
class Trajectory {
public:
  explicit Trajectory(std::string path) : writer_(std::move(path)) {}

  /// Adds a frame. If it throws, the earlier frames stay as they were.
  template <int D, class... Attributes>
  void write(double time, const Particles<D>& particles, const Attributes&... attributes) {
    const detail::Storage& storage = particles.engine().storage;
    const std::vector<detail::XyzProperty> properties{detail::property_of(attributes)...};
    const std::string head = writer_.head(time, storage, particles.size(), properties);
    hpcweave::detail::write_output([&] {
      const detail::Table table(storage, {detail::property_of(attributes).column...},
                                writer_.path());
      once([&] { writer_.write(frames_, head, properties, table); });
    });
    ++frames_;
  }

private:
  detail::XyzWriter writer_;
  Index frames_ = 0;
};

/// Draws the domain with each particle as a disc in the colour of its value, seen down the z axis.
template <class T>
void write_png(const std::string& path, const Attribute<T>& attribute, double diameter,
               const PictureOptions& options = {}) {
  static_assert(std::is_arithmetic_v<T>, "write_png takes an attribute of numbers");
  const detail::Storage& storage = attribute.column().storage;
  const detail::Drawing drawing(storage.grid, diameter);
  const auto paint = [&](Canvas& canvas) {
    const detail::Table table(storage, {&attribute.column()}, path);
    once([&] {
      table.for_each_row([&](const detail::Table::Row& row) {
        drawing.add(canvas, row.point, double(ByteReader(row.values).value<T>()));
      });
    });
  };
  hpcweave::write_png(path, drawing.width(), drawing.height(), paint, options);
}

} // namespace hpcweave::particle
