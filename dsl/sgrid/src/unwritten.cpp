#include <hpcweave/sgrid/detail/unwritten.hpp>

namespace hpcweave::sgrid::detail {
namespace {

/// As a float or double the mark is so large that a boundary condition changes only its sign.
constexpr std::byte mark{0xfa}, sign{0x80};

} // namespace

void mark_unwritten(Store& store) {
  for (const Block* block : store.env().owned())
    store.load(*block, Bytes(store.elements(*block).volume() * store.element_size(), mark));
}

bool is_mark(const void* value, std::size_t size) {
  return std::ranges::all_of(ByteView(static_cast<const std::byte*>(value), size),
                             [](std::byte byte) { return (byte | sign) == mark; });
}

std::source_location site_of(const dsl::Piece& piece, std::size_t port) {
  return (piece.step ? *piece.step : piece.ports[port].store->env().step()).site();
}

void refuse_unwritten(const dsl::Piece& piece, std::size_t port, Address cell, Address offset) {
  throw error_at(site_of(piece, port), "at the cell ", cell, " the kernel reads field '",
                 piece.ports[port].store->name(), "' at the offset ", offset,
                 ", where it was never written");
}

} // namespace hpcweave::sgrid::detail
