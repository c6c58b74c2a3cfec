#include <hpcweave/counters.hpp>
#include <hpcweave/env.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave {
namespace {

std::vector<Env*>& registry() {
  static auto* const envs = new std::vector<Env*>; // never destroyed, as an Env may be global
  return *envs;
}

} // namespace

/// The blocks that one reader's searches last ended in, most recent first. Entries are checked
/// against the address, so a stale one costs time only. Readers of different Envs can share a memo,
/// hence the atomics.
struct alignas(64) Env::Memo {
  std::array<std::atomic<BlockId>, 8> found{};
  std::atomic<std::uint64_t> hits = 0, searches = 0;
};

Cuts regular_cuts(Address extent, Address block_shape) {
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] < 1 || block_shape[axis] < 1)
      throw Error("cannot cut an extent of ", extent[axis], " into blocks of ", block_shape[axis],
                  " on axis ", axis, ": both must be at least 1");
    const Index count = (extent[axis] - 1) / block_shape[axis] + 1;
    blocks *= double(count);
  }
  if (blocks > double(Env::max_blocks))
    throw Error("an extent of ", extent.x, " x ", extent.y, " x ", extent.z, " needs ", blocks,
                " blocks, more than the limit of ", Env::max_blocks);
  Cuts cuts;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index cut = 0; cut < extent[axis]; cut += block_shape[axis]) cuts[axis].push_back(cut);
    cuts[axis].push_back(extent[axis]);
  }
  return cuts;
}

Env::Env(const Cuts& cuts, Unassigned)
    : tree_(cuts), load_(tree_.blocks()), memos_(std::make_unique<Memo[]>(block_count())) {
  for (const Block* block : tree_.blocks()) block_shape_ = upper(block_shape_, block->box.shape());
  registry().push_back(this);
}

Env::~Env() { std::erase(registry(), this); }

const std::vector<Env*>& Env::all() { return registry(); }

const Block* Env::find(Address address, const Block* reader) const {
  if (reader == nullptr) return tree_.find(nullptr, address);

  constexpr auto relaxed = std::memory_order_relaxed;
  const auto count = [](std::atomic<std::uint64_t>& n) { n.store(n.load(relaxed) + 1, relaxed); };
  const Block& start = block(reader->id % block_count());
  Memo& memo = memos_[start.id];
  if (mmat_enabled_)
    for (const auto& entry : memo.found)
      if (const Block& known = block(entry.load(relaxed)); known.box.contains(address)) {
        count(memo.hits);
        ++lookups.mmat_hits;
        return &known;
      }

  count(memo.searches);
  ++lookups.searches;
  const Block* found = tree_.find(&start, address);
  if (found && mmat_enabled_) {
    for (std::size_t i = memo.found.size() - 1; i > 0; --i)
      memo.found[i].store(memo.found[i - 1].load(relaxed), relaxed);
    memo.found[0].store(found->id, relaxed);
  }
  return found;
}

void Env::reset_mmat() {
  ++epoch_;
  for (BlockId id = 0; id < block_count(); ++id)
    for (auto& entry : memos_[id].found) entry.store(id, std::memory_order_relaxed);
  for (Store* store : stores_) {
    store->remote_.clear();
    store->touch();
  }
}

Env::Statistics Env::statistics() const {
  Statistics all = statistics_;
  for (BlockId id = 0; id < block_count(); ++id) {
    all.mmat_hits += memos_[id].hits;
    all.searches += memos_[id].searches;
  }
  return all;
}

void Env::divide_among(Task task) {
  task_ = task;
  std::vector<double> weights(block_count());
  for (BlockId id = 0; id < block_count(); ++id) weights[id] = load_.weight(id);
  reassign(detail::divide(weights, task.count));
}

void Env::reassign(std::vector<BlockId> firsts) {
  firsts_ = std::move(firsts);
  for (int task = 0; task < task_.count; ++task)
    for (BlockId id = firsts_[task]; id < firsts_[task + 1]; ++id) {
      Block& block = *tree_.blocks()[id];
      block.kind = task == task_.id ? BlockKind::data : BlockKind::buffer_only;
      block.dm_tid = block.ch_tid = task;
    }
  owned_ = tree_.blocks().subspan(firsts_[task_.id], firsts_[task_.id + 1] - firsts_[task_.id]);
  for (Store* store : stores_) store->follow_owners();
  reset_mmat();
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
  attempted_ = owned_;
  if (step_.has_finished_blocks()) {
    unfinished_.clear();
    std::ranges::copy_if(owned_, std::back_inserter(unfinished_),
                         [&](const Block* block) { return !step_.is_finished(*block); });
    attempted_ = unfinished_;
  }
  return {*this, attempted_, task_.id};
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
  if (!warm_up) {
    ++(done ? statistics_.steps : statistics_.repeats);
    if (done) load_.count_step(owned_);
  }
  return done;
}

} // namespace hpcweave
