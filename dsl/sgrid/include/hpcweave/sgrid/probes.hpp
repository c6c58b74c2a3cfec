/// Many values of a field at once.
#pragma once

#include <hpcweave/detail/probe_set.hpp>
#include <hpcweave/sgrid/field.hpp>

namespace hpcweave::sgrid {

/// Indices of a grid at which any of its fields can be sampled, again and again.
template <int D> class Probes {
public:
  using Indices = std::array<Index, std::size_t(D)>;

  Probes(const Grid<D>& grid, const std::vector<Indices>& points)
      : grid_(grid), probes_(grid.state()->env, addresses_of(points)),
        digest_(hpcweave::detail::digest_of(points)) {}

  /// What `field.at` gives for each point, on every rank, for the price of one reduction. Only a
  /// point beyond the field's sides costs as much as `at`.
  template <class T>
  std::vector<T> sample(const Field<T, D>& field,
                        std::source_location site = std::source_location::current()) const {
    if (&field.state().grid() != grid_.state().get())
      throw Error("cannot sample field '", field.name(), "' with the probes of another grid");
    hpcweave::detail::receive(site, digest_, field.name());
    detail::observe(field.state().grid());
    std::vector<T> values = probes_.sample<T>(field.state().store(), site);
    for (std::size_t i = 0; i < values.size(); ++i)
      if (detail::is_unwritten<T>(values[i]))
        throw Error("field '", field.name(), "' was never written at ", probes_.addresses()[i]);
    return values;
  }

private:
  static std::vector<Address> addresses_of(const std::vector<Indices>& points) {
    std::vector<Address> addresses(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      for (int axis = 0; axis < D; ++axis) addresses[i][axis] = points[i][axis];
    return addresses;
  }

  Grid<D> grid_;
  hpcweave::detail::ProbeSet probes_;
  std::uint64_t digest_;
};

} // namespace hpcweave::sgrid
