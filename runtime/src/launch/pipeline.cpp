#include "pipeline.hpp"

#include "open_sides.hpp"

#include <hpcweave/dsl/lattice.hpp>

#include <cstdlib>

namespace hpcweave::dsl {
namespace {

int side_of(Address behind) {
  const int axis = behind.x != 0 ? 0 : behind.y != 0 ? 1 : 2;
  return 2 * axis + (behind[axis] > 0);
}

Index depth_of(Address behind) { return std::abs(behind[side_of(behind) / 2]); }

bool writes(const Declaration& declared, const Store* store) {
  return std::ranges::any_of(declared.accesses, [&](const Access& access) {
    return access.store == store && access.is_written();
  });
}

} // namespace

Pipeline::Pipeline(const AnyKernel& kernel, Launcher::Loop loop)
    : kernel_(kernel), declared_(kernel.declared), loop_(loop) {
  if (loop == Launcher::Loop::by_hand || !declared_.reductions.empty() ||
      !std::ranges::all_of(declared_.accesses, &Access::field))
    throw error_at(declared_.site, "an ordered kernel needs a sweep that uses only the fields of "
                                   "Lattices, and no reduction");
  for (std::size_t i = 0; i < declared_.accesses.size(); ++i)
    if (declared_.accesses[i].looks_behind()) add_carried(i);
}

void Pipeline::add_carried(std::size_t index) {
  const std::vector<Access>& accesses = declared_.accesses;
  const Access& access = accesses[index];
  const Address behind = access.behind;
  const int side = side_of(carried_.empty() ? behind : accesses[carried_.front().access].behind);
  if ((reach_of(behind.x, behind.y, behind.z) & ~side_reach(side, widest_ring)) != 0)
    throw error_at(declared_.site,
                   "an ordered kernel must look behind in one direction along one "
                   "axis, by at most ",
                   widest_ring, " cells");
  if (!writes(declared_, access.store))
    throw error_at(declared_.site, "the sweep reads the previous values of field '",
                   access.store->name(),
                   "', but does not write it; write it too, or read it at "
                   "an offset");

  for (Carried& known : carried_) {
    if (accesses[known.access].store != access.store) continue;
    if (depth_of(behind) > depth_of(accesses[known.access].behind)) known.access = index;
    return;
  }
  carried_.push_back({index});
}

void Pipeline::prepare() {
  check_reads();
  for (Carried& carried : carried_) {
    const Access& access = declared_.accesses[carried.access];
    carried.upstream = &access.field->ghosts().upstream(
        {{declared_.range.box, side_of(access.behind), can_share()}, depth_of(access.behind)});
    check_start(access, *carried.upstream);
    carried.upstream->prepare();
  }
}

// The sweep writes in place, so the old values of other cells may be gone.
void Pipeline::check_reads() const {
  const Footprint& footprint = Footprint::of(kernel_);
  for (std::size_t i = 0; i < declared_.accesses.size(); ++i) {
    const Access& access = declared_.accesses[i];
    if ((footprint.reach[i] != 0 || access.map) && writes(declared_, access.store))
      throw error_at(declared_.site, "the sweep reads other cells of field '", access.store->name(),
                     "', which it is writing; write to another field, or read the previous values "
                     "on the line");
  }
}

void Pipeline::check_start(const Access& access, const Upstream& upstream) const {
  const Box& range = declared_.range.box;
  if (range.empty()) return;
  const Schedule::Shape& sweep = upstream.shape.sweep;
  const char* side = side_name(sweep.first_side);
  if (!readable(access).contains(upstream.before(range)))
    throw error_at(declared_.site, "the sweep starts from values beyond the ", side,
                   " side of field '", access.store->name(),
                   "'; give it a condition there, such as dirichlet(0.0), or start further in");

  // A second block would find mirror images of cells that the first has already written.
  const int axis = sweep.axis();
  const Box& first =
      declared_.range.env->find(sweep.is_backwards() ? range.hi - ones : range.lo)->box;
  Box rest = range;
  if (sweep.is_backwards())
    rest.hi[axis] = first.lo[axis];
  else
    rest.lo[axis] = first.hi[axis];
  if (access.field->rule(sweep.first_side).kind == SideRule::Kind::mirror && !rest.empty() &&
      !access.store->domain().contains(upstream.before(rest)))
    throw error_at(declared_.site,
                   "the sweep looks back through a whole block to the mirror on the ", side,
                   " side of field '", access.store->name(), "'; give the grid other blocks");
}

// Which exception comes first must not depend on the layout, and an image is that of a whole block.
bool Pipeline::can_share() const {
  const auto needs_whole_blocks = [](const Access& access) {
    return access.map || (access.looks_behind() && access.field->any_rule(&SideRule::may_throw));
  };
  return loop_ == Launcher::Loop::own && !Footprint::of(kernel_).survey.may_throw &&
         std::ranges::none_of(declared_.accesses, needs_whole_blocks);
}

void Pipeline::declare(Step& step) const {
  for (const Carried& carried : carried_)
    step.reads(carried.upstream->store(), carried.upstream->halo(round_).plan());
  if (round_ + 1 < schedule().rounds()) step.goes_on();
}

bool Pipeline::advance() {
  round_ = declared_.range.env->step().is_between_rounds() ? round_ + 1 : 0;
  return is_under_way();
}

const Halo* Pipeline::halo_of(std::size_t access) const {
  const auto found = std::ranges::find(carried_, access, &Carried::access);
  return found == carried_.end() ? nullptr : &found->upstream->halo(round_);
}

void Pipeline::for_each_piece(const Block& block,
                              const std::function<void(const Block&, const Box&)>& compute) const {
  const std::vector<const Block*> sharers =
      schedule().sharers(block, round_, hpcweave::detail::blocks_in_hand());
  if (sharers.empty()) return;
  const Box first = share_of(*sharers.front()), last = share_of(*sharers.back());
  const Box lines{lower(first.lo, last.lo), upper(first.hi, last.hi)};

  const Block* earlier = nullptr;
  for (const Block* holder : schedule().leg_of(block)->blocks) {
    // After a miss, what has been written is not to be trusted.
    if (declared_.range.env->step().missed()) return;
    const Box piece = lines & holder->box;
    for (const auto& [access, upstream] : carried_) {
      const Store& store = upstream->store();
      const Window values = store.current(*holder);
      if (earlier) {
        const Box layers = upstream->before(piece);
        copy(store.current(*earlier).from(layers.lo - earlier->box.lo),
             values.from(layers.lo - holder->box.lo), layers.shape(), store.element_size());
      } else {
        for (const Block* sharer : sharers) upstream->halo(round_).fill(*sharer, values);
      }
    }
    compute(*holder, piece);
    earlier = holder;
  }
}

} // namespace hpcweave::dsl
