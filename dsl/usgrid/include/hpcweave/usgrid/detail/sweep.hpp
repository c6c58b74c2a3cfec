/// Takes a kernel through one block.
///
/// Each of the kernel's arguments opens a cursor on the block; see dsl/bind.hpp. The cursors agree
/// on a stretch of rows and on its Form. Each then gives a view of it, which is a few pointers that
/// make the kernel's `Parameter` for a row.
#pragma once

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/bind.hpp>
#include <hpcweave/usgrid/detail/elements.hpp>

namespace hpcweave::usgrid::detail {

using dsl::Declaration, dsl::Piece, dsl::Use;

class Links;
class Loop;

/// How regular some rows are. A positive Form is *exact*: a run whose rows have that many entries.
using Form = Id;
/// Each row finds its values one further than the row before, so the loop can vectorise.
inline constexpr Form in_run = 0;
inline constexpr Form irregular = -1;
/// No run, but all arguments have their entries at the same places, and can read them all. The
/// compiler then knows that a loop over one row stays within the others.
inline constexpr Form alike = -2;
/// That of an argument without rows.
inline constexpr Form any_form = max_id;

/// The best Form that all of `forms` have.
constexpr Form common_form(std::initializer_list<Form> forms) {
  Form common = any_form;
  for (const Form form : forms)
    if (form != any_form && form != common)
      common = common == any_form ? form : std::min({common, form, in_run});
  return common;
}

/// Returns `call(form)` with the Form as a constant, if it is one of the exact ones for which
/// kernels are compiled, and else `otherwise()`.
template <class Call, class Otherwise>
auto with_exact_form(Form form, const Call& call, const Otherwise& otherwise) {
  switch (form) {
  case 2: return call(std::integral_constant<Form, 2>());
  case 3: return call(std::integral_constant<Form, 3>());
  case 4: return call(std::integral_constant<Form, 4>());
  default: return otherwise();
  }
}

/// What an argument does unless it says otherwise.
struct Argument : dsl::Argument {
  static constexpr bool adds = false;

  /// Collective: the Form in which the kernel would see every row of `loop` as it really is, with
  /// the same indices to use and values to read.
  Form form_throughout(const Loop& /*loop*/) const { return any_form; }
  /// Whether it would go wrong if the loop added to `sums` in place, through `links`.
  bool needs_untouched(const Store& /*sums*/, const Links& /*links*/) const { return false; }
};

/// For `Cursor::is_alike`.
inline bool agrees(std::optional<RowStarts>& common, RowStarts own) {
  if (!common) common = own;
  return common == own;
}

/// What a cursor does unless it says otherwise.
struct Cursor {
  /// Whether its views are faster in some forms than in others.
  static constexpr bool has_forms = false;
  /// Whether a kernel with this argument may gain from an exact Form.
  static constexpr bool suits_exact_forms = true;

  /// How far from `element` one view can hold.
  Id seek(Id /*element*/) { return max_id; }
  void enter(Stretch /*rows*/) {}
  Form form() const { return any_form; }
  /// Whether the rows could be `alike`, with these `starts`. It sets them if it is the first with
  /// any.
  bool is_alike(std::optional<RowStarts>& /*starts*/) const { return true; }
  /// Before a sweep in a Form that is not exact.
  void clear(Stretch /*rows*/) {}
  /// The rows that were entered, up to `end`, are done.
  void leave(Id /*end*/) {}
  void close() {}
};

template <class... Cursors>
inline constexpr bool has_exact_forms =
    // NOLINTNEXTLINE(misc-redundant-expression): cursors may inherit the same constant.
    (Cursors::has_forms || ...) && (Cursors::suits_exact_forms && ...);

/// A view may give one of these, which holds what its `parameter()` refers to until the element
/// is done.
struct Holder {};

template <class Given> decltype(auto) parameter(Given&& given) {
  if constexpr (std::is_base_of_v<Holder, Given>)
    return given.parameter();
  else
    return std::forward<Given>(given);
}

/// What a view does unless it says otherwise. Each also has `at<Form>(row)`.
///
/// A sweep takes a few rows at a time, and before each such *pace* has its views look ahead. The
/// waits for memory then hide behind the kernel's arithmetic.
struct PlainView {
  static constexpr Index longest_pace = 64;
  /// Roughly how much it fetches for a row. The more, the shorter is a pace.
  static constexpr Index row_bytes = 0;

  /// Takes the place of its own, which are equal.
  void share(RowStarts /*starts*/) {}
  /// Whether it cannot do without paces.
  bool is_paced() const { return false; }
  /// The rows from `begin` up to `end` are the next pace.
  void prepare(Index /*begin*/, Index /*end*/) {}
  /// That pace begins.
  void advance(Index /*begin*/) {}
  void prefetch(Index /*begin*/, Index /*count*/) const {}
};

/// A core fetches up to twice as fast if it asks this far ahead, a few lines at a time.
[[gnu::always_inline]] HPCWEAVE_PARALLEL_SAFE inline void prefetch_later(const void* now,
                                                                         Index bytes) {
  constexpr Index distance = 4096;
  hpcweave::detail::prefetch(static_cast<const char*>(now) + distance, bytes);
}

/// Rows to sweep, and whether their set has too many to be in cache.
struct Turn {
  Index begin, end;
  bool is_streamed;
};

template <Form F, class Kernel, class... Views>
[[gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void sweep(Turn turn, const Kernel& callable,
                                                   Views... views) {
  constexpr Index bytes = (Views::row_bytes + ... + 0);
  constexpr Index pace = PlainView::longest_pace / (bytes <= 24 ? 1 : bytes <= 48 ? 2 : 4);
  const bool prefetches = turn.is_streamed && bytes <= 512;
  const Index step = prefetches || (views.is_paced() || ...) ? pace : max_id;
  dsl::Local<Kernel> kernel = callable;

  (views.prepare(turn.begin, std::min(turn.begin + step, turn.end)), ...);
  for (Index begin = turn.begin; begin < turn.end; begin += step) {
    const Index end = std::min(begin + step, turn.end);
    (views.advance(begin), ...);
    (views.prepare(end, std::min(end + step, turn.end)), ...);
    if (prefetches) (views.prefetch(begin, pace), ...);
    // An element writes only what is its own, and nothing that another reads.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
    // kernel loop
    for (Index i = begin; i < end; ++i) kernel(detail::parameter(views.template at<F>(i))...);
  }
}

/// A function of its own, since such a loop needs all the registers.
template <Form F, class Kernel, class... Views>
[[gnu::noinline, gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void
sweep_apart(Turn turn, const Kernel& kernel, const Views... views) {
  sweep<F>(turn, kernel, views...);
}

template <class Kernel, class... Views>
[[gnu::noinline, gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void
sweep_alike(Turn turn, RowStarts starts, const Kernel& kernel, Views... views) {
  (views.share(starts), ...);
  sweep<alike>(turn, kernel, views...);
}

/// The first row checks the kernel's indices. That lets the compiler drop from the other rows the
/// checks that cannot differ, and vectorise.
template <class Kernel, class... Views>
[[gnu::flatten]] HPCWEAVE_PARALLEL_SAFE void sweep_run(Turn turn, const Kernel& callable,
                                                       Views... views) {
  dsl::Local<Kernel> kernel = callable;
  (views.prepare(turn.begin, turn.begin + 1), ...);
  (views.advance(turn.begin), ...);
  kernel(detail::parameter(views.template at<in_run>(turn.begin))...);
  ++turn.begin;
  sweep<in_run>(turn, kernel, views...);
}

template <class Kernel, class... Cursors>
HPCWEAVE_PARALLEL_SAFE void sweep_in_best_form(Turn turn, const Kernel& kernel,
                                               Cursors&... cursors) {
  const Form form = common_form({cursors.form()...});
  const auto inexactly = [&] {
    (cursors.clear({Id(turn.begin), Id(turn.end)}), ...);
    if (form != irregular) return sweep_run(turn, kernel, cursors.view()...);
    if constexpr (has_exact_forms<Cursors...>)
      if (std::optional<RowStarts> starts; (cursors.is_alike(starts) && ...))
        return sweep_alike(turn, *starts, kernel, cursors.view()...);
    sweep_apart<irregular>(turn, kernel, cursors.view()...);
  };
  const auto exactly = [&](auto exact) { sweep_apart<exact()>(turn, kernel, cursors.view()...); };
  if constexpr (has_exact_forms<Cursors...>)
    with_exact_form(form, exactly, inexactly);
  else
    inexactly();
}

/// Goes through the rows of a piece, or those of them that are `members`.
struct Stretches {
  const Members* members = nullptr;
  bool is_streamed = false;

  /// Whether the kernel may throw depends on its maps, so each launch declares that.
  template <class Kernel, class... Arguments> static dsl::Survey survey() { return {false}; }

  template <class Kernel, class... Cursors>
  HPCWEAVE_PARALLEL_SAFE void operator()(const Piece& piece, const Kernel& kernel,
                                         Cursors... cursors) const {
    const Id first = positions_of(*piece.block).begin;
    const Stretch whole{first, first + Id(piece.box.volume())};
    for (const Stretch stretch : members ? members->stretches(*piece.block) : std::span(&whole, 1))
      for (Id begin = stretch.begin - first, end = 0; begin < stretch.end - first; begin = end) {
        end = std::min({stretch.end - first, cursors.seek(begin)...});
        (cursors.enter({begin, end}), ...);
        if constexpr ((Cursors::has_forms || ...))
          sweep_in_best_form({begin, end, is_streamed}, kernel, cursors...);
        else
          sweep<in_run>({begin, end, is_streamed}, kernel, cursors.view()...);
        (cursors.leave(end), ...);
      }
    (cursors.close(), ...);
  }
};

} // namespace hpcweave::usgrid::detail
