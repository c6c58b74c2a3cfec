#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/detail/remote_pages.hpp>
#include <hpcweave/plan.hpp>
#include <hpcweave/reduction.hpp>
#include <hpcweave/store.hpp>

#include <utility>

namespace hpcweave {

using detail::Import;
using Kind = detail::Writes::Kind;

void Step::open(std::source_location site) {
  site_ = site;
  count_ = 1;
  assists_ = false;
  state_.store(State::declared, std::memory_order_relaxed);
  can_miss_ = false;
  can_throw_ = true;
  goes_on_ = is_between_rounds_ = false;
  built_ = nullptr;
  imports_.clear();
  writes_.clear();
  reductions_.clear();
  outcome_.start_step();
}

void Step::reads(Store& store, const Plan& plan) {
  if (!plan.is_current() || &plan.sources_ != &store.env())
    throw Error("the plan for reading '", store.name(), "' is out of date, or for another Env");
  reads_own(store);
  imports_.add({&plan.routes_, &store});
}

void Step::reads(Store& store) {
  can_miss_ = true;
  reads_own(store);
  imports_.add({&store.remote_->routes(), &store, store.remote_.get()});
}

void Step::reads_own(const Store& store) {
  store.env().check_intact();
  writes_.keep_readable(store);
}

void Step::writes(Store& store) { add_write(store, Kind::own_cells); }
void Step::writes_scratch(Store& store) { add_write(store, Kind::scratch); }
void Step::rewrites(Store& store) { add_write(store, Kind::reads_around); }
void Step::replaces(Store& store) { add_write(store, Kind::block_by_block); }
void Step::edits(Store& store) { add_write(store, Kind::any_block); }

void Step::add_write(Store& store, Kind kind) {
  if (&store.env() != &env_)
    throw Error("a kernel can write '", store.name(), "' only on the blocks that hold it");
  if (writes_.has(store))
    throw error_at(site_, "the kernel is given '", store.name(), "' to write twice");
  writes_.add(store, kind);
}

void Step::reduces(Reduction& reduction) {
  if (std::ranges::count(reductions_, &reduction) > 0) return;
  for (const Reduction* other : reductions_)
    if (other->covers(reduction) || reduction.covers(*other))
      throw error_at(site_, "the kernel is given a part of an array of reductions twice");
  reductions_.push_back(&reduction);
}

void Step::miss() {
  if (!can_miss_) throw error_at(site_, "a kernel that cannot miss has missed");
  outcome_.miss();
}

void Step::fail(BlockId block, std::exception_ptr exception) noexcept {
  outcome_.failure().record(block, env_.task().id, std::move(exception));
  if (is_interrupted()) state_ = State::running;
}

void Step::finish(const Block& block) { writes_.finish(env_.index_of(block)); }

bool Step::is_guarded() const { return can_throw_ && detail::program_may_catch(); }

void Step::start_attempt(bool warm_up) {
  if (is_running())
    throw Error("get_blocks was called again before refresh, which would lose writes");
  state_.store(State::running, std::memory_order_relaxed);
  warm_up_ = warm_up;
  outcome_.start_attempt();
  if (std::exchange(is_between_rounds_, false)) return;
  for (Reduction* reduction : reductions_) reduction->clear();
  writes_.start({site_, warm_up, can_miss_, is_guarded()});
  floating_point_.start_attempt(warm_up);
}

bool Step::finish_attempt() {
  const bool done = !missed();
  is_between_rounds_ = std::exchange(goes_on_, false) && done && !failed();
  state_.store(done && !is_between_rounds_ ? State::closed : State::declared,
               std::memory_order_relaxed);
  for (const Import& import : imports_.all())
    if (import.pages) import.pages->forget_fetched();
  if (is_between_rounds_) {
    imports_.clear();
    return false;
  }
  if (done && failed()) {
    undo();
    std::rethrow_exception(outcome_.failure().exception());
  }
  floating_point_.finish_attempt(!warm_up_ && (done || writes_.has_finished_blocks()));
  done && !warm_up_ ? writes_.commit() : writes_.discard();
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
  if (const detail::StoreMemory* damaged = writes_.undo())
    env_.damage_ = error_at(site_, "an exception from this kernel left '", damaged->name(),
                            "' partly written, since ",
                            can_throw_ ? "no woven unit has a handler; catch it in one"
                                       : "the kernel was known to throw none of its own")
                       .what();
}

std::vector<detail::Routes*> Step::changed_routes() {
  std::vector<detail::Routes*> changed;
  if (missed()) {
    for (const Import& import : imports_.all()) {
      if (!import.pages) continue;
      import.pages->request_missing();
      changed.push_back(&import.pages->routes());
    }
  } else if (built_ && !failed()) {
    changed.push_back(&built_->routes_);
  }
  return changed;
}

} // namespace hpcweave
