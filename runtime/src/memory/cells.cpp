// A Store's access to single cells, by global address.
#include <hpcweave/dsl/store_memory.hpp>

namespace hpcweave::detail {
namespace {

/// Reference blocks in one chain. Each reflection covers a whole domain, so this is far enough.
constexpr std::size_t longest_chain = std::size_t{1} << 22;

} // namespace

bool StoreMemory::lookup(Address address, const Block* reader, void* value, CellReader from_data,
                         void* context) const {
  if (layout_ != Layout::dense) throw Error("ragged ", purpose_, " has no global addresses");
  if (domain_.contains(address))
    return from_data(context, *partition_.find(address, reader), address, value);

  std::vector<std::pair<const VirtualBlock*, Address>> chain;
  Address at = address;
  for (std::size_t hops = 0;; ++hops) {
    if (domain_.contains(at)) {
      if (!from_data(context, *partition_.find(at, reader), at, value)) return false;
      break;
    }
    const VirtualBlock* block = boundary_.find(at);
    if (block == nullptr || hops == longest_chain)
      throw Error("no block holds the address ", address, " of ", purpose_, ", which spans ",
                  domain_.lo, " to ", domain_.hi - ones);
    if (block->kind != BlockKind::reference) {
      block->function(Box::cell(at), Window::dense(value, format_.size));
      break;
    }
    if (block->function) chain.emplace_back(block, at);
    at = block->mapping(at);
  }
  for (auto link = chain.rbegin(); link != chain.rend(); ++link)
    link->first->function(Box::cell(link->second), Window::dense(value, format_.size));
  return true;
}

void StoreMemory::copy_cell(const Block& block, Address address, void* value) const {
  if (mirror_) bring_home(block.id - first_owned_);
  read_element(window(buffers(block).current).from(address - block.box.lo), value, format_.size);
}

void StoreMemory::store_cell(Address address, const void* value) {
  if (layout_ != Layout::dense || !domain_.contains(address))
    throw Error("cannot set ", address, " of ", purpose_, ", which spans ", domain_.lo, " to ",
                domain_.hi - ones);
  if (const Block& block = *partition_.find(address, &partition_.block(0)); block.is_valid())
    copy(Window::dense(const_cast<void*>(value), format_.size),
         edit(block).from(address - block.box.lo), ones, format_.size);
  touch();
}

} // namespace hpcweave::detail
