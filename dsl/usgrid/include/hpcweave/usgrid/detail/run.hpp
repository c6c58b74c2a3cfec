/// Runs a kernel over a set: one step of its Env, and one more for each argument that adds.
#pragma once

#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/dsl/interim.hpp>
#include <hpcweave/usgrid/detail/loop.hpp>
#include <hpcweave/usgrid/detail/sweep.hpp>

namespace hpcweave::usgrid::detail {

template <class Argument>
using CursorOf = decltype(std::declval<const Argument&>().open(std::declval<Piece&>(), 0));
template <class Argument> using ViewOf = decltype(std::declval<CursorOf<Argument>&>().view());

inline Stretches stretches_of(const Loop& loop) {
  constexpr Index most_in_cache = 20'000; // elements
  const Members* members = loop.members().get();
  const Index size = members ? members->size() : loop.set().size();
  return {members, size > most_in_cache * loop.set().elements()->env().task().count};
}

template <Form F> struct OneRow {
  void operator()(const auto& kernel, const auto&... views) const {
    kernel(detail::parameter(views.template at<F>(0))...);
  }
};

/// Collective. Most kernels can throw only for a wrong index, which the rows' lengths may rule out.
template <class Kernel, class... Arguments>
bool may_throw(const Loop& loop, const Arguments&... arguments) {
  if (!hpcweave::may_throw<Kernel, typename Arguments::Parameter...>()) return false;
  if constexpr (has_exact_forms<CursorOf<Arguments>...>) {
    const auto in_form = [](auto form) {
      return hpcweave::may_throw<OneRow<form()>, const Kernel&, const ViewOf<Arguments>&...>();
    };
    return with_exact_form(common_form({arguments.form_throughout(loop)...}), in_form,
                           [] { return true; });
  }
  return true;
}

template <class Kernel, class... Arguments>
void run_adding(const Loop& loop, Declaration head, const Kernel& kernel, Arguments... arguments) {
  const auto for_each_sum = [&](const auto& visit) {
    const auto if_it_adds = [&]<class Argument>(Argument& argument) {
      if constexpr (Argument::adds) visit(argument);
    };
    (if_it_adds(arguments), ...);
  };
  dsl::Interim interim;

  const bool may_be_undone = head.may_throw && hpcweave::detail::program_may_catch();
  for_each_sum([&](auto& sum) {
    // It is one of those itself.
    const int users = (int{arguments.needs_untouched(sum.sums(), sum.links())} + ...);
    sum.choose_way(loop, users == 1 && !may_be_undone);
    if (head.may_throw && !may_be_undone)
      sum.links().sources()->start_adding(loop.site(), sum.sums());
  });
  dsl::launch(dsl::bound(std::move(head), stretches_of(loop), kernel, arguments...));

  int left = (int{Arguments::adds} + ...);
  for_each_sum([&](const auto& sum) {
    sum.links().sources()->finish_adding();
    const auto sequel = sum.sequel(loop);
    if (--left == 0) interim.end();
    dsl::launch(sequel);
  });
}

/// A kernel that adds runs once.
template <class Kernel, class... Arguments>
void run(const Loop& loop, Index steps, const Kernel& kernel, const Arguments&... arguments) {
  // Where one task is alone, the launch is refused and must leave no trace.
  if (loop.members() && !hpcweave::detail::Alone::is_in_kernel()) {
    hpcweave::detail::Alone::refuse("start a step");
    receive(loop.site(), loop.members()->serial());
  }
  Declaration head = loop.head();
  head.may_throw = detail::may_throw<std::decay_t<Kernel>>(loop, arguments...);
  if constexpr ((Arguments::adds || ...))
    run_adding(loop, std::move(head), kernel, arguments...);
  else
    dsl::launch(dsl::bound(std::move(head), stretches_of(loop), kernel, arguments...), steps);
}

} // namespace hpcweave::usgrid::detail
