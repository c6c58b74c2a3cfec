#include <hpcweave/detail/writes.hpp>
#include <hpcweave/dsl/store_memory.hpp>

namespace hpcweave::detail {

// A step that an exception cut short leaves its Stores to tidy up when they are next written.
void Writes::clear() {
  writes_.clear();
  read_.clear();
  finished_.clear();
  has_finished_blocks_.store(false, std::memory_order_relaxed);
}

bool Writes::has(const StoreMemory& store) const {
  return std::ranges::find(writes_, &store, &Write::store) != writes_.end();
}

void Writes::add(StoreMemory& store, Kind kind) {
  writes_.push_back({&store, kind});
  if (kind == Kind::block_by_block) finished_.resize(store.partition().owned().size());
}

void Writes::keep_readable(const StoreMemory& store) { read_.push_back(&store); }

void Writes::start(const Attempt& attempt) {
  using enum StoreMemory::Writing;
  for (const auto [store, kind] : writes_) {
    if (store->writing_ != no) {
      store->discard();
      store->forget_old_values();
    }
    store->writer_ = attempt.site;
    store->keeps_old_values_ =
        (kind != Kind::scratch && attempt.may_be_undone) ||
        (kind == Kind::any_block && (attempt.may_miss || attempt.is_warm_up));
    if (kind == Kind::any_block)
      store->writing_ = shared;
    else if (kind == Kind::block_by_block && !attempt.is_warm_up)
      store->writing_ = rolling;
    else if (kind == Kind::reads_around || std::ranges::count(read_, store) > 0)
      store->writing_ = double_buffered;
    else
      store->writing_ = attempt.may_miss || attempt.is_warm_up ? staged : in_place;
  }
}

void Writes::commit() {
  for (const Write& write : writes_) write.store->commit();
}

void Writes::discard() {
  for (const auto [store, kind] : writes_) {
    if (kind == Kind::any_block)
      store->undo();
    else
      store->discard();
  }
}

const StoreMemory* Writes::undo() {
  has_finished_blocks_ = false;
  std::ranges::fill(finished_, 0);
  const StoreMemory* damaged = nullptr;
  for (const auto [store, kind] : writes_)
    if (!store->undo() && kind != Kind::scratch) damaged = store;
  return damaged;
}

void Writes::finish(std::size_t block) {
  finished_.at(block) = 1;
  has_finished_blocks_.store(true, std::memory_order_relaxed);
}

} // namespace hpcweave::detail
