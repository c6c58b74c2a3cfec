#include "registry.hpp"

#include <hpcweave/error.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave {

using detail::registry;

void detail::BlockTask::operator()(const Block& block) const { call_(body_, block); }

// Of those that followed it, the first leads from now on.
Env::~Env() {
  std::erase(registry(), this);
  Env* heir = nullptr;
  for (Env* env : registry()) {
    if (env->leader_ != this) continue;
    env->leader_ = heir;
    if (heir == nullptr) {
      heir = env;
      continue;
    }
    for (BlockId& anchor : env->anchors_) {
      const auto after = std::ranges::upper_bound(heir->anchors_, anchor) - heir->anchors_.begin();
      anchor = std::max(BlockId(after) - 1, 0);
    }
  }
}

const std::vector<Env*>& Env::all() { return registry(); }

void Env::reset_mmat() {
  forget_searches();
  for (Store* store : stores_) store->forget_remote_pages();
}

Env::Statistics Env::statistics() const {
  const Lookups lookups = count_lookups();
  return {statistics_.steps, statistics_.repeats, lookups.mmat_hits, lookups.searches};
}

void Env::divide_among(Task task) {
  set_owners(task, detail::divide(load().weights(), task.count));
  reset_mmat();
}

void Env::reassign(std::vector<BlockId> firsts) {
  set_owners(task(), std::move(firsts));
  for (Store* store : stores_) store->follow_owners();
  reset_mmat();
}

void Env::follow(Env& other, const dsl::IndexMap& to_other) {
  anchors_ = anchors_in(other, to_other);
  if (other.leader_)
    for (BlockId& anchor : anchors_) anchor = other.anchors_[anchor];
  leader_ = &other.leader();
  std::vector<BlockId> firsts = firsts_under(leader_->firsts());
  std::vector<BlockId> own_firsts = detail::divide(load().weights(), other.task().count);
  // A large Env is better off alone than tied to the few blocks of a small one.
  constexpr double tolerance = 1.25;
  const detail::OwnArithmetic own;
  if (box().volume() > leader_->box().volume() &&
      detail::busiest(load().weights(), firsts) >
          tolerance * detail::busiest(load().weights(), own_firsts)) {
    leader_ = nullptr;
    firsts = std::move(own_firsts);
  }
  set_owners(other.task(), std::move(firsts));
  reset_mmat();
}

std::vector<BlockId> Env::firsts_under(std::vector<BlockId> firsts) const {
  if (leader_)
    for (BlockId& first : firsts)
      first = BlockId(std::ranges::lower_bound(anchors_, first) - anchors_.begin());
  return firsts;
}

Step& Env::begin(std::source_location site) {
  detail::Alone::refuse("start a step");
  check_intact();
  step_.open(site);
  step_.computes(box().volume());
  return step_;
}

BlockRange Env::start_attempt(bool warm_up) {
  if (!step_.is_open() && declare_) declare_(warm_up);
  if (!step_.is_open()) begin();
  step_.start_attempt(warm_up);
  attempted_ = owned();
  if (step_.writes_.has_finished_blocks()) {
    unfinished_.clear();
    for (Block* block : owned())
      if (!step_.writes_.is_finished(index_of(*block))) unfinished_.push_back(block);
    attempted_ = unfinished_;
  }
  return {*this, attempted_, task().id};
}

void Env::check_intact() const {
  if (!damage_.empty()) throw Error(damage_);
}

bool Env::finish_attempt(bool warm_up) {
  if (step_.is_interrupted())
    throw Error("an exception has left the loop over get_blocks; catch it after refresh");
  if (!step_.is_running()) throw Error("refresh needs a loop over get_blocks before it");
  if (warm_up != step_.is_warm_up())
    throw Error("get_blocks and refresh must agree on whether the step is a warm-up");
  const bool done = step_.finish_attempt();
  if (!warm_up && !step_.is_between_rounds()) {
    ++(done ? statistics_.steps : statistics_.repeats);
    if (done) count_step();
  }
  return done;
}

void Env::count_step() {
  if (leader_)
    for (const Block* block : owned())
      load().hand_on(block->id, leader_->load(), anchors_[block->id]);
  leader().load().count_step(leader().owned());
}

} // namespace hpcweave
