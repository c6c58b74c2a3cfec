// A Store's access to single cells, by global address.
#include <hpcweave/store.hpp>

namespace hpcweave {
namespace {

/// Reference blocks in one chain. Each reflection covers a whole domain, so this is far enough.
constexpr std::size_t longest_chain = std::size_t{1} << 22;

} // namespace

bool Store::lookup(Address address, const Block* reader, void* value, CellReader from_data,
                   void* context) const {
  if (layout_ != Layout::dense) throw Error("ragged ", purpose_, " has no global addresses");
  if (domain_.contains(address))
    return from_data(context, *env_.find(address, reader), address, value);

  std::vector<std::pair<const VirtualBlock*, Address>> chain;
  Address at = address;
  for (std::size_t hops = 0;; ++hops) {
    if (domain_.contains(at)) {
      if (!from_data(context, *env_.find(at, reader), at, value)) return false;
      break;
    }
    const VirtualBlock* block = boundary_.find(at);
    if (block == nullptr || hops == longest_chain)
      throw Error("no block holds the address ", address, " of ", purpose_, ", which spans ",
                  domain_.lo, " to ", domain_.hi - ones);
    if (block->kind != BlockKind::reference) {
      block->function(Box::cell(at), Window::dense(value, element_size_));
      break;
    }
    if (block->function) chain.emplace_back(block, at);
    at = block->mapping(at);
  }
  for (auto link = chain.rbegin(); link != chain.rend(); ++link)
    link->first->function(Box::cell(link->second), Window::dense(value, element_size_));
  return true;
}

void Store::copy_cell(const Block& block, Address address, void* value) const {
  std::memcpy(value, window(buffers(block).current).at(address - block.box.lo), element_size_);
}

void Store::read_cell(Step& step, const Block& reader, Address address, void* value,
                      Reading reading) {
  struct Context {
    Store& store;
    Step& step;
    Reading reading;
  } context{*this, step, reading};
  const CellReader from_data = [](void* opaque, const Block& block, Address at, void* out) {
    auto& [store, open_step, how] = *static_cast<Context*>(opaque);
    if (std::ranges::count(open_step.read_anywhere_, &store) == 0)
      throw Error("a kernel reads ", store.purpose_, " at ", at, " without declaring it");
    if (block.is_valid()) {
      store.copy_cell(block, at, out);
      return true;
    }
    const Index offset = store.elements(block).offset_of(at);
    if (const std::byte* arrived = store.remote_.find(block.id, offset)) {
      std::memcpy(out, arrived, store.element_size_);
      return true;
    }
    const bool waits = how != Reading::without_waiting && open_step.fetcher_ != nullptr;
    if (waits) store.remote_.fetch(open_step.fetcher_, block, offset, out);
    if (!waits || how == Reading::steady) {
      store.remote_.record_missing(block.id, offset);
      open_step.miss();
    }
    return waits;
  };
  lookup(address, &reader, value, from_data, &context);
}

void Store::store_cell(Address address, const void* value) {
  if (layout_ != Layout::dense || !domain_.contains(address))
    throw Error("cannot set ", address, " of ", purpose_, ", which spans ", domain_.lo, " to ",
                domain_.hi - ones);
  if (const Block& block = *env_.find(address, &env_.block(0)); block.is_valid()) {
    std::memcpy(current(block).at(address - block.box.lo), value, element_size_);
    buffers(block).written = true;
  }
  touch();
}

} // namespace hpcweave
