#include <hpcweave/frame.hpp>

namespace hpcweave::output {

Frame::Frame() = default;
Frame::~Frame() = default;

Piece& Frame::add(const Lattice& lattice) {
  for (Piece& piece : pieces_)
    if (const auto* other = std::get_if<Lattice>(&piece.geometry); other && *other == lattice)
      return piece;
  return pieces_.emplace_back(Piece{lattice, {}, {}});
}

Piece& Frame::add(const Mesh& mesh) {
  for (Piece& piece : pieces_)
    if (const auto* other = std::get_if<Mesh>(&piece.geometry);
        other && other->identity == mesh.identity && other->name == mesh.name)
      return piece;
  return pieces_.emplace_back(Piece{mesh, {}, {}});
}

} // namespace hpcweave::output
