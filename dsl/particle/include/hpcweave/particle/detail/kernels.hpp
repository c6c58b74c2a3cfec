/// The ranges of particle kernels. Each binds a kernel's arguments, and launches it.
#pragma once

#include <hpcweave/particle/detail/single.hpp>

namespace hpcweave::particle {
template <int D> class Particles;
template <class T> class Attribute;
template <int N, int D> class Connections;
} // namespace hpcweave::particle

namespace hpcweave::particle::detail {

/// What the ranges of both kinds of kernel share: the particles, and the line of the call.
struct Where {
  Engine& engine;
  std::source_location site;

  template <class T, bool FromZero>
  Write<T, FromZero> bind(const Write<T, FromZero>& write, int /*number*/) const {
    return {engine, own(write.column)};
  }
  template <LaneReduction R> Reduce<R> bind(R& reduction, int /*number*/) const {
    return {engine, reduction};
  }
  template <dsl::ArrayOfReductions A>
  ReduceArray<dsl::ElementOf<A>> bind(A& array, int /*number*/) const {
    return {engine, {array, site}};
  }

protected:
  Where(Engine& engine, std::source_location site) : engine(engine), site(site) {}

  Column& own(Column& column) const {
    engine.storage.check_owns(column, site);
    return column;
  }
  template <class Loop, class Kernel, class... Arguments>
  void launch(const Kernel& function, const Arguments&... arguments) const {
    const auto kernel = dsl::bound(engine.head(site), Loop{{}, &engine}, function, arguments...);
    dsl::launch(kernel);
    engine.settle(kernel);
    (complete(arguments), ...);
  }

private:
  static void complete([[maybe_unused]] const auto& argument) {
    if constexpr (requires { argument.complete(); }) argument.complete();
  }
};

/// A base for what another DSL lets users give a kernel. `bind(engine, site, number)` makes the
/// argument, which may have `complete()` for what is left to do after the launch.
struct Foreign {};

/// All particles of a set.
struct Everyone : Where {
  template <int D>
  Everyone(const Particles<D>& particles,
           std::source_location site = std::source_location::current())
      : Everyone(particles.engine(), site) {}
  Everyone(Engine& engine, std::source_location site) : Where(engine, site) {}

  using Where::bind;
  template <class T> Read<T> bind(const Attribute<T>& attribute, int /*number*/) const {
    return Read<T>(own(attribute.column()));
  }
  template <std::derived_from<Foreign> Part> auto bind(const Part& part, int number) const {
    return part.bind(engine, site, number);
  }

  template <class Kernel, class... Arguments>
  void run(const Kernel& kernel, const Arguments&... arguments) const {
    constexpr bool fits = dsl::takes<Kernel, Arguments...>();
    static_assert(
        fits, "the kernel must take, in order, a T for each Attribute<T>, a T& for each write() or "
              "from_zero(), and an auto for each reduction; and not be mutable");
    if constexpr (fits) launch<ParticleLoop>(kernel, arguments...);
  }
};

template <int D, class Rule> struct UnbondedPairs;

template <class Argument>
concept HasOwnRows = Argument::has_own_rows;
template <class Part>
concept NeedsAllPairs = Part::needs_all_pairs;

/// Throws unless all fit the cutoff.
template <class = void> void check_radii(Engine& engine, Column& radii, std::source_location site) {
  Min<double> least;
  Max<double> greatest;
  Sum<double> total;
  const auto survey = [](double radius, auto least, auto greatest, auto total) {
    least.offer(radius);
    greatest.offer(radius);
    total += radius;
  };
  const Everyone all(engine, site);
  all.run(survey, Read<double>(radii), all.bind(least, 0), all.bind(greatest, 0),
          all.bind(total, 0));
  const auto refuse = [&](const auto& extreme) {
    throw Error(place(site), "the '", radii.store.name(), "' of particle ", extreme.location().x,
                " is ", extreme.value(), "; it must be from 0 to half the cutoff, which is ",
                engine.grid.cutoff());
  };
  if (!(least.value() >= 0)) refuse(least);
  if (!(greatest.value() <= engine.grid.cutoff() / 2)) refuse(greatest);
  engine.storage.sizing.note_checked(radii,
                                     total.value() / double(std::max<Index>(engine.size(), 1)));
}

/// What `Particles::pairs` returns.
template <int D, class Rule = Within> struct Pairs : Where {
  Pairs(Engine& engine, const Rule& rule, std::source_location site)
      : Where(engine, site), rule(rule) {}

  /// Collective. It may sort the particles, so it comes before arguments are bound.
  template <class... Parts> void prepare(const Parts&... /*parts*/) const {
    constexpr bool is_by_size = std::is_same_v<Rule, SumOfRadii>;
    engine.check_usable();
    if constexpr (is_by_size)
      if (engine.storage.sizing.checked() != &rule.column) check_radii(engine, rule.column, site);
    engine.fit_lists(is_by_size && !(NeedsAllPairs<Parts> || ...), site);
  }

  /// Without the pairs that a path of up to `depth` of the `bonds` joins; see connections.hpp.
  UnbondedPairs<D, Rule> excluding(const Connections<2, D>& bonds, int depth = 1) const {
    return {*this, bonds, depth};
  }

  using Where::bind;
  template <class T> ReadBoth<T> bind(const Attribute<T>& attribute, int /*number*/) const {
    return {engine, own(attribute.column())};
  }
  template <class T> Total<T> bind(const Write<T, true>& write, int /*number*/) const {
    return {engine, own(write.column)};
  }
  /// What only pair kernels take, such as the state of a contact.
  template <class Part>
  auto bind(const Part& part, int /*number*/) const -> decltype(part.bind_to_pairs(engine, site)) {
    return part.bind_to_pairs(engine, site);
  }

  template <class Kernel, class... Arguments>
  void run(const Kernel& kernel, const Arguments&... arguments) const {
    if constexpr (fits<Kernel, Arguments...>()) launch_pairs(kernel, arguments...);
  }

  Rule rule;

protected:
  template <class Kernel, class... Arguments> static consteval bool fits() {
    constexpr bool takes = dsl::takes<Kernel, Separation<D>, Arguments...>();
    static_assert(takes,
                  "a pair kernel must take a Pair<D> and then, in order, an auto for "
                  "each Attribute (it has .self and .other), a T& for each write() or from_zero(), "
                  "and an auto for each reduction; and not be mutable");
    static_assert((0 + ... + int{HasOwnRows<Arguments>}) <= 1,
                  "a pair kernel can be given only one ContactState; make that one a struct");
    return takes;
  }
  template <class Kernel, class... Arguments>
  void launch_pairs(const Kernel& kernel, const Arguments&... arguments) const {
    launch<PairLoop>(kernel, Separation<D, Rule>(engine, rule), arguments...);
  }
};

/// Calls `binder.run(kernel, arguments...)`, given `arguments..., kernel`.
template <class Binder, class... Parts> void bind_parts(const Binder& binder, Parts&... parts) {
  constexpr bool fit = dsl::are_arguments_and_function<Binder, Parts...>();
  static_assert(
      fit,
      "between the particles and the kernel, pass one or more of: an Attribute, "
      "write(it), from_zero(it), a Sum, Min or Max, or a vector of those; capture any other value");
  if constexpr (fit) dsl::bind_parts(binder, parts...);
}

} // namespace hpcweave::particle::detail
