#include "open_sides.hpp"
#include "pipeline.hpp"
#include "stencils.hpp"

#include <hpcweave/dsl/lattice.hpp>
#include <hpcweave/dsl/launcher.hpp>
#include <hpcweave/dsl/pattern.hpp>

namespace hpcweave::dsl {
namespace {

Pattern::Read read_of(std::span<const Access> accesses, std::size_t index) {
  Store* store = accesses[index].store;
  const auto is_gathered = [&](const Access& other) {
    return other.store == store && other.pattern != nullptr;
  };
  return {*store, index, std::ranges::none_of(accesses.first(index), is_gathered)};
}

/// The first access that gathers the same as that one.
std::size_t first_alike(std::span<const Access> accesses, std::size_t index) {
  const auto is_alike = [&](const Access& other) {
    return other.store == accesses[index].store && other.pattern == accesses[index].pattern;
  };
  return std::ranges::find_if(accesses, is_alike) - accesses.begin();
}

} // namespace

void Declaration::add(const Access& access) {
  constexpr std::size_t usual_most = 6;
  accesses.reserve(usual_most);
  accesses.push_back(access);
}

void Declaration::add(Reduction* reduction) { reductions.push_back(reduction); }

void AnyKernel::run(Index steps) const {
  Launcher launcher(*this);
  const auto compute = [&](const Block& block) { launcher.compute(block); };
  for (Index done = 0; done < steps;) {
    launcher.begin();
    const bool committed = declared.range.env->attempt(compute);
    launcher.end(committed);
    if (committed) ++done;
  }
}

Launcher::Launcher(const AnyKernel& kernel, Loop loop)
    : kernel_(kernel), declared_(kernel.declared), env_(*declared_.range.env), loop_(loop) {
  if (hpcweave::detail::Alone::is_in_kernel())
    throw error_at(declared_.site, "a kernel cannot run inside another");
  hpcweave::detail::Alone::refuse("start a step");
  for (const Access& access : declared_.accesses) {
    const bool reads_elsewhere = access.pattern || access.map;
    if (&access.store->env() != &env_ && (access.is_written() || !reads_elsewhere))
      throw error_at(declared_.site, "field '", access.store->name(),
                     "' is on another grid than the range; a kernel can only read it, and must "
                     "say how the indices map");
    if (access.field && !access.pattern && !declared_.range.lattice)
      throw error_at(declared_.site, "field '", access.store->name(),
                     "' is read at offsets, so the range must be on a Lattice");
  }
  check_range(declared_);
  if (declared_.range.lattice) stencils_ = &Stencils::of(kernel_);
  if (declared_.is_ordered()) pipeline_ = std::make_unique<Pipeline>(kernel_, loop_);
}

// An exception leaves some rings half filled.
Launcher::~Launcher() {
  if (!is_under_way_) return;
  for (const Access& access : declared_.accesses)
    if (access.field) access.field->ghosts().forget_fills();
}

void Launcher::begin(bool warm_up) {
  if (pipeline_ && pipeline_->is_under_way()) {
    stencils_->declare_reads(env_.step());
    pipeline_->declare(env_.step());
    return;
  }
  const auto prepares = [&](const Access& access) {
    return access.pattern && access.pattern->prepare(declared_.site);
  };
  // One pattern's step can put another's plan out of date.
  while (std::ranges::any_of(declared_.accesses, prepares)) continue;
  is_under_way_ = true;
  if (stencils_) stencils_->prepare(kernel_, loop_, warm_up);
  if (pipeline_) pipeline_->prepare();
  declare(env_.begin(declared_.site));
}

void Launcher::declare(Step& step) const {
  step.computes(declared_.range.size);
  if (declared_.is_sequel) step.assists();
  if (loop_ == Loop::by_hand) step.may_miss();
  const bool sweep_may_throw = stencils_ ? stencils_->may_throw() : kernel_.type.survey().may_throw;
  if (!sweep_may_throw && !declared_.may_throw) step.cannot_throw();
  for (Reduction* reduction : declared_.reductions) step.reduces(*reduction);
  if (stencils_) stencils_->declare(step);
  if (pipeline_) pipeline_->declare(step);

  for (std::size_t i = 0; i < declared_.accesses.size(); ++i) {
    const Access& access = declared_.accesses[i];
    if (access.field && !access.pattern) continue;
    if (access.pattern)
      access.pattern->declare(step, read_of(declared_.accesses, i));
    else if (access.use == Use::read)
      step.reads_own(*access.store);
    else if (access.use == Use::scratch)
      step.writes_scratch(*access.store);
    else if (access.is_written())
      step.writes(*access.store);
  }
}

void Launcher::end(bool committed) {
  if (pipeline_ && pipeline_->advance()) return;
  is_under_way_ = false;
  if (stencils_) stencils_->end(committed);
}

Supply Launcher::supply(std::size_t access) const {
  Supply supply = stencils_->supply(access);
  if (const Halo* halo = pipeline_ ? pipeline_->halo_of(access) : nullptr) {
    supply.plan = &halo->plan();
    supply.patches = halo->patches();
  }
  return supply;
}

Box Launcher::piece_of(const Block& block) const {
  const Range& range = declared_.range;
  if (pipeline_) return pipeline_->share_of(block) & block.box;
  return range.count ? Box::run(0, range.count(block)) : block.box & range.box;
}

bool Launcher::open(const Block& block, Piece& piece, bool keeps_values) const {
  piece.box = piece_of(block);
  piece.block = &block;
  return open_ports(block, piece, keeps_values);
}

bool Launcher::open_ports(const Block& holder, Piece& piece, bool keeps_values) const {
  piece.step = &env_.step();
  if (stencils_) stencils_->fill_rings(piece);
  if (piece.box.empty()) return false;

  bool has_gathered = false;
  for (std::size_t i = 0; i < declared_.accesses.size(); ++i) {
    open_port(holder, piece, i, keeps_values);
    has_gathered |= declared_.accesses[i].pattern != nullptr;
  }
  // After a miss the ports may hold anything, which a kernel must never see.
  if (has_gathered && piece.step->missed()) return false;
  return !stencils_ || stencils_->open(piece);
}

void Launcher::open_port(const Block& block, Piece& piece, std::size_t index,
                         bool keeps_values) const {
  const Access& access = declared_.accesses[index];
  Store& store = *access.store;
  Port& port = piece.ports[index] = {.in = {}, .out = {}, .store = &store};
  if (access.map) return;
  if (access.pattern) {
    if (const std::size_t first = first_alike(declared_.accesses, index); first < index)
      port = piece.ports[first];
    else
      access.pattern->gather(block, read_of(declared_.accesses, index), port);
    return;
  }

  const bool is_counted = bool(declared_.range.count);
  const Address first = is_counted ? Address{} : piece.box.lo - block.box.lo;
  port.in = store.current(block).from(first);
  if (!access.is_written()) return;
  // The elements of a ragged block are not its addresses.
  const bool is_whole = is_counted || piece.box.contains(block.box & store.domain());
  const Box part = is_whole ? Box::everything() : piece.box;
  if (access.use == Use::modify || keeps_values)
    port.out = store.modify(block, part).from(first);
  else
    port.out = store.overwrite(block, part).from(first);
}

bool Launcher::is_rolling() const { return stencils_ && stencils_->is_rolling(); }

void Launcher::finish(const Piece& piece) const {
  if (stencils_ && !stencils_->close(piece)) return;
  if (!is_rolling()) return;
  for (const Access& access : declared_.accesses)
    if (access.is_written()) access.store->commit(*piece.block);
  if (loop_ == Loop::by_hand) piece.step->finish(*piece.block);
}

void Launcher::give_up(const Piece& piece) const {
  piece.step->miss();
  if (!is_rolling()) return;
  for (const Access& access : declared_.accesses)
    if (access.is_written()) access.store->discard(*piece.block);
}

void Launcher::compute(const Block& block) const {
  if (!pipeline_) return compute(block, block, piece_of(block));
  pipeline_->for_each_piece(
      block, [&](const Block& holder, const Box& box) { compute(block, holder, box); });
}

void Launcher::compute(const Block& block, const Block& holder, const Box& box) const {
  thread_local std::vector<Port> ports;
  ports.resize(declared_.accesses.size());
  Piece piece{box, ports, &block};
  if (!open_ports(holder, piece, false)) return;
  try {
    stencils_ ? stencils_->sweep(piece) : kernel_.compute(piece);
  } catch (...) {
    if (stencils_) stencils_->close(piece);
    throw;
  }
  finish(piece);
}

} // namespace hpcweave::dsl
