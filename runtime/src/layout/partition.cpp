#include <hpcweave/dsl/partition.hpp>
#include <hpcweave/error.hpp>

#include <atomic>

namespace hpcweave {

Cuts regular_cuts(Address extent, Address block_shape) {
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] < 1 || block_shape[axis] < 1)
      throw Error("cannot cut an extent of ", extent[axis], " into blocks of ", block_shape[axis],
                  " on axis ", axis, ": both must be at least 1");
    const Index count = (extent[axis] - 1) / block_shape[axis] + 1;
    blocks *= double(count);
  }
  if (blocks > double(detail::Partition::max_blocks))
    throw Error("an extent of ", extent.x, " x ", extent.y, " x ", extent.z, " needs ", blocks,
                " blocks, more than the limit of ", detail::Partition::max_blocks);
  Cuts cuts;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index cut = 0; cut < extent[axis]; cut += block_shape[axis]) cuts[axis].push_back(cut);
    cuts[axis].push_back(extent[axis]);
  }
  return cuts;
}

namespace detail {

/// The blocks that one reader's searches last ended in, most recent first. Entries are checked
/// against the address, so a stale one costs time only. Readers of different Envs can share a memo,
/// hence the atomics.
struct alignas(64) Partition::Memo {
  std::array<std::atomic<BlockId>, 8> found{};
  std::atomic<std::uint64_t> hits = 0, searches = 0;
};

Partition::Partition(const Cuts& cuts)
    : tree_(cuts), load_(tree_.blocks()), memos_(std::make_unique<Memo[]>(block_count())) {
  for (const Block* block : tree_.blocks()) block_shape_ = upper(block_shape_, block->box.shape());
}

Partition::~Partition() = default;

const Block* Partition::find(Address address, const Block* reader) const {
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

void Partition::forget_searches() {
  static std::uint64_t last_epoch = 0;
  epoch_ = ++last_epoch;
  for (BlockId id = 0; id < block_count(); ++id)
    for (auto& entry : memos_[id].found) entry.store(id, std::memory_order_relaxed);
}

Lookups Partition::count_lookups() const {
  Lookups all;
  for (BlockId id = 0; id < block_count(); ++id) {
    all.mmat_hits += memos_[id].hits;
    all.searches += memos_[id].searches;
  }
  return all;
}

void Partition::set_owners(Task task, std::vector<BlockId> firsts) {
  task_ = task;
  firsts_ = std::move(firsts);
  for (int owner = 0; owner < task.count; ++owner)
    for (BlockId id = firsts_[owner]; id < firsts_[owner + 1]; ++id) {
      Block& block = *tree_.blocks()[id];
      block.kind = owner == task.id ? BlockKind::data : BlockKind::buffer_only;
      block.dm_tid = block.ch_tid = owner;
    }
  owned_ = tree_.blocks().subspan(firsts_[task.id], firsts_[task.id + 1] - firsts_[task.id]);
}

std::vector<BlockId> Partition::anchors_in(const Partition& leader,
                                           const dsl::IndexMap& map) const {
  map.check();
  std::vector<BlockId> anchors;
  const Block* anchor = &leader.block(0);
  for (const Block* block : tree_.blocks()) {
    const Block& found = leader.nearest(map(block->box.lo), anchor);
    if (found.id > anchor->id) anchor = &found;
    anchors.push_back(anchor->id);
  }
  return anchors;
}

void Partition::number_like(const Partition& leader, const dsl::IndexMap& map) {
  map.check();
  std::vector<BlockId> keys;
  for (const Block* block : tree_.blocks())
    keys.push_back(leader.nearest(map(block->box.lo), nullptr).id);
  tree_.sort_by(keys);
  load_ = Load(tree_.blocks());
}

const Block& Partition::nearest(Address address, const Block* start) const {
  const Block* found = tree_.find(start, upper(box().lo, lower(address, box().hi - ones)));
  return found ? *found : block(0);
}

} // namespace detail
} // namespace hpcweave
