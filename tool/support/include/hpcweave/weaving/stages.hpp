/// Advice at a call, run as it is at a body in place: before the callee, after it, in halves or in
/// rounds. Such advice has returned when the callee runs, which keeps a backtrace short.
#pragma once

#include <hpcweave/weaving/execution.hpp>

namespace hpcweave::weaving {

template <class Site, class That, class Target_, class Result, class... Parameters>
struct CallPosition : Position<Site, That, Result, Parameters...> {
  using Target = Target_;
  Target* target;
};

template <class Site, class Result, class That, class Target, class... Arguments>
auto position_with(That* that, Target* target, Arguments&... arguments) {
  return CallPosition<Site, That, Target, Result, typename Arguments::Type...>{
      {that, that, {weaving::untyped_address(arguments.held)...}}, target};
}

template <class Site, class Result, class That, class Object, class... Arguments>
auto position_of_member(That* that, Object& object, Arguments&... arguments) {
  return weaving::position_with<Site, Result>(that, __builtin_addressof(object.held), arguments...);
}

template <class Site, class Result, class That, class... Operands>
auto position_of(That* that, Operands&... operands) {
  if constexpr (Site::has_target) {
    return weaving::position_of_member<Site, Result>(that, operands...);
  } else {
    return weaving::position_with<Site, Result>(that, none(), operands...);
  }
}

/// Where a result is while advice runs.
enum class Keeping { nowhere, in_callers_object, in_slot };

template <class Level, class R> constexpr Keeping keeping_of() {
  constexpr bool has_rounds = !std::is_void_v<typename Level::InRounds>;
  if constexpr (!has_rounds && std::is_same_v<typename Level::Afters, Chain<>>) {
    return Keeping::nowhere;
  } else if constexpr (has_rounds || std::is_void_v<R> || std::is_reference_v<R>) {
    return Keeping::in_slot;
  } else if constexpr (std::is_move_constructible_v<Stored<R>>) {
    return Keeping::in_callers_object;
  } else {
    // If it cannot be copied either, the slot refuses to compile for around advice.
    const bool is_copied = Level::uses_result && std::is_copy_constructible_v<Stored<R>>;
    return is_copied || Level::around_uses_result ? Keeping::in_slot : Keeping::nowhere;
  }
}

// Functions in place of these would each be a frame more.
#define HPCWEAVE_RUN_BEFORES                                                                       \
  (Befores::run(entry.template join_point<Befores>(nullptr).address()), ...)
#define HPCWEAVE_RUN_AFTERS(result)                                                                \
  ((entry.template is_due<Afters>()                                                                \
        ? Afters::run(entry.template join_point<Afters>(result).address())                         \
        : void()),                                                                                 \
   ...)
#define HPCWEAVE_FILL_SLOT(value)                                                                  \
  if constexpr (std::is_void_v<R>) {                                                               \
    value;                                                                                         \
  } else if constexpr (std::is_reference_v<R>) {                                                   \
    ::new (slot.vacate()) Stored<R>(weaving::address_of(value));                                   \
  } else {                                                                                         \
    ::new (slot.vacate()) Stored<R>(value);                                                        \
  }                                                                                                \
  slot.occupy()

/// Runs one level of a site's steps, up to and including one in rounds, around the next level or
/// the callee. It is called as the callee is.
template <class Level, class That, class Callee, class Befores = typename Level::Befores,
          class Afters = typename Level::Afters>
struct Stage;

template <class Level, class That, class Callee>
decltype(auto) stage_or_callee([[maybe_unused]] That* that, const Callee& callee) {
  if constexpr (is_advised<Level>) {
    return Stage<Level, That, Callee>{that, callee};
  } else {
    return callee;
  }
}

template <class Level, class That, class Callee, class... Befores, class... Afters>
struct Stage<Level, That, Callee, Chain<Befores...>, Chain<Afters...>> {
  That* that;
  const Callee& callee;

  template <class Site, class... Operands>
  using Returned = decltype(std::declval<const Callee&>()(Site{}, std::declval<Operands&>()...));
  template <class C> using Entered = Entry<C, Chain<>, Chain<Afters...>, typename Level::Carriers>;

  /// A function of its own, so that compilers build `result` in the caller's object.
  template <class Site, class... Operands, class R = Returned<Site, Operands...>,
            std::enable_if_t<keeping_of<Level, R>() == Keeping::in_callers_object, int> = 0>
  std::remove_cv_t<R> operator()(Site site, Operands&&... operands) const {
    auto position = weaving::position_of<Site, R>(that, operands...);
    Entered<decltype(position)> entry(position);
    HPCWEAVE_RUN_BEFORES;
    auto result = (void(Flowing<Level>(entry)), callee(site, operands...));
    HPCWEAVE_RUN_AFTERS(__builtin_addressof(result));
    return result;
  }

  template <class Site, class... Operands, class R = Returned<Site, Operands...>,
            std::enable_if_t<keeping_of<Level, R>() != Keeping::in_callers_object, int> = 0>
  std::remove_cv_t<R> operator()(Site site, Operands&&... operands) const {
    auto position = weaving::position_of<Site, R>(that, operands...);
    Entered<decltype(position)> entry(position);
    HPCWEAVE_RUN_BEFORES;
    if constexpr (keeping_of<Level, R>() == Keeping::in_slot) {
      RoomFor<R> slot;
      if constexpr (std::is_void_v<typename Level::InRounds>) {
        const Flowing<Level> flowing(entry);
        HPCWEAVE_FILL_SLOT(callee(site, operands...));
      } else {
        const auto& next = weaving::stage_or_callee<Inside<Level>>(that, callee);
        Rounds<Level, decltype(position)> rounds(entry, &slot);
        while (Level::InRounds::run(rounds.resumed()), rounds.has_paused()) {
          if constexpr (!Level::catches) {
            HPCWEAVE_FILL_SLOT(next(site, operands...));
          } else {
#if __cpp_exceptions
            try {
              HPCWEAVE_FILL_SLOT(next(site, operands...));
            } catch (...) {
              rounds.hold_exception();
            }
#endif
          }
        }
      }
      if constexpr (std::is_void_v<R>) {
        HPCWEAVE_RUN_AFTERS(nullptr);
      } else {
        HPCWEAVE_RUN_AFTERS(slot.claim());
        return slot.take();
      }
    } else if constexpr (sizeof...(Afters) == 0) {
      const Flowing<Level> flowing(entry);
      return callee(site, operands...);
    } else {
      const Leaving<decltype(entry)> leaving(entry);
      const Flowing<Level> flowing(entry);
      return callee(site, operands...);
    }
  }
};

#undef HPCWEAVE_RUN_BEFORES
#undef HPCWEAVE_RUN_AFTERS
#undef HPCWEAVE_FILL_SLOT

} // namespace hpcweave::weaving
