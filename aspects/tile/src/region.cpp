#include "region.hpp"

#include <hpcweave/detail/cache.hpp>

namespace hpcweave::tile {
namespace {

Box needed_by(const Chain& chain, const Track& track, const Box& box) {
  return chain.widened(box, track.margin) & chain.unwrapped(track.store().domain());
}

Box landing_of(const Transfer& transfer) {
  return {transfer.to, transfer.to + transfer.from.shape()};
}

Index bytes_for(const Track& track, const Box& box) {
  return round_up(box.volume() * Index(track.store().element_size()), hpcweave::detail::cache_line);
}

void add_parts(std::span<const Piece> pieces, const Box& box, std::vector<Piece>& parts) {
  for (const Piece& piece : pieces)
    if (const Piece part = piece.part(box); !part.box.empty()) parts.push_back(part);
}

} // namespace

std::vector<Transfer> frame_of(const Chain& chain, const Track& track, const Box& region) {
  std::vector<Transfer> transfers;
  const Box inside = needed_by(chain, {.holder = track.holder, .margin = {}}, region);
  for (const Box& side : needed_by(chain, track, region).without(inside))
    chain.for_each_period(side, [&](const Box& part, Address shift) {
      const Box held = part.shifted(shift);
      for (const Block* source : chain.grid.env.overlapping(held)) {
        const Box common = held & source->box;
        transfers.push_back(Transfer::box(source->id, common.shifted(Address{} - source->box.lo),
                                          common.lo - shift));
      }
    });
  return transfers;
}

// In three dimensions a column has whole rows of its region. It loads the ends that wrap around
// together with the rest, and so before it saves them.
bool Region::is_read_in_time(const Transfer& transfer) const {
  const Box source = transfer.from.shifted(chain_->grid.env.block(transfer.source).box.lo);
  return chain_->grid.dimensions == 3 && box_.contains(source) && source.lo.y == transfer.to.y &&
         source.lo.z == transfer.to.z;
}

void Region::add_frame(std::span<const Window>& sources) {
  const Track& track = chain_->tracks[frames_.size()];
  const ElementFormat format = track.store().format();
  const std::vector<Transfer> transfers = frame_of(*chain_, track, box_);
  const auto is_copied = [&](const Transfer& transfer) {
    return !chain_->grid.env.block(transfer.source).is_valid() ||
           (track.is_written && !is_read_in_time(transfer));
  };

  Box kept;
  if (const int axis = chain_->last_axis() - 1; axis >= 0 && track.is_written) {
    kept = needed_by(*chain_, track, box_);
    kept.lo[axis] = -track.margin.lo[axis];
    kept.hi[axis] = 0;
  }
  Index bytes = bytes_for(track, kept);
  for (const Transfer& transfer : transfers)
    if (is_copied(transfer)) bytes += bytes_for(track, transfer.from);

  Frame& frame = frames_.emplace_back();
  frame.copies = allocate(bytes, Contents::any, "tiling");
  frame.kept = {kept, format.packed(frame.copies.data(), kept.shape())};
  std::byte* next = frame.copies.data() + bytes_for(track, kept);
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    Piece& piece = frame.pieces.emplace_back(landing_of(transfers[i]), sources[i]);
    if (!is_copied(transfers[i])) continue;
    piece.values = format.packed(next, piece.box.shape());
    copy(sources[i], piece.values, piece.box.shape(), format.size);
    next += bytes_for(track, piece.box);
  }
  sources = sources.subspan(transfers.size());
}

Ends Region::whole_ends(std::size_t index) const {
  const Track& track = chain_->tracks[index];
  Store& store = track.store();
  Ends ends{frames_[index].pieces, {}, {}};
  for (const Block* block : chain_->grid.env.overlapping(box_)) {
    const Box elements = store.elements(*block);
    ends.from.push_back(Piece{elements, store.current(*block)}.part(box_));
    if (track.is_written) ends.to.push_back({elements, store.overwrite(*block)});
  }
  return ends;
}

Ends Region::ends_on(const Box& column, std::size_t index, const Ends& whole) const {
  const Track& track = chain_->tracks[index];
  Box needed = needed_by(*chain_, track, column);
  Ends ends;
  if (const Piece& kept = frames_[index].kept; !kept.box.empty()) {
    const int axis = chain_->last_axis() - 1;
    const auto kept_before = [&](Index start) {
      Address shift;
      shift[axis] = start;
      return Piece{kept.box.shifted(shift), kept.values}.part(needed);
    };
    if (column.hi[axis] < box_.hi[axis]) ends.kept = kept_before(column.hi[axis]);
    if (column.lo[axis] > box_.lo[axis]) {
      ends.from.push_back(kept_before(column.lo[axis]));
      needed.lo[axis] = column.lo[axis];
    }
  }
  add_parts(whole.from, needed, ends.from);
  add_parts(whole.to, column, ends.to);
  return ends;
}

bool Region::run(const Cutting& cutting) {
  std::vector<Ends> whole;
  whole.reserve(frames_.size());
  for (std::size_t i = 0; i < frames_.size(); ++i) whole.push_back(whole_ends(i));
  return std::ranges::all_of(cutting.columns(*chain_, box_), [&](const Box& column) {
    std::vector<Ends> ends;
    ends.reserve(whole.size());
    for (std::size_t i = 0; i < whole.size(); ++i) ends.push_back(ends_on(column, i, whole[i]));
    return run_wavefront(*chain_, cutting, column, std::move(ends));
  });
}

} // namespace hpcweave::tile
