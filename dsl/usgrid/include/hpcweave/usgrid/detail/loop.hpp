/// Runs a kernel over a set, as one step of its Env.
///
/// Each of the kernel's arguments has three forms. The argument lasts for the loop, and declares
/// what it touches. `open` makes it a cursor for one block. `seek` moves the cursor to an element
/// and says how far its view holds, which is a few pointers that give the kernel its `Parameter`.
#pragma once

#include <hpcweave/may_throw.hpp>
#include <hpcweave/usgrid/detail/relation.hpp>
#include <hpcweave/usgrid/set.hpp>

#include <tuple>

namespace hpcweave::usgrid::detail {

/// The elements that a loop visits, and the line that asks for it.
class Loop {
public:
  Loop(const Set& set, std::source_location site = std::source_location::current())
      : set_(set), site_(site) {}
  Loop(const Subset& subset, std::source_location site = std::source_location::current())
      : set_(subset.set()), members_(subset.members()), site_(site) {}

  const Set& set() const { return set_; }
  std::source_location site() const { return site_; }
  /// Null for the whole set.
  const std::shared_ptr<Members>& members() const { return members_; }

  /// A loop over `set` that completes this one.
  Loop sequel(const Set& set) const;
  Step& begin() const;

  // Each throws an Error that names the loop's line.

  /// The field `name`, which is on `set`, is given directly.
  void check_direct(const std::string& name, const Elements& set) const;
  /// The field `name`, which is on `set`, is reached through the maps of `path`.
  void check_path(const std::string& name, const Elements& set,
                  std::initializer_list<const Relation*> path) const;
  /// `store` has none of the outside values that `map` names, or all.
  void check_outside(const Store& store, const Relation& map) const;
  /// The rows of `map` are as long as when the field `name` was made on it, at `shape`.
  void check_shape(const std::string& name, const Relation& map, std::uint64_t shape) const;

private:
  template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const;

  Set set_;
  std::shared_ptr<Members> members_;
  std::source_location site_;
  bool is_sequel_ = false;
};

/// What an argument does unless it says otherwise.
struct Argument {
  /// Collective. Whether it had to take a step, after which other plans may be out of date.
  bool prepare() { return false; }
  void declare(Step& /*step*/) {}
  /// Collective, once the step is over.
  void finish(const Loop& /*loop*/) {}
};

/// Likewise for a cursor.
struct Cursor {
  /// Whether views come in a faster form while `in_run()`.
  static constexpr bool has_runs = false;

  Id seek(Id /*element*/) { return max_id; }
  bool in_run() const { return true; }
  void close() {}
};

/// A small kernel is copied, so that what it captured can stay in registers.
template <class Kernel>
using Held = std::conditional_t<std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 256,
                                const Kernel, const Kernel&>;

template <bool InRun, class Kernel, class... Views>
[[gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void sweep(Id begin, Id end, const Kernel& callable,
                                                   const Views... views) {
  Held<Kernel> kernel = callable;
  // An element writes only what is its own, and nothing that another reads.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
  for (Index i = begin; i < end; ++i) kernel(views.template at<InRun>(i)...);
}

/// The first row checks the kernel's indices. That lets the compiler drop from the other rows the
/// checks that cannot differ, and vectorise.
template <class Kernel, class... Views>
[[gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void sweep_run(Id begin, Id end, const Kernel& callable,
                                                       const Views... views) {
  Held<Kernel> kernel = callable;
  kernel(views.template at<true>(begin)...);
  sweep<true>(begin + 1, end, kernel, views...);
}

/// A function of its own, since a scalar loop over short rows needs all the registers.
template <class Kernel, class... Views>
[[gnu::noinline, gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void
sweep_irregular(Id begin, Id end, const Kernel& kernel, const Views... views) {
  sweep<false>(begin, end, kernel, views...);
}

template <class Kernel, class... Cursors>
HPCWEAVE_PARALLEL_SAFE void run_block(const Step& step, const Block& block,
                                      std::span<const Stretch> stretches, const Kernel& kernel,
                                      Cursors... cursors) {
  // After a miss the cursors may hold anything, which a kernel must never see.
  if (step.missed()) return;
  const auto first = Id(block.box.lo.x);
  for (const Stretch stretch : stretches)
    for (Id begin = stretch.begin - first, end = 0; begin < stretch.end - first; begin = end) {
      end = std::min({stretch.end - first, cursors.seek(begin)...});
      if constexpr (!(Cursors::has_runs || ...))
        sweep<true>(begin, end, kernel, cursors.view()...);
      else if ((cursors.in_run() && ...))
        sweep_run(begin, end, kernel, cursors.view()...);
      else
        sweep_irregular(begin, end, kernel, cursors.view()...);
    }
  (cursors.close(), ...);
}

template <class Kernel, class... Arguments>
void run(const Loop& loop, const Kernel& kernel, Arguments... arguments) {
  Env& env = loop.set().placed()->env();
  while ((arguments.prepare() || ...)) continue;
  Step& step = loop.begin();
  (arguments.declare(step), ...);
  if (!may_throw<Kernel, typename Arguments::Parameter...>()) step.cannot_throw();
  const Members* members = loop.members().get();
  env.run([&](const Block& block) {
    const Stretch whole = positions_of(block);
    const auto stretches = members ? members->stretches(block) : std::span(&whole, 1);
    if (!stretches.empty()) run_block(step, block, stretches, kernel, arguments.open(block)...);
  });
  (arguments.finish(loop), ...);
}

} // namespace hpcweave::usgrid::detail
