/// Runs a kernel over a set, as one step of its Env.
///
/// Each of the kernel's arguments opens a cursor on a block; see dsl/bind.hpp. `seek` moves the
/// cursor to an element and says how far its view holds, which is a few pointers that give the
/// kernel its `Parameter`.
#pragma once

#include <hpcweave/dsl/bind.hpp>
#include <hpcweave/usgrid/detail/relation.hpp>
#include <hpcweave/usgrid/set.hpp>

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
  /// The range and the site, for a launch that follows at once.
  dsl::Declaration head() const;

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

struct Argument : dsl::Argument {
  /// Collective, once the loop is over.
  void finish(const Loop& /*loop*/) const {}
};

/// What a cursor does unless it says otherwise.
struct Cursor {
  /// Whether views come in a faster form while `in_run()`.
  static constexpr bool has_runs = false;

  Id seek(Id /*element*/) { return max_id; }
  bool in_run() const { return true; }
  /// The elements from that of `seek` up to `end` are done.
  void leave(Id /*end*/) {}
  void close() {}
};

/// A view may give one of these, which holds the parameter as its `value` until the element is
/// done.
struct Holder {};

template <class Given> decltype(auto) parameter(Given&& given) {
  if constexpr (std::is_base_of_v<Holder, Given>)
    return std::move(given.value);
  else
    return std::forward<Given>(given);
}

template <bool InRun, class Kernel, class... Views>
[[gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void sweep(Id begin, Id end, const Kernel& callable,
                                                   const Views... views) {
  dsl::Local<Kernel> kernel = callable;
  // An element writes only what is its own, and nothing that another reads.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
  // kernel loop
  for (Index i = begin; i < end; ++i) kernel(detail::parameter(views.template at<InRun>(i))...);
}

/// The first row checks the kernel's indices. That lets the compiler drop from the other rows the
/// checks that cannot differ, and vectorise.
template <class Kernel, class... Views>
[[gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void sweep_run(Id begin, Id end, const Kernel& callable,
                                                       const Views... views) {
  dsl::Local<Kernel> kernel = callable;
  kernel(detail::parameter(views.template at<true>(begin))...);
  sweep<true>(begin + 1, end, kernel, views...);
}

/// A function of its own, since a scalar loop over short rows needs all the registers.
template <class Kernel, class... Views>
[[gnu::noinline, gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void
sweep_irregular(Id begin, Id end, const Kernel& kernel, const Views... views) {
  sweep<false>(begin, end, kernel, views...);
}

/// Goes through the elements of a block, or those of them that are `members`.
struct Stretches : dsl::PlainLoop {
  const Members* members;

  template <class Kernel, class... Cursors>
  HPCWEAVE_PARALLEL_SAFE void operator()(const dsl::Piece& piece, const Kernel& kernel,
                                         Cursors... cursors) const {
    const Stretch whole = positions_of(*piece.block);
    const Id first = whole.begin;
    for (const Stretch stretch : members ? members->stretches(*piece.block) : std::span(&whole, 1))
      for (Id begin = stretch.begin - first, end = 0; begin < stretch.end - first; begin = end) {
        end = std::min({stretch.end - first, cursors.seek(begin)...});
        if constexpr (!(Cursors::has_runs || ...))
          sweep<true>(begin, end, kernel, cursors.view()...);
        else if ((cursors.in_run() && ...))
          sweep_run(begin, end, kernel, cursors.view()...);
        else
          sweep_irregular(begin, end, kernel, cursors.view()...);
        (cursors.leave(end), ...);
      }
    (cursors.close(), ...);
  }
};

template <class Kernel, class... Arguments>
void run(const Loop& loop, Index steps, const Kernel& kernel, const Arguments&... arguments) {
  dsl::launch(dsl::bound(loop.head(), Stretches{{}, loop.members().get()}, kernel, arguments...),
              steps);
  (arguments.finish(loop), ...);
}

} // namespace hpcweave::usgrid::detail
