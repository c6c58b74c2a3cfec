#include "device_store.hpp"

#include "copies.hpp"

namespace hpcweave::gpu {
namespace {

std::string purpose_of(const StoreMemory& store) { return "field '" + store.name() + "'"; }

} // namespace

DeviceStore& DeviceStore::of(const StoreMemory& store) {
  auto* copy = static_cast<DeviceStore*>(store.mirror());
  if (copy && !copy->is_outdated_) return *copy;
  if (!copy || !copy->fits(store)) {
    store.set_mirror(nullptr);
    store.set_mirror(std::unique_ptr<Mirror>(copy = new DeviceStore(store)));
  }
  copy->upload(store);
  return *copy;
}

DeviceStore::DeviceStore(const StoreMemory& store) : blocks_(store.partition().owned().size()) {
  for (std::size_t block = 0; block < blocks_.size(); ++block)
    blocks_[block].current = store.is_blank(block) ? Current::on_both : Current::on_host;
  lay_out(store);
}

// The new buffer holds zeros.
void DeviceStore::lay_out(const StoreMemory& store) {
  static std::uint64_t last_layout = 0;
  layout_ = ++last_layout;
  std::size_t end = 0;
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    blocks_[block].size = store.host_buffer(block).size();
    blocks_[block].offset = std::exchange(end, end + aligned(blocks_[block].size));
  }
  next_ = {};
  current_ = Buffer(end, purpose_of(store));
  device::clear(current_.address(), end);
}

void DeviceStore::reshape(const StoreMemory& store, Index origin, Window rows) {
  const Buffer old = std::move(current_);
  const std::vector<Place> old_blocks = blocks_;
  lay_out(store);
  Copies::run(Key("reshape", layout_), store.format(), [&](Copies& copies) {
    for (std::size_t block = 0; block < blocks_.size(); ++block)
      copies.add({as_origin(old.address() + old_blocks[block].offset + origin), rows.stride,
                  rows.word_stride},
                 store.window_in(as_origin(current(block))),
                 store.elements(*store.partition().owned()[block]).shape());
  });
}

bool DeviceStore::fits(const StoreMemory& store) const {
  for (std::size_t block = 0; block < blocks_.size(); ++block)
    if (blocks_[block].size != store.host_buffer(block).size()) return false;
  return true;
}

void DeviceStore::upload(const StoreMemory& store) {
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block].current != Current::on_host) continue;
    device::upload(current(block), store.host_buffer(block));
    blocks_[block].current = Current::on_both;
  }
  is_outdated_ = false;
}

void DeviceStore::write_in_place() {
  for (Place& block : blocks_) block.current = Current::on_device;
}

void DeviceStore::stage(const StoreMemory& store, bool keeps_values) {
  const bool is_new = next_.size() != current_.size();
  if (is_new) next_ = Buffer(current_.size(), "the second buffer of " + purpose_of(store));
  if (is_new || keeps_values) device::copy(next_.address(), current_.address(), current_.size());
  is_staged_ = true;
}

bool DeviceStore::bring_home(std::size_t block, std::span<std::byte> buffer) {
  const std::lock_guard lock(mutex_);
  if (blocks_[block].current != Current::on_device) return false;
  device::download(buffer, current(block));
  blocks_[block].current = Current::on_both;
  return true;
}

void DeviceStore::outdate(std::size_t block) {
  const std::lock_guard lock(mutex_);
  blocks_[block].current = Current::on_host;
  is_outdated_ = true;
}

void DeviceStore::commit() {
  if (!std::exchange(is_staged_, false)) return;
  current_.swap(next_);
  write_in_place();
}

bool DeviceStore::pack(std::span<const Transfer> served, const StoreMemory& store, std::byte* to) {
  const auto is_on_device = [&](const Transfer& transfer) {
    const detail::Partition& blocks = store.partition();
    return blocks_[blocks.index_of(blocks.block(transfer.source))].current == Current::on_device;
  };
  if (std::ranges::none_of(served, is_on_device) || (is_outdated_ && !fits(store))) return false;
  if (is_outdated_) upload(store);

  static auto* const packed = new Buffer;
  const std::size_t size = store.element_size();
  std::size_t elements = 0;
  for (const Transfer& transfer : served) elements += transfer.size();
  const Pointer start = packed->reserve(elements * size, "a message");
  Key key("pack", identity(), start);
  for (const Transfer& transfer : served)
    key.add(transfer.source), key.add(transfer.from), key.add(transfer.picks);
  Copies::run(key, store.format(), [&](Copies& copies) {
    std::byte* next = as_origin(start);
    for (const Transfer& transfer : served) {
      copies.add(transfer, store, *this, Window::dense(next, size, transfer.from.shape()));
      next += transfer.size() * size;
    }
  });
  device::download({to, elements * size}, start);
  return true;
}

} // namespace hpcweave::gpu
