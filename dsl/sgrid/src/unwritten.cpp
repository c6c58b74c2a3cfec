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

void refuse_unwritten(const Store& store, Address cell, Address offset) {
  const Step& step = store.env().step();
  throw Error(step.site().file_name(), ':', step.site().line(), ": at the cell ", cell,
              " the kernel reads field '", store.name(), "' at the offset ", offset,
              ", where it was never written");
}

} // namespace hpcweave::sgrid::detail
