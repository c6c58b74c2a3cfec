#include "pass.hpp"

namespace hpcweave::tile {
namespace {

/// Calls `visit(transfer)` for the parts of what `block` needs of `track`. They land at their own
/// addresses, which run on beyond the grid where it wraps.
template <class Visit>
void for_each_transfer(const Chain& chain, const Track& track, const Block& block, Visit visit) {
  const Box needed =
      chain.widened(block.box, track.margin) & chain.unwrapped(track.source->store().domain());
  chain.for_each_period(needed, [&](const Box& part, Address shift) {
    const Box held = part.shifted(shift);
    for (const Block* source : chain.grid.env.overlapping(held)) {
      const Box common = held & source->box;
      visit(
          Transfer::box(source->id, common.shifted(Address{} - source->box.lo), common.lo - shift));
    }
  });
}

bool cannot_fail(const Stage& stage) {
  const auto may_throw = [](const Access& access) {
    return access.field->any_rule(&SideRule::reads_variables) &&
           access.field->any_rule(&SideRule::may_throw);
  };
  const dsl::Footprint& footprint = stage.job->footprint;
  return (stage.job->copy || !footprint.survey.may_throw) && footprint.proved &&
         std::ranges::none_of(stage.accesses, may_throw);
}

/// Commits each of the task's blocks as soon as all that read its old values are finished.
class Readers {
public:
  explicit Readers(const Chain& chain)
      : chain_(chain), owned_(chain.grid.env.owned()), sources_(owned_.size()),
        unfinished_(owned_.size()) {
    for (std::size_t reader = 0; reader < owned_.size(); ++reader) {
      std::vector<std::size_t>& sources = sources_[reader] = {reader};
      for (const Track& track : chain.tracks)
        for_each_transfer(chain, track, *owned_[reader], [&](const Transfer& transfer) {
          if (chain.grid.env.block(transfer.source).is_valid())
            sources.push_back(transfer.source - owned_.front()->id);
        });
      for (const std::size_t source : sources) ++unfinished_[source];
    }
  }

  /// From any thread.
  void finish(const Block& reader) {
    for (const std::size_t source : sources_[reader.id - owned_.front()->id]) {
      if (--unfinished_[source] > 0) continue;
      for (const Track& track : chain_.tracks)
        if (track.is_saved()) track.holder->store().commit(*owned_[source]);
    }
  }

private:
  const Chain& chain_;
  std::span<Block* const> owned_;
  std::vector<std::vector<std::size_t>> sources_;
  std::vector<std::atomic<int>> unfinished_;
};

/// Whether each saved field could be held twice.
bool has_room(const Chain& chain) {
  const Env& env = chain.grid.env;
  double needed = 0;
  for (const Track& track : chain.tracks)
    if (track.is_saved()) needed += double(track.holder->store().element_size());
  needed *= double(Box{{}, env.block_shape()}.volume()) * double(env.owned().size());
  for (const auto& pool : pools()) needed -= double(pool->available());
  return needed <= 0;
}

} // namespace

const Plan& Halos::plan(const Chain& chain, const Track& track) {
  const Box limits = chain.unwrapped(track.source->store().domain());
  const auto found = std::ranges::find_if(halos_, [&](const Halo& halo) {
    return halo.margin == track.margin && halo.limits == limits;
  });
  if (found == halos_.end())
    halos_.push_front({track.margin, limits, Plan(chain.grid.env)});
  else
    halos_.splice(halos_.begin(), halos_, found);

  Plan& plan = halos_.front().plan;
  if (plan.is_current()) return plan;
  plan.build([&](const Block& block) {
    std::vector<Transfer> transfers;
    for_each_transfer(chain, track, block,
                      [&](Transfer each) { transfers.push_back(std::move(each)); });
    return transfers;
  });
  return plan;
}

void Halos::trim() {
  constexpr std::size_t most = 32;
  while (halos_.size() > most) halos_.pop_back();
}

Pass::Pass(const Chain& chain, const Cutting& cutting, Halos& halos)
    : chain_(chain), cutting_(cutting) {
  halos.trim();
  for (const Track& track : chain.tracks) plans_.push_back(&halos.plan(chain, track));
}

Step& Pass::begin() const {
  Step& step = chain_.grid.env.begin(chain_.stages.front().job->declared.site);
  for (std::size_t i = 0; i < plans_.size(); ++i)
    step.reads(chain_.tracks[i].source->store(), *plans_[i]);
  return step;
}

std::vector<Ends> Pass::sources(const Block& block) const {
  std::vector<Ends> ends(plans_.size());
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const Track& track = chain_.tracks[i];
    const std::vector<Window> windows = plans_[i]->sources(block, track.source->store());
    std::vector<Piece>& pieces = ends[i].from;
    for_each_transfer(chain_, track, block, [&](const Transfer& transfer) {
      pieces.push_back(
          {{transfer.to, transfer.to + transfer.from.shape()}, windows[pieces.size()]});
    });
  }
  return ends;
}

// One vote for the chain is enough, since a disturbance only makes a column look heavier.
Pass::Verdict Pass::try_out() const {
  constexpr std::uint64_t pays = 1, uncut = 2, no_room = 4;
  constexpr BlockId blocks_tried = 3;
  Env& env = chain_.grid.env;
  Step& step = begin();
  const std::size_t votes = step.add_notes(1);
  if (!has_room(chain_)) step.note(votes, no_room);

  const auto vote = [&](const Block& block) {
    Timing timing;
    const Box column = cutting_.columns(chain_, block).front();
    if (!run_wavefront(chain_, cutting_, column, sources(block), &timing)) return pays;
    const auto [loading, tiles, whole] = timing;
    const double work =
        (tiles.seconds + whole.seconds) / cutting_.redundancy / (loading / cutting_.loaded);
    // A disturbance can tip this either way, so one block decides.
    const bool is_faster_uncut =
        block.id == 0 && whole.seconds * tiles.cells < 0.95 * tiles.seconds * whole.cells;
    return (cutting_.gain(work) > 1 ? pays : 0) | (is_faster_uncut ? uncut : 0);
  };
  std::atomic<bool> has_paid = false;
  env.run<true>([&](const Block& block) {
    if (has_paid || block.id >= env.owned().front()->id + blocks_tried) return;
    std::uint64_t cast = 0;
    try {
      cast = vote(block);
    } catch (...) {
      cast = pays; // `run` fails likewise, and knows what to do then
    }
    if (cast & pays) has_paid = true;
    step.note(votes, cast);
  });
  const std::uint64_t outcome = step.noted(votes);
  if (outcome & no_room) return Verdict::no_room;
  if (!(outcome & pays)) return Verdict::too_heavy;
  return outcome & uncut ? Verdict::pays_uncut : Verdict::pays;
}

bool Pass::run() const {
  Env& env = chain_.grid.env;
  Step& step = begin();
  step.stands_for(std::ssize(chain_.stages));
  Index cells = 0;
  for (const Stage& stage : chain_.stages) cells += stage.job->range().volume();
  step.computes(cells);

  // A chain that may fail keeps all old values, so that its steps can run again plainly.
  std::optional<Readers> readers;
  if (std::ranges::all_of(chain_.stages, cannot_fail))
    readers.emplace(chain_);
  else
    step.may_miss();
  step.cannot_throw();
  for (const Track& track : chain_.tracks)
    if (Store& store = track.holder->store(); track.is_saved())
      readers ? step.replaces(store) : step.rewrites(store);

  return env.attempt([&](const Block& block) {
    if (step.missed()) return;
    try {
      if (!compute(block)) return step.miss();
    } catch (...) {
      if (readers) throw;
      step.miss();
    }
    if (readers) readers->finish(block);
  });
}

bool Pass::compute(const Block& block) const {
  std::vector<Ends> ends = sources(block);
  for (std::size_t i = 0; i < ends.size(); ++i)
    if (Store& store = chain_.tracks[i].holder->store(); chain_.tracks[i].is_saved())
      ends[i].to = {store.elements(block), store.overwrite(block)};
  return std::ranges::all_of(cutting_.columns(chain_, block), [&](const Box& column) {
    return run_wavefront(chain_, cutting_, column, ends);
  });
}

} // namespace hpcweave::tile
