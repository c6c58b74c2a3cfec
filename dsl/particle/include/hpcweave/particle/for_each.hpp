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

#include <hpcweave/particle/particles.hpp>

#include <tuple>

namespace hpcweave::particle {
namespace detail {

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
