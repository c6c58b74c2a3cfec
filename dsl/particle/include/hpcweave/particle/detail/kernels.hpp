/// Checks a kernel against its arguments, and runs it as a step.
#pragma once

#include <hpcweave/may_throw.hpp>
#include <hpcweave/particle/detail/loops.hpp>

#include <tuple>

namespace hpcweave::particle {
template <int D> class Particles;
} // namespace hpcweave::particle

namespace hpcweave::particle::detail {

/// All particles of a set, and the line of the call that they were passed to.
struct Everyone {
  template <int D>
  Everyone(const Particles<D>& particles,
           std::source_location site = std::source_location::current())
      : Everyone(particles.engine(), site) {}
  Everyone(Engine& engine, std::source_location site) : engine(engine), site(site) {}

  Engine& engine;
  std::source_location site;
};

/// What `Particles::pairs` returns.
template <int D> struct Pairs {
  Engine& engine;
  double cutoff;
  std::source_location site;
};

template <class A> using CursorOf = decltype(std::declval<A>().open(std::declval<Call::Access&>()));

/// What a kernel is handed for an argument. Only that of a write is a reference to non-const.
template <class A>
using Parameter = decltype(CursorOf<A>::parameter(as_lvalue(std::declval<CursorOf<A>>().take(0))));
template <class A>
using PairParameter =
    decltype(Packed<CursorOf<A>>::parameter(as_lvalue(std::declval<Packed<CursorOf<A>>>().get(0))));

template <bool Pairs, class Kernel, class... Parameters> class Signature {
  template <std::size_t Tried, std::size_t... I>
  static constexpr bool loses_write(std::index_sequence<I...>) {
    using P = std::tuple_element_t<Tried, std::tuple<Parameters...>>;
    if constexpr (std::is_reference_v<P> && !std::is_const_v<std::remove_reference_t<P>>)
      return std::is_invocable_v<
          const Kernel&,
          std::conditional_t<I == Tried, std::remove_reference_t<P>, Parameters&>...>;
    return false;
  }

public:
  static constexpr bool check() {
    constexpr bool fits = std::is_invocable_v<const Kernel&, Parameters&...>;
    static_assert(
        fits || Pairs,
        "the kernel must take, in order, a T for each Attribute<T>, a T& for "
        "each write() or from_zero(), and an auto for each reduction; and not be mutable");
    static_assert(fits || !Pairs,
                  "a pair kernel must take a Pair<D> and then, in order, an auto for "
                  "each Attribute (it has .self and .other), a T& for each write() or from_zero(), "
                  "and an auto for each reduction; and not be mutable");
    if constexpr (fits)
      static_assert(
          ![]<std::size_t... I>(std::index_sequence<I...> all) {
            return (loses_write<I>(decltype(all)()) || ...);
          }(std::index_sequence_for<Parameters...>()),
          "declare the parameter for write() or from_zero() as T& or auto&: a copy would be lost");
    return fits;
  }
};

/// Of which attribute it names, if any, and of what the wall particles' values of that depend on.
template <class Argument> std::uint64_t digest_of_argument(const Argument& argument, bool pairs) {
  if constexpr (requires { argument.column; }) {
    const Column& column = argument.column;
    return digest_of(column.store.name(),
                     pairs && column.on_walls ? digest_of(column.on_walls) : 0);
  }
  return 0;
}

/// `cutoff` is negative unless it is a pair kernel.
template <class Kernel, class... Arguments>
void receive_kernel(std::source_location site, double cutoff, const Kernel& kernel,
                    const Arguments&... arguments) {
  std::uint64_t digest = digest_of(kernel);
  ((digest = digest_of(digest, detail::digest_of_argument(arguments, cutoff >= 0))), ...);
  receive(site, digest, cutoff);
}

/// Runs `visit(block, access, count)` on each block that has particles, as one step.
template <class Visit, class... Arguments>
void run_step(Engine& engine, bool pairs, bool may_throw, std::source_location site,
              const Visit& visit, const Arguments&... arguments) {
  Call call(engine, pairs, site);
  (arguments.declare(call), ...);
  if (!may_throw && !call.calls_on_walls()) engine.env.step().cannot_throw();
  engine.env.run([&](const Block& block) {
    HPCWEAVE_PARALLEL_SAFE {
      if (const Slot count = engine.storage.count(block); count > 0) {
        Call::Access access(call, block);
        visit(block, access, count);
        access.finish();
      }
    }
  });
  if (const Motion* motion = call.motion()) engine.settle(*motion, site);
}

template <class Kernel, class... Arguments>
void run_kernel(const Everyone& range, const Kernel& kernel, const Arguments&... arguments) {
  if constexpr (Signature<false, Kernel, Parameter<Arguments>...>::check()) {
    const auto visit = [&](const Block&, Call::Access& access, Slot count) {
      visit_particles(count, kernel, arguments.open(access)...);
    };
    detail::receive_kernel(range.site, -1, kernel, arguments...);
    run_step(range.engine, false, may_throw<Kernel, Parameter<Arguments>&...>(), range.site, visit,
             arguments...);
  }
}

template <int D, class Kernel, class... Arguments>
void run_kernel(const Pairs<D>& range, const Kernel& kernel, const Arguments&... arguments) {
  if constexpr (Signature<true, Kernel, const Pair<D>&, PairParameter<Arguments>...>::check()) {
    Engine& engine = range.engine;
    const auto visit = [&](const Block& block, Call::Access& access, Slot count) {
      const Surroundings& around = engine.neighbours.around(block);
      const auto* positions = static_cast<const Vec<D>*>(access.read(engine.storage.position));
      visit_pairs(count, around, positions, range.cutoff, kernel,
                  Packed<CursorOf<Arguments>>{arguments.open(access)}...);
      engine.env.charge(block, double(around.list.pairs() + count));
    };
    detail::receive_kernel(range.site, range.cutoff, kernel, arguments...);
    engine.check_usable();
    engine.neighbours.prepare(range.site);
    run_step(engine, true, may_throw<Kernel, const Pair<D>&, PairParameter<Arguments>&...>(),
             range.site, visit, arguments...);
  }
}

} // namespace hpcweave::particle::detail
