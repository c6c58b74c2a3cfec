#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/plan.hpp>
#include <hpcweave/reduction.hpp>
#include <hpcweave/step.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave {
namespace {

template <class T> bool holds(const std::vector<T*>& list, const void* item) {
  return std::ranges::find(list, item) != list.end();
}

} // namespace

void Step::open(std::source_location site) {
  // A step that an exception cut short leaves its Stores to tidy up when they are next written.
  site_ = site;
  count_ = 1;
  assists_ = false;
  state_.store(State::declared, std::memory_order_relaxed);
  can_miss_ = false;
  can_throw_ = true;
  has_finished_blocks_.store(false, std::memory_order_relaxed);
  finished_.clear();
  built_ = nullptr;
  read_.clear();
  read_anywhere_.clear();
  writes_.clear();
  reductions_.clear();
  notes_.clear();
  exchange_.clear();
}

void Step::reads(Store& store, const Plan& plan) {
  if (!plan.is_current() || &plan.sources_ != &store.env())
    throw Error("the plan for reading '", store.name(), "' is out of date, or for another Env");
  read_.push_back(&store);
  exchange_.add({&plan.routes_, &store, false});
}

void Step::reads(Store& store) {
  can_miss_ = true;
  if (holds(read_anywhere_, &store)) return;
  read_.push_back(&store);
  read_anywhere_.push_back(&store);
  exchange_.add({&store.remote_.routes(), &store, true});
}

bool Step::gathers_from(const Store& store) const { return holds(read_, &store); }

std::vector<const Store*> Step::written() const {
  std::vector<const Store*> stores(writes_.size());
  std::ranges::transform(writes_, stores.begin(), &Write::store);
  return stores;
}

void Step::writes(Store& store) {
  if (&store.env().step() != this)
    throw Error("a kernel can write '", store.name(), "' only on the blocks that hold it");
  if (std::ranges::find(writes_, &store, &Write::store) != writes_.end())
    throw Error(site_.file_name(), ':', site_.line(), ": the kernel is given '", store.name(),
                "' to write twice");
  writes_.push_back({&store, Write::own_cells});
}

void Step::writes_scratch(Store& store) {
  writes(store);
  writes_.back().kind = Write::scratch;
}

void Step::rewrites(Store& store) {
  writes(store);
  writes_.back().kind = Write::reads_around;
}

void Step::replaces(Store& store) {
  writes(store);
  writes_.back().kind = Write::block_by_block;
  finished_.resize(env_.owned().size());
}

void Step::reduces(Reduction& reduction) {
  if (!holds(reductions_, &reduction)) reductions_.push_back(&reduction);
}

std::size_t Step::add_notes(std::size_t count) {
  notes_.resize(notes_.size() + count);
  return notes_.size() - count;
}

void Step::miss() {
  if (!can_miss_)
    throw Error(site_.file_name(), ':', site_.line(), ": a kernel that cannot miss has missed");
  missed_.store(true, std::memory_order_relaxed);
}

void Step::fail(BlockId block, std::exception_ptr exception) noexcept {
  failure_.record(block, env_.task().id, std::move(exception));
  if (is_interrupted()) state_ = State::running;
}

void Step::finish(const Block& block) {
  finished_.at(block.id - env_.owned().front()->id) = 1;
  has_finished_blocks_.store(true, std::memory_order_relaxed);
}

bool Step::is_finished(const Block& block) const {
  return finished_[block.id - env_.owned().front()->id] != 0;
}

bool Step::is_guarded() const { return can_throw_ && detail::program_may_catch(); }

void Step::note(std::size_t index, std::uint64_t bits) {
  const std::atomic_ref word(notes_[index]);
  if (bits & ~word.load(std::memory_order_relaxed)) word.fetch_or(bits, std::memory_order_relaxed);
}

void Step::start_attempt(bool warm_up) {
  if (is_running())
    throw Error("get_blocks was called again before refresh, which would lose writes");
  state_.store(State::running, std::memory_order_relaxed);
  warm_up_ = warm_up;
  missed_.store(false, std::memory_order_relaxed);
  failure_.clear();
  for (Reduction* reduction : reductions_) reduction->clear();
  for (const auto [store, kind] : writes_) {
    using enum Store::Writing;
    if (store->writing_ != no) {
      store->discard();
      store->forget_old_values();
    }
    store->keeps_old_values_ = kind != Write::scratch && is_guarded();
    if (kind == Write::block_by_block && !warm_up)
      store->writing_ = rolling;
    else if (kind == Write::reads_around || holds(read_, store))
      store->writing_ = double_buffered;
    else
      store->writing_ = can_miss_ || warm_up ? staged : in_place;
  }
  floating_point_.start_attempt(warm_up);
}

bool Step::finish_attempt() {
  const bool done = !missed();
  state_.store(done ? State::closed : State::declared, std::memory_order_relaxed);
  for (Store* store : read_anywhere_) store->remote_.forget_fetched();
  if (done && failed()) {
    undo();
    std::rethrow_exception(failure_.exception());
  }
  floating_point_.finish_attempt(!warm_up_ && (done || has_finished_blocks()));
  for (const Write& write : writes_)
    done && !warm_up_ ? write.store->commit() : write.store->discard();
  if (!done) return false;
  for (Reduction* reduction : reductions_) reduction->finish();
  if (built_) built_->finish_building();
  return true;
}

// Whatever follows, this attempt will not be committed.
void Step::interrupt() {
  state_ = State::interrupted;
  undo();
}

void Step::undo() {
  floating_point_.finish_attempt(false);
  has_finished_blocks_ = false;
  std::ranges::fill(finished_, 0);
  for (const Write& write : writes_)
    if (!write.store->undo() && write.kind != Write::scratch)
      env_.damage_ =
          Error(site_.file_name(), ':', site_.line(), ": an exception from this kernel left '",
                write.store->name(), "' partly written, since ",
                can_throw_ ? "no woven unit has a handler; catch it in one"
                           : "the kernel was known to throw none of its own")
              .what();
}

void Step::summarise(Bytes& summary) const {
  ByteWriter writer(summary);
  writer.value(failure_.place());
  writer.value(missed());
  writer.raw(std::as_bytes(std::span(notes_)));
  for (Reduction* reduction : reductions_) writer.raw(reduction->partial());
}

void Step::merge(std::span<std::byte> into, ByteView from) const {
  using Place = detail::FirstFailure::Place;
  std::size_t at = sizeof(Place);
  if (ByteReader(from).value<Place>() < ByteReader(into).value<Place>())
    std::ranges::copy(from.first(at), into.begin());
  for (const auto end = at + sizeof(bool) + notes_.size() * sizeof(std::uint64_t); at < end; ++at)
    into[at] |= from[at];
  for (Reduction* reduction : reductions_) {
    reduction->merge(&into[at], &from[at]);
    at += reduction->partial().size();
  }
}

void Step::adopt(ByteView summary) {
  ByteReader reader(summary);
  failure_.adopt(reader.value<detail::FirstFailure::Place>());
  missed_ = reader.value<bool>();
  for (std::uint64_t& note : notes_) note = reader.value<std::uint64_t>();
  for (Reduction* reduction : reductions_) {
    const std::span<std::byte> partial = reduction->partial();
    std::ranges::copy(reader.raw(partial.size()), partial.begin());
  }
}

std::vector<detail::Routes*> Step::changed_routes() {
  std::vector<detail::Routes*> changed;
  if (missed()) {
    for (Store* store : read_anywhere_) {
      store->remote_.request_missing();
      changed.push_back(&store->remote_.routes());
    }
  } else if (built_ && !failed()) {
    changed.push_back(&built_->routes_);
  }
  return changed;
}

} // namespace hpcweave
