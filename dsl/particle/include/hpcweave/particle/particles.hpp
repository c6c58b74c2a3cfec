/// A set of particles in a domain. Each has an id, a position, and any Attributes that you add.
#pragma once

#include <hpcweave/particle/attribute.hpp>
#include <hpcweave/particle/input.hpp>

#include <numeric>

namespace hpcweave::particle {

namespace detail {

/// An argument and the line of its call, where a pack leaves no room for a default argument.
template <class T> struct Located {
  using Site = std::source_location;

  Located(std::convertible_to<T> auto&& value, Site site = Site::current())
      : value(value), site(site) {}
  template <class U = T>
  Located(std::initializer_list<typename U::value_type> list, Site site = Site::current())
      : value(list), site(site) {}

  T value;
  Site site;
};

} // namespace detail

template <int D> class Particles {
  using Points = detail::Located<std::span<const Vec<D>>>;

public:
  /// Starts without particles. Throws if the domain or the options make no sense.
  Particles(const Domain<D>& domain, const ParticleOptions& options,
            std::source_location site = std::source_location::current())
      : Particles(domain, options, detail::Underlay(), site) {}
  /// `Particles<2> electrons(over(grid))`; see <hpcweave/coupling.hpp>.
  template <std::same_as<detail::DomainOverGrid<D>> Over>
  explicit Particles(const Over& over, const ParticleOptions& options = {},
                     std::source_location site = std::source_location::current())
      : Particles(over.domain, options, over.underlay, site) {}

  const Domain<D>& domain() const { return domain_; }
  Index size() const { return engine_->size(); }
  const Attribute<Id>& id() const { return id_; }
  /// Along a periodic axis, a position may be up to half a skin outside the domain, but only if
  /// there is a cutoff.
  Attribute<Vec<D>>& position() { return position_; }
  const Attribute<Vec<D>>& position() const { return position_; }

  /// The range of a pair kernel: all pairs within the cutoff, or within a shorter one.
  detail::Pairs<D> pairs(std::optional<double> cutoff = {},
                         std::source_location site = std::source_location::current()) const {
    if (!engine_->grid.has_pairs())
      throw Error(detail::place(site), "particles need a cutoff to have pairs, as in "
                                       "Particles<3>(box, {.cutoff = 2.5})");
    const double longest = engine_->grid.cutoff();
    if (cutoff && !(*cutoff >= 0 && *cutoff <= longest))
      throw Error(detail::place(site), "pairs within ", *cutoff,
                  " need a cutoff from 0 to the particles' own, which is ", longest);
    return {*engine_, detail::Within(cutoff.value_or(longest)), site};
  }

  /// Or those pairs that are closer than the sum of their radii, each from 0 to half the cutoff.
  /// Lists then hold no others, and are rebuilt whenever `radius` is written.
  detail::Pairs<D, detail::SumOfRadii>
  pairs(const Attribute<double>& radius,
        std::source_location site = std::source_location::current()) const {
    engine_->storage.check_owns(radius.column(), site);
    return {pairs({}, site).engine, {*engine_, radius.column()}, site};
  }

  /// `add(positions, with(attribute, values)...)`. Ids count on from the greatest that was ever
  /// used, or else from 1. Throws, and adds none, if a position is behind a wall or not finite.
  void add(const Points& positions, const std::same_as<detail::Given> auto&... values) {
    std::vector<Id> ids(positions.value.size());
    std::iota(ids.begin(), ids.end(), engine_->next_id());
    add(ids, positions, values...);
  }

  /// Likewise with ids of your own, none of which may be taken.
  void add(const std::vector<Id>& ids, const Points& positions,
           const std::same_as<detail::Given> auto&... values) {
    detail::receive(positions.site, ids, positions.value, detail::digest_given({values...}));
    const auto* coordinates = reinterpret_cast<const double*>(positions.value.data());
    engine_->add({engine_->storage,
                  ids,
                  {coordinates, D * positions.value.size()},
                  {values...},
                  positions.site},
                 positions.site);
  }

  /// Adds the particles of a file. Throws, and adds none, if it has bonds or their like.
  void add_from(const detail::Located<const Snapshot<D>&>& file,
                const std::same_as<detail::Given> auto&... values) {
    add_from(file, {}, values...);
  }

  /// Likewise, unless they have a place: `add_from(file, {with(bonds, file.bonds)}, values...)`.
  void add_from(const detail::Located<const Snapshot<D>&>& file,
                std::initializer_list<detail::GivenConnections> connections,
                const std::same_as<detail::Given> auto&... values) {
    detail::check_taken(file.value, connections, file.site);
    add(file.value.ids, {file.value.positions, file.site}, values...);
    for (const detail::GivenConnections& given : connections) given.add(file.site);
  }

  /// Adds a particle in the middle of each of the equal cells, of about `spacing` a side, that fill
  /// a box. Ids count on with x running fastest. Each task makes only its own particles.
  void add_lattice(const Vec<D>& lower, const Vec<D>& upper, detail::Located<double> spacing,
                   const std::same_as<detail::Given> auto&... values) {
    detail::receive(spacing.site, lower, upper, spacing.value, detail::digest_given({values...}));
    const detail::Lattice lattice(lower.components, upper.components, spacing.value, spacing.site);
    engine_->add({engine_->storage, engine_->next_id(), lattice, {values...}, spacing.site},
                 spacing.site);
  }

  /// Changes the size or tilt of the box, and carries the particles along, as a barostat or a shear
  /// flow does. The sides keep their conditions. Lists last through small changes.
  void deform(const Domain<D>& domain,
              std::source_location site = std::source_location::current()) {
    const detail::Cell old = change_box(domain, site), &box = engine_->grid.box();
    const auto least = Vec<D>::from([&](int k) { return box.between_walls(k).least; });
    const auto most = Vec<D>::from([&](int k) { return box.between_walls(k).most; });
    // One that is on a wall must not be rounded past it.
    const auto carry = [deformation = old.deformation_to(box), least, most](Vec<D>& x) {
      const Vec<D> to = deformation(x);
      x = Vec<D>::from([&](int k) { return std::min(std::max(to[k], least[k]), most[k]); });
    };
    detail::Everyone(*engine_, site).run(carry, write(position_));
  }

  /// Likewise, but the particles stay where they are, as before a piston. A wall must not pass one.
  void set_domain(const Domain<D>& domain,
                  std::source_location site = std::source_location::current()) {
    change_box(domain, site);
    detail::Everyone(*engine_, site).run([](Vec<D>& /*x*/) {}, write(position_));
  }

  /// Gives each wall particle the value `value_at(position)`. The function is called in pair
  /// kernels, on any thread, so it must change nothing.
  template <class T, std::invocable<Vec<D>> F>
  void on_walls(Attribute<T>& attribute, F value_at,
                std::source_location site = std::source_location::current()) {
    detail::Column& column = attribute.column();
    engine_->storage.check_owns(column, site);
    if (&column == &position_.column())
      throw Error(detail::place(site), "wall particles cannot be moved");
    engine_->storage.sizing.note_change();
    column.on_walls = [value_at](std::span<const double> points,
                                 std::byte* values) HPCWEAVE_RUNS_IN_KERNELS {
      for (std::size_t i = 0; i < points.size() / D; ++i)
        reinterpret_cast<T*>(values)[i] =
            value_at(Vec<D>::from([&](int axis) { return points[i * D + axis]; }));
    };
  }

  /// For hpcweave's own use.
  detail::Engine& engine() const { return *engine_; }

private:
  template <class T> friend class Attribute;

  Particles(const Domain<D>& domain, const ParticleOptions& options, const detail::Underlay& under,
            std::source_location site)
      : domain_((detail::receive(site, domain, options), domain)),
        engine_(std::make_shared<detail::Engine>(detail::BucketGrid(domain, options, under.cells),
                                                 detail::Routines::offered(), under)),
        id_(engine_, engine_->storage.id), position_(engine_, engine_->storage.position) {}

  /// Returns the old one.
  detail::Cell change_box(const Domain<D>& domain, std::source_location site) {
    detail::receive(site, domain);
    const detail::Cell old = engine_->grid.box();
    engine_->change_box(detail::Cell(domain), site);
    domain_ = domain;
    return old;
  }

  Domain<D> domain_;
  std::shared_ptr<detail::Engine> engine_;
  Attribute<Id> id_;
  Attribute<Vec<D>> position_;
};

} // namespace hpcweave::particle
