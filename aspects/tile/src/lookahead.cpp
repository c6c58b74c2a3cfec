#include "lookahead.hpp"

namespace hpcweave::tile {

void Lookahead::restart(Index cells) {
  stretches_.clear();
  cells_ = double(cells);
  bytes_per_cell_ = 0;
}

void Lookahead::add(const Piece& piece, const Box& box) {
  const Box part = (piece.box & box).shifted(Address{} - piece.box.lo);
  if (part.empty()) return;
  const ByteView stretch(piece.values.at(part.lo), piece.values.at(part.hi - ones));
  if (std::ssize(stretch) > 2 * part.volume() * piece.values.stride.x) return;
  stretches_.push_back(stretch);
  bytes_per_cell_ += double(stretch.size()) / cells_;
}

ByteView Lookahead::take(Index cells) {
  if (stretches_.empty()) return {};
  // A share ends where its stretch does, so each is a little larger than its due.
  const auto due = std::size_t(1.2 * bytes_per_cell_ * double(cells));
  ByteView& rest = stretches_.back();
  const ByteView share = rest.first(std::min(due, rest.size()));
  rest = rest.subspan(share.size());
  if (rest.empty()) stretches_.pop_back();
  return share;
}

} // namespace hpcweave::tile
