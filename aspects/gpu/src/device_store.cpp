#include "device_store.hpp"

#include "copies.hpp"

namespace hpcweave::gpu {
namespace {

std::string purpose_of(const StoreMemory& store) { return "field '" + store.name() + "'"; }

std::uint64_t new_number() {
  static std::uint64_t last = 0;
  return ++last;
}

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
  allocate(store);
}

std::size_t DeviceStore::lay_out(std::vector<Place>& blocks) {
  std::size_t end = 0;
  for (Place& block : blocks)
    block.offset = std::exchange(end, end + aligned(block.size + block.spare));
  return end;
}

// The new buffer holds zeros.
void DeviceStore::allocate(const StoreMemory& store) {
  layout_ = new_number();
  for (std::size_t block = 0; block < blocks_.size(); ++block)
    blocks_[block].size = store.host_buffer(block).size();
  next_ = {};
  current_ = Buffer(lay_out(blocks_), purpose_of(store));
  device::clear(current_.address(), current_.size());
  will_change();
}

void DeviceStore::will_change() {
  edition_ = new_number();
  for (Place& block : blocks_) block.forks_due = device::forks() + 1;
}

// What a block gathers may grow from plan to plan, so it gets some more than it asks for.
void DeviceStore::make_room(const StoreMemory& store, std::span<const std::size_t> lengths) {
  bool has_grown = false;
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    Place& place = blocks_[block];
    if (lengths[block] <= place.size + place.spare) continue;
    place.spare = (lengths[block] - place.size) * 5 / 4;
    has_grown = true;
  }
  if (!has_grown) return;
  const Window rows = store.window_in(as_origin(alignment));
  reshape(store, Index(address_of(rows.origin) - alignment), rows);
}

void DeviceStore::reshape(const StoreMemory& store, Index origin, Window rows) {
  const Buffer old = std::move(current_);
  const std::vector<Place> old_blocks = blocks_;
  allocate(store);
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
  will_change();
}

void DeviceStore::write_in_place() {
  will_change();
  for (Place& block : blocks_) block.current = Current::on_device;
}

void DeviceStore::stage(const StoreMemory& store, bool keeps_values) {
  const std::size_t size = lay_out(blocks_);
  if (next_.size() < size) next_ = Buffer(size, "the second buffer of " + purpose_of(store));
  if (std::exchange(next_layout_, layout_) != layout_ || keeps_values)
    device::copy(next_.address(), current_.address(), size);
  will_change();
  is_staged_ = true;
}

void DeviceStore::resize(StoreMemory& store, std::span<const Index> sizes) {
  resized_ = blocks_;
  is_resizing_ = true;
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    if (sizes[block] > 0 || blocks_[block].size > 0)
      store.resize(*store.partition().owned()[block], sizes[block]);
    resized_[block].size = sizes[block] * store.element_size();
    if (sizes[block] == 0) resized_[block].spare = 0;
  }
  is_resizing_ = false;
  next_.reserve(lay_out(resized_), "the second buffer of " + purpose_of(store));
  is_staged_ = true;
}

void DeviceStore::back_up(const StoreMemory& store, std::size_t block) {
  if (next_.size() < current_.size())
    next_ = Buffer(current_.size(), "the second buffer of " + purpose_of(store));
  device::copy(next_.address() + blocks_[block].offset, current(block), blocks_[block].size);
  blocks_[block].is_backed_up = true;
}

void DeviceStore::restore(std::size_t block) {
  if (!std::exchange(blocks_[block].is_backed_up, false)) return;
  device::copy(current(block), next_.address() + blocks_[block].offset, blocks_[block].size);
  blocks_[block].current = Current::on_device;
  will_change();
}

bool DeviceStore::bring_home(std::size_t block, std::span<std::byte> buffer) {
  const std::lock_guard lock(mutex_);
  if (is_resizing_ || blocks_[block].current != Current::on_device) return false;
  device::download(buffer, current(block));
  blocks_[block].current = Current::on_both;
  return true;
}

void DeviceStore::outdate(std::size_t block) {
  if (is_resizing_) return;
  const std::lock_guard lock(mutex_);
  blocks_[block].current = Current::on_host;
  is_outdated_ = true;
}

void DeviceStore::commit() {
  for (Place& block : blocks_) block.is_backed_up = false;
  if (!std::exchange(is_staged_, false)) return;
  current_.swap(next_);
  if (!resized_.empty()) {
    blocks_ = std::exchange(resized_, {});
    layout_ = new_number();
    will_change();
  }
  for (Place& block : blocks_) block.current = Current::on_device;
}

void DeviceStore::discard() {
  is_staged_ = false;
  resized_.clear();
  for (std::size_t block = 0; block < blocks_.size(); ++block) restore(block);
}

bool DeviceStore::pack(std::span<const Transfer> served, const StoreMemory& store, std::byte* to) {
  const auto source_of = [&](const Transfer& transfer) -> const Place& {
    const detail::Partition& blocks = store.partition();
    return blocks_[blocks.index_of(blocks.block(transfer.source))];
  };
  const auto is_on_device = [](const Place& block) { return block.current == Current::on_device; };
  if (std::ranges::none_of(served, is_on_device, source_of) || (is_outdated_ && !fits(store)))
    return false;
  if (is_outdated_) upload(store);
  const auto is_ready = [](const Place& block) { return block.forks_due <= device::forks(); };
  if (!std::ranges::all_of(served, is_ready, source_of)) device::fork();

  const device::Aside aside;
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
