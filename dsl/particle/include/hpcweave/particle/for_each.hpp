/// Kernels over particles, and over pairs.
///
///   for_each(atoms, write(v), f, [=](Vec3& v, Vec3 f) { v += dt * f; });
///   for_each(atoms.pairs(), q, from_zero(f), [](Pair<3> pair, auto q, Vec3& f) {
///     f += q.self * q.other / (pair.r2 * std::sqrt(pair.r2)) * pair.r;
///   });
///
/// | argument          | the kernel gets                                                   |
/// | an attribute      | its old value; in a pair kernel, `.self` and `.other`             |
/// | `write(a)`        | a `T&` that holds the particle's value                            |
/// | `from_zero(a)`    | the same, starting from zero                                      |
/// | `Sum`             | something to `+=` to                                              |
/// | `Min`, `Max`      | something to `.offer()` to; `location().x` is the particle's id   |
///
/// A kernel changes nothing but these arguments. An attribute may be given both ways.
#pragma once

#include <hpcweave/particle/detail/loops.hpp>
#include <hpcweave/particle/particles.hpp>

#include <tuple>

namespace hpcweave::particle {
namespace detail {

/// All particles of a set, and the line of the call that they were passed to.
struct Everyone {
  template <int D>
  Everyone(const Particles<D>& particles,
           std::source_location site = std::source_location::current())
      : engine(particles.engine()), site(site) {}

  Engine& engine;
  std::source_location site;
};

template <class T> Read<T> argument(const Attribute<T>& attribute) { return {attribute.column()}; }
template <class T, bool Z> Write<T, Z> argument(const Write<T, Z>& write) { return write; }
template <LaneReduction R> Reduce<R> argument(R& reduction) { return {reduction}; }

template <class X>
concept Argument = requires(X& x) { detail::argument(x); };

/// Calls `run(kernel, arguments...)`, given `arguments..., kernel`.
template <class Run, class... Parts> void kernel_first(const Run& run, Parts&... parts) {
  constexpr std::size_t arguments = (Argument<Parts> + ... + 0);
  constexpr bool fit = arguments > 0 && arguments + 1 == sizeof...(Parts) &&
                       !std::array<bool, sizeof...(Parts)>{Argument<Parts>...}.back();
  static_assert(fit, "between the particles and the kernel, pass one or more of: an Attribute, "
                     "write(it), from_zero(it), a Sum, a Min, a Max; capture any other value");
  if constexpr (fit) {
    const auto all = std::tie(parts...);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      run(std::get<arguments>(all), detail::argument(std::get<I>(all))...);
    }(std::make_index_sequence<arguments>());
  }
}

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

/// Runs `visit(block, access, count)` on each block that has particles, as one step.
template <class Visit, class... Arguments>
void run_step(Engine& engine, bool pairs, std::source_location site, const Visit& visit,
              const Arguments&... arguments) {
  Call call(engine, pairs, site);
  (arguments.declare(call), ...);
  try {
    engine.env.run([&](const Block& block) {
      HPCWEAVE_PARALLEL_SAFE {
        if (const Slot count = engine.storage.count(block); count > 0) {
          Call::Access access(call, block);
          visit(block, access, count);
          access.finish();
        }
      }
    });
  } catch (...) {
    call.failed();
    throw;
  }
  if (const Motion* motion = call.motion()) engine.settle(*motion, site);
}

template <class Kernel, class... Arguments>
void run_kernel(const Everyone& range, const Kernel& kernel, const Arguments&... arguments) {
  if constexpr (Signature<false, Kernel, Parameter<Arguments>...>::check()) {
    const auto visit = [&](const Block&, Call::Access& access, Slot count) {
      visit_particles(count, kernel, arguments.open(access)...);
    };
    run_step(range.engine, false, range.site, visit, arguments...);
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
    engine.check_usable();
    engine.neighbours.prepare(range.site);
    run_step(engine, true, range.site, visit, arguments...);
  }
}

} // namespace detail

/// `for_each(particles, arguments..., kernel)` calls `kernel` once for each particle.
template <class... Parts> void for_each(const detail::Everyone& particles, Parts&&... parts) {
  detail::kernel_first([&](const auto&... all) { detail::run_kernel(particles, all...); },
                       parts...);
}

/// `for_each(particles.pairs(), arguments..., kernel)` calls `kernel(pair, ...)` for each particle
/// with each of its neighbours in turn. So two particles meet twice, once from each side.
template <int D, class... Parts> void for_each(const detail::Pairs<D>& pairs, Parts&&... parts) {
  detail::kernel_first([&](const auto&... all) { detail::run_kernel(pairs, all...); }, parts...);
}

/// `remove_if(particles, attributes..., test)` removes the particles whose values pass `test`, and
/// returns their number.
template <class... Parts>
Index remove_if(const detail::Everyone& particles, const Parts&... parts) {
  detail::Engine& engine = particles.engine;
  engine.check_usable();
  Sum<Index> removed;
  const auto mark = [&](const auto& test, const auto&... attributes) {
    const auto kernel = [&test](Id& id, auto count, const auto&... values) {
      if (!test(values...)) return;
      id = detail::Storage::removed;
      count += 1;
    };
    detail::run_kernel(particles, kernel, detail::Write<Id, false>{engine.storage.id},
                       detail::argument(removed), attributes...);
  };
  detail::kernel_first(mark, parts...);
  engine.recount(-removed.value(), particles.site);
  return removed.value();
}

} // namespace hpcweave::particle
