#include "buffers.hpp"
#include "trial.hpp"

#include <hpcweave/dsl/lattice.hpp>
#include <hpcweave/layer/footprint.hpp>

#include <unordered_map>

namespace hpcweave::dsl {
namespace {

using Footprints = std::unordered_map<const SweepType*, Footprint>;

// Rings take in at once all that a kernel may read, unless the survey knows no bound, or a boundary
// function could then fail for a cell that is never read.
bool is_bounded(const Access& access, Reach possible) {
  if (access.field && access.field->any_rule(&SideRule::may_throw)) return false;
  for (int side = 0; side < 6; ++side)
    if (distance_on(side, possible) == widest_ring) return false;
  return true;
}

void check_survey(const Declaration& declared, const Survey& survey) {
  if (survey.possible.size() != declared.accesses.size())
    throw error_at(declared.site,
                   "a sweep on a Lattice needs a survey, with a reach for each of its ",
                   declared.accesses.size(), " accesses");
  // Trials compute parts of a piece, for which only the Pattern could lay out its port.
  if (survey.can_check && std::ranges::any_of(declared.accesses, &Access::pattern))
    throw error_at(declared.site,
                   "a sweep that reads through a Pattern must state its whole reach");
}

Footprint surveyed(const AnyKernel& kernel) {
  const std::vector<Access>& accesses = kernel.declared.accesses;
  Footprint footprint{kernel.type.survey(), std::vector<Reach>(accesses.size())};
  const Survey& survey = footprint.survey;
  check_survey(kernel.declared, survey);
  for (std::size_t i = 0; i < accesses.size(); ++i)
    if (!survey.can_check || is_bounded(accesses[i], survey.possible[i]))
      footprint.reach[i] = survey.possible[i];
  footprint.proved = footprint.reach == survey.possible;
  return footprint;
}

/// Of the cells of `block` that every field has, that nearest to the middle, which has most of its
/// neighbours at hand.
std::optional<Address> middle_cell(const Declaration& declared, const Block& block) {
  Box cells = block.box & declared.range.box;
  for (const Access& access : declared.accesses)
    cells = cells &
            (access.map ? access.map->preimage(access.store->domain()) : access.store->domain());
  if (cells.empty()) return std::nullopt;
  Address middle;
  for (int axis = 0; axis < 3; ++axis)
    middle[axis] = std::clamp((block.box.lo[axis] + block.box.hi[axis] - 1) / 2, cells.lo[axis],
                              cells.hi[axis] - 1);
  return middle;
}

// Without a ring, each read is searched for and noted.
void dry_run(const AnyKernel& kernel, Step& step, const Block& block) {
  const std::optional<Address> cell = middle_cell(kernel.declared, block);
  if (!cell) return;
  std::vector<Port> ports;
  for (const Access& access : kernel.declared.accesses) {
    Store& store = *access.store;
    Window in;
    if (access.map) {
      in = buffer_of_port(ports.size(), ones, store.format());
      store.read_once(step, block, (*access.map)(*cell), in.origin);
    } else {
      in = store.current(block).from(*cell - block.box.lo);
    }
    ports.push_back({in, {}, &store});
  }
  trial(kernel, {Box::cell(*cell), {}, &block, &step}, Box::cell(*cell), ports);
  for (std::size_t i = 0; i < ports.size(); ++i) step.note(i, ports[i].touched);
}

} // namespace

Footprint& Footprint::of(const AnyKernel& kernel) {
  auto& known = kernel.declared.range.env->attached<Footprints>();
  const auto found = known.find(&kernel.type);
  if (found == known.end()) return known.emplace(&kernel.type, surveyed(kernel)).first->second;
  check_survey(kernel.declared, found->second.survey);
  return found->second;
}

void Footprint::find(const AnyKernel& kernel) {
  const Declaration& declared = kernel.declared;
  Env& env = *declared.range.env;
  check_survey(declared, survey);
  if (is_known(env)) return;
  Step& step = env.begin(declared.site);
  step.add_notes(declared.accesses.size());
  for (const Access& access : declared.accesses)
    if (!access.is_written()) step.reads(*access.store);
  env.run<true>([&](const Block& block) { dry_run(kernel, step, block); });
  learn(env);
}

void Footprint::learn(Env& env) {
  for (std::size_t i = 0; i < reach.size(); ++i) reach[i] |= env.step().noted(i);
  proved = reach == survey.possible;
  epoch = env.epoch();
}

} // namespace hpcweave::dsl
