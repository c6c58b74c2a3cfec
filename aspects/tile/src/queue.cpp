#include "chain.hpp"
#include "settings.hpp"
#include "tiler.hpp"

#include <hpcweave/aspects/tile.hpp>
#include <hpcweave/detail/flag_calls.hpp>
#include <hpcweave/layer/counters.hpp>

namespace hpcweave::tile {
namespace {

/// A task's share of a grid up to this many bytes stays in cache without help.
constexpr Index small_share = Index{2} << 20;
/// A call of this many steps is a chain by itself, so none of them waits for later calls.
constexpr Index long_call = 8;

bool is_small(const Env& env) {
  Index cell_bytes = 0;
  for (const Store* store : env.stores()) cell_bytes += Index(store->element_size());
  return cell_bytes * env.box().volume() <= small_share * env.task().count;
}

/// Why `job` must run before its call returns, if it must.
std::optional<std::string> urgency(const Job& job) {
  if (auto why = obstacle(job)) return "a kernel " + *why;
  if (job.reduces()) return "a kernel has a reduction";
  if (!job.copy) return "a kernel may throw, or read a global or through a pointer";
  if (fegetexcept() > 0) return "a kernel may raise a floating-point trap";
  // Its Stores can come and go unnoticed, and a checkpoint would see them at the wrong step.
  if (Env::all().size() > 1)
    return "a call ends, as there is another grid, mesh or set of particles";
  if (job.steps >= long_call) return "a call of many steps ends";
  for (const dsl::Access& access : job.declared.accesses)
    for (int side = 0; !access.is_written() && side < 2 * job.lattice().dimensions; ++side) {
      const SideRule& rule = access.field->rule(side);
      if (rule.reads_variables)
        return "a boundary function of field '" + access.store->name() +
               "' may throw, or read a variable that it did not capture by value";
      // That error belongs to the call.
      if (rule.kind == SideRule::Kind::none && !job.footprint.proved)
        return "a kernel of unproved reach may read beyond a side of field '" +
               access.store->name() + "' that has no condition";
    }
  return std::nullopt;
}

/// This thread's floating-point mode, without the flags that some processors keep in the same word.
femode_t current_mode() {
  femode_t mode{};
  fegetmode(&mode);
  const hpcweave::detail::OwnArithmetic without_flags;
  fesetmode(&mode);
  fegetmode(&mode);
  return mode;
}

/// Sets this thread's floating-point mode until it is destroyed.
class InMode {
public:
  explicit InMode(const femode_t& mode) {
    fegetmode(&outer_);
    fesetmode(&mode);
  }
  InMode(const InMode&) = delete;
  ~InMode() { fesetmode(&outer_); }

private:
  femode_t outer_{};
};

/// Sets a grid's time until it is destroyed.
class Rewind {
public:
  Rewind(Lattice& grid, double time) : grid_(grid), now_(std::exchange(grid.time, time)) {}
  Rewind(const Rewind&) = delete;
  ~Rewind() { grid_.time = now_; }

private:
  Lattice& grid_;
  double now_;
};

} // namespace

/// While one lives, the queue takes nothing and runs nothing.
class Queue::Bypass {
public:
  explicit Bypass(Queue& queue) : queue_(queue) { queue.is_bypassed_ = true; }
  Bypass(const Bypass&) = delete;
  ~Bypass() { queue_.is_bypassed_ = false; }

private:
  Queue& queue_;
};

bool Queue::admits(const dsl::AnyKernel& kernel) {
  const dsl::Declaration& declared = kernel.declared;
  if (is_bypassed_ || hpcweave::detail::Alone::is_in_kernel()) return false;
  flush_unless_on(*declared.range.env);
  if (!declared.range.lattice) {
    flush("a kernel of another kind runs");
    return false;
  }
  const auto decline = [&](std::string_view cause, std::string_view text) {
    flush(cause);
    remark(declared.site, text);
    return false;
  };
  const auto reads_around_its_cell = [](const dsl::Access& access) {
    return access.field && !access.map;
  };
  if (settings().depth == 1) return decline({}, "tile: plain, since HPCWEAVE_TILE_DEPTH is 1");
  if (declared.is_ordered())
    return decline("a kernel sweeps along lines", "tile: plain, since it sweeps along lines");
  if (!std::ranges::all_of(declared.accesses, reads_around_its_cell))
    return decline("a kernel reads other than around its cell",
                   "tile: plain, since it reads other than around its cell");
  if (!settings().depth && is_small(*declared.range.env))
    return decline({}, "tile: plain, since the grid fits in cache");
  const femode_t mode = current_mode();
  if (!std::ranges::equal(std::as_bytes(std::span(&mode, 1)), std::as_bytes(std::span(&mode_, 1))))
    flush("the floating-point mode changes");
  mode_ = mode;
  return true;
}

void Queue::run_alone(const dsl::AnyKernel& kernel) {
  const Bypass bypass(*this);
  kernel.run(1);
}

void Queue::add(const dsl::AnyKernel& kernel, Index steps, std::shared_ptr<const void> copy) {
  hpcweave::detail::finish_kernels = [] {
    queue().flush_if_own("the program uses the floating-point flags");
  };
  launcher_ = std::this_thread::get_id();
  kernel.run(0); // A mistake in its accesses is an error of this launch.
  dsl::Footprint& footprint = dsl::Footprint::of(kernel);
  // The dry run must see the values that the kernel will.
  if (!footprint.is_known(*kernel.declared.range.env)) flush("a kernel runs for the first time");
  footprint.find(kernel);

  if (!kernel.declared.reductions.empty()) copy = nullptr; // it refers to them
  auto job = std::make_unique<Job>(kernel, steps, std::move(copy), sides_);
  const std::optional<std::string> cause = urgency(*job);
  steps_ += job->steps;
  jobs_.push_back(std::move(job));
  run_until(cause ? 0 : settings().longest_chain() - 1, cause.value_or(""));
}

bool Queue::add_swap(LatticeField& a, LatticeField& b) {
  if (is_bypassed_ || jobs_.empty()) return false;
  const Lattice* grid = &jobs_.back()->lattice();
  if (&a.lattice() != grid || &b.lattice() != grid || a.store().domain() != b.store().domain())
    return false;
  jobs_.back()->swaps.emplace_back(&a, &b);
  return true;
}

bool Queue::change_rules(LatticeField& field, const dsl::RuleChanges& changes) {
  if (is_bypassed_ || jobs_.empty() || hpcweave::detail::Alone::is_in_kernel()) return false;
  // A field that becomes periodic loses its last face.
  for (int side = 0; side < 6; ++side)
    if (changes[side] && changes[side]->kind == SideRule::Kind::periodic &&
        field.store().domain().hi[side / 2] > field.lattice().cells[side / 2])
      return false;
  sides_.will_change(field);
  field.set_rules(changes);
  return true;
}

void Queue::flush(std::string_view cause) {
  // A kernel may get here too, by reading a clock.
  if (!is_bypassed_ && !jobs_.empty() && !hpcweave::detail::Alone::is_in_kernel())
    run_until(0, cause);
}

void Queue::flush_if_own(std::string_view cause) {
  if (launcher_ == std::this_thread::get_id()) flush(cause);
}

void Queue::flush_unless_on(const Env& env) {
  if (!is_bypassed_ && !jobs_.empty() && &jobs_.front()->lattice().env != &env)
    flush("a kernel runs on another grid");
}

void Queue::run_until(Index left, std::string_view cause) {
  if (steps_ <= left) return;
  const Bypass bypass(*this);
  const InMode as_when_called(mode_);
  try {
    while (steps_ > left) run_next(cause);
  } catch (...) {
    jobs_.clear();
    steps_ = 0;
    return_to_now();
    throw;
  }
  return_to_now();
}

void Queue::return_to_now() {
  sides_.return_to_now();
  if (jobs_.empty()) sides_.clear();
}

void Queue::run_next(std::string_view cause) {
  // A kernel's reach can grow while it waits, so obstacles are sought here too.
  std::vector<const Job*> runs;
  for (const auto& job : jobs_) {
    if (const auto why = obstacle(*job)) {
      if (!runs.empty()) break;
      remark(job->declared.site, "tile: plain, since it " + *why);
      return run_plainly(job->steps);
    }
    // An exception would cost a second copy of all that the chain writes.
    if (!runs.empty() && !job->copy && may_fail(*job)) break;
    runs.insert(runs.end(), std::min(job->steps, settings().longest_chain() - std::ssize(runs)),
                job.get());
  }

  const auto finish = [&](const Outcome& outcome) {
    const std::string text = !outcome.remark.empty()
                                 ? outcome.remark
                                 : "plain, since few steps pass before " + std::string(cause);
    for (Index run = 0; run < outcome.steps; ++run)
      if (run == 0 || &runs[run]->kernel.type != &runs[run - 1]->kernel.type)
        remark(runs[run]->declared.site, "tile: " + text);
    outcome.has_run ? pop(outcome.steps) : run_plainly(outcome.steps);
  };
  run_some(runs, cause.empty() ? std::nullopt : std::optional(steps_), finish);
}

void Queue::run_plainly(Index steps) {
  while (steps > 0) {
    const Job& job = *jobs_.front();
    const Index count = std::min(steps, job.steps);
    const Rewind rewind(job.lattice(), job.time);
    for (std::size_t i = 0; i < job.sides.size(); ++i)
      sides_.rewind(*job.declared.accesses[i].field, job.sides[i]);
    job.kernel.run(count);
    pop(count);
    steps -= count;
  }
}

// A chain makes the swaps between its stages, but not those after the last.
void Queue::pop(Index steps) {
  steps_ -= steps;
  while (steps > jobs_.front()->steps) {
    steps -= jobs_.front()->steps;
    jobs_.pop_front();
  }
  jobs_.front()->steps -= steps;
  if (jobs_.front()->steps > 0) return;
  for (const auto& [a, b] : jobs_.front()->swaps) a->store().swap_values(b->store());
  jobs_.pop_front();
}

} // namespace hpcweave::tile
