/// Bonds, angles and dihedrals that stay with their particles, and kernels over them.
///
///   Bonds<3> bonds(beads, "bonds", snapshot.bonds);
///   for_each(bonds, add(f), energy, [=](Bond<3> bond, auto& f, auto energy) {
///     f[0] -= k * bond.r;
///     f[1] += k * bond.r;
///     energy += 0.5 * k * bond.r2;
///   });
///
/// | argument                   | the kernel gets                                                |
/// | (none)                     | first a Bond, an Angle or a Dihedral                           |
/// | an attribute               | an array with each member's old value                          |
/// | `add(a)`                   | an array of zeros; each member gains what is left in its place |
/// | a reduction, or a vector   | as for particles; `location().x` is the id of member 0         |
///
/// Each connection counts once.
#pragma once

#include <hpcweave/particle/detail/link_single.hpp>
#include <hpcweave/particle/detail/weights.hpp>
#include <hpcweave/particle/particles.hpp>

namespace hpcweave::particle {

/// Connections among `N` particles each. One ends when any of its members is removed.
template <int N, int D> class Connections {
  using Site = std::source_location;

public:
  /// `name` is like an attribute's. The members of `first` must be among the particles already.
  Connections(Particles<D>& particles, const std::string& name,
              const std::vector<Connection<N>>& first = {}, Site site = Site::current())
      : topology_(std::make_unique<detail::Topology<N>>(particles.engine(), name, site)) {
    add(first, site);
  }
  Connections(Connections&&) = default;

  Index size() const { return topology_->size(); }

  /// Throws, and adds none, if a member is missing or repeated. A call goes through all particles,
  /// so add many at once.
  void add(const std::vector<Connection<N>>& connections, Site site = Site::current()) {
    detail::receive(site, connections);
    topology_->add(connections, site);
  }

  /// All of them, in the order of their ids and then of their members'. Every task holds them all.
  std::vector<Connection<N>> values(Site site = Site::current()) const {
    return topology_->values(site);
  }

  /// For hpcweave's own use.
  detail::Topology<N>& topology() const { return *topology_; }
  std::unique_ptr<detail::Relatives>& relatives() const { return relatives_; }

private:
  std::unique_ptr<detail::Topology<N>> topology_;
  mutable std::unique_ptr<detail::Relatives> relatives_;
};

template <int D> using Bonds = Connections<2, D>;
template <int D> using Angles = Connections<3, D>;
/// Or impropers.
using Dihedrals = Connections<4, 3>;

/// Has a kernel over connections add to an attribute of the members.
template <class T> detail::Added<T> add(Attribute<T>& attribute) { return {attribute.column()}; }

/// For `Particles::add_from`: has `connections` take a file's `bonds`, or its `angles` and so on.
template <int N, int D>
detail::GivenConnections with(Connections<N, D>& connections,
                              const std::vector<Connection<N>>& from_file) {
  return {&from_file, [&](std::source_location site) { connections.add(from_file, site); }};
}

/// For a pair kernel, which gets a `double`: one of these if the shortest path between the two
/// particles has one, two or three of the `bonds`, and otherwise 1.
template <int D>
detail::Weighing<double> weight(const Bonds<D>& bonds, double one, double two = 1,
                                double three = 1) {
  return {bonds.topology(), bonds.relatives(), {one, two, three}};
}

namespace detail {

/// The range of a kernel over connections.
template <int N, int D> struct Linked : Where {
  Linked(const Connections<N, D>& connections,
         std::source_location site = std::source_location::current())
      : Where(connections.topology().engine(), site), topology(connections.topology()) {}

  template <class T> ReadMembers<T, N> bind(const Attribute<T>& attribute, int /*number*/) const {
    return {topology, own(attribute.column())};
  }
  template <class T> Gains<T, N> bind(const Added<T>& added, int /*number*/) const {
    return {engine, own(added.column)};
  }
  template <class R>
    requires LaneReduction<R> || dsl::ArrayOfReductions<R>
  auto bind(R& reduction, int number) const {
    const auto argument = Where::bind(reduction, number);
    return OncePerLink<std::remove_const_t<decltype(argument)>, N>(argument);
  }

  template <class... Parts> void for_each(Parts&... parts) const {
    constexpr bool fit = dsl::are_arguments_and_function<Linked, Parts...>();
    static_assert(fit, "between the connections and the kernel, pass one or more of: an Attribute, "
                       "add(it), a Sum, Min or Max, or a vector of those; capture any other value");
    if constexpr (fit) dsl::bind_parts(*this, parts...);
  }
  template <class Kernel, class... Arguments>
  void run(const Kernel& kernel, const Arguments&... arguments) const {
    constexpr bool fits = dsl::takes<Kernel, Shape<N, D>, Arguments...>();
    static_assert(fits, "the kernel must take a Bond<D>, an Angle<D> or a Dihedral and then, in "
                        "order, an auto for each Attribute (an array of the members' values), an "
                        "auto& for each add(), and an auto for each reduction; and not be mutable");
    topology.catch_up(site);
    if constexpr (fits) launch<LinkLoop>(kernel, Shape<N, D>(topology), arguments...);
  }

  Topology<N>& topology;
};

/// What `pairs().excluding` returns.
template <int D, class Rule> struct UnbondedPairs : Pairs<D, Rule> {
  UnbondedPairs(const Pairs<D, Rule>& pairs, const Bonds<D>& bonds, int depth)
      : Pairs<D, Rule>(pairs),
        exclusions{bonds.topology(), bonds.relatives(), {0, double(depth < 2), double(depth < 3)}} {
    if (depth < 1 || depth > Relatives::most_bonds)
      throw Error(place(pairs.site), "pairs can be excluded up to 1, 2 or 3 bonds apart, not ",
                  depth);
  }

  template <class Kernel, class... Arguments>
  void run(const Kernel& kernel, const Arguments&... arguments) const {
    if constexpr (Pairs<D, Rule>::template fits<Kernel, Arguments...>())
      Pairs<D, Rule>::launch_pairs(AfterVeto<Kernel>{kernel}, this->bind(exclusions, 0),
                                   arguments...);
  }

  Weighing<Veto> exclusions;
};

} // namespace detail

// `for_each(connections, arguments..., kernel)` calls `kernel` for each connection. A template
// could not deduce N and D and also learn the caller's line.

template <class... Parts> void for_each(const detail::Linked<2, 2>& bonds, Parts&&... parts) {
  bonds.for_each(parts...);
}
template <class... Parts> void for_each(const detail::Linked<2, 3>& bonds, Parts&&... parts) {
  bonds.for_each(parts...);
}
template <class... Parts> void for_each(const detail::Linked<3, 2>& angles, Parts&&... parts) {
  angles.for_each(parts...);
}
template <class... Parts> void for_each(const detail::Linked<3, 3>& angles, Parts&&... parts) {
  angles.for_each(parts...);
}
template <class... Parts> void for_each(const detail::Linked<4, 3>& dihedrals, Parts&&... parts) {
  dihedrals.for_each(parts...);
}

/// `for_each(particles.pairs().excluding(bonds), arguments..., kernel)` is a pair kernel.
template <int D, class Rule, class... Parts>
void for_each(const detail::UnbondedPairs<D, Rule>& pairs, Parts&&... parts) {
  pairs.prepare(parts...);
  detail::bind_parts(pairs, parts...);
}

} // namespace hpcweave::particle
