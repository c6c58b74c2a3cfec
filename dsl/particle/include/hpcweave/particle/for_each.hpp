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
/// | a vector of those | something to index: `bins[i] += term`                             |
///
/// A kernel changes nothing but these arguments. An attribute may be given both ways.
#pragma once

#include <hpcweave/particle/detail/referrer.hpp>
#include <hpcweave/particle/particles.hpp>

namespace hpcweave::particle {
namespace detail {

/// Binds attributes as Everyone does, for a test that marks particles as removed.
struct Removal : Everyone {
  Removal(const Everyone& particles, Sum<Index>& removed) : Everyone(particles), removed(removed) {}

  template <class Test, class... Arguments>
  void run(const Test& test, const Arguments&... attributes) const {
    const auto mark = [&test, keeps_ids = Referrer::any_in(engine)](Id& id, auto count,
                                                                    const auto&... values) {
      if (!test(values...)) return;
      id = keeps_ids ? ~id : Storage::removed;
      count += 1;
    };
    Everyone::run(mark, Write<Id, false>(engine, engine.storage.id), bind(removed, 0),
                  attributes...);
  }

  Sum<Index>& removed;
};

} // namespace detail

/// `for_each(particles, arguments..., kernel)` calls `kernel` once for each particle.
template <class... Parts> void for_each(const detail::Everyone& particles, Parts&&... parts) {
  detail::bind_parts(particles, parts...);
}

/// `for_each(particles.pairs(), arguments..., kernel)` calls `kernel(pair, ...)` for each particle
/// with each of its neighbours in turn. So two particles meet twice, once from each side.
template <int D, class Rule, class... Parts>
void for_each(const detail::Pairs<D, Rule>& pairs, Parts&&... parts) {
  pairs.prepare(parts...);
  detail::bind_parts(pairs, parts...);
}

/// `remove_if(particles, attributes..., test)` removes the particles whose values pass `test`, and
/// returns their number.
template <class... Parts>
Index remove_if(const detail::Everyone& particles, const Parts&... parts) {
  detail::Engine& engine = particles.engine;
  engine.check_usable();
  Sum<Index> removed;
  detail::bind_parts(detail::Removal(particles, removed), parts...);
  if (detail::Referrer::any_in(engine))
    detail::Referrer::remove_marked(engine, removed.value(), particles.site);
  else
    engine.recount(-removed.value(), particles.site);
  return removed.value();
}

} // namespace hpcweave::particle
