/// Functions that are given as tables, and their look-up in pair kernels, which vectorises.
///
///   const Spline energy = Spline::of([](double r) { return std::exp(-r) / r; }, 0.5, 3, 2000);
///   for_each(atoms.pairs(), at_distance(energy), from_zero(f), [](Pair<3> pair, Tangent u, Vec3&
///   f) {
///     f -= u.slope / std::sqrt(pair.r2) * pair.r;
///   });
#pragma once

#include <hpcweave/particle/detail/look_up.hpp>
#include <hpcweave/particle/for_each.hpp>

namespace hpcweave::particle {

/// Cubics through samples at equal distances, with slopes from differences of five samples, as in
/// LAMMPS's EAM. Before the first sample the first cubic goes on. Past the last, the value and the
/// slope stay what they are there.
class Spline {
public:
  /// Sample `i` is at `first + i * spacing`. Throws unless there are two or more, all finite.
  Spline(std::span<const double> samples, double spacing, double first = 0);

  /// Through `count` samples of `function(x)`, from `first` to `last`.
  static Spline of(const std::invocable<double> auto& function, double first, double last,
                   int count) {
    const double spacing = (last - first) / std::max(count - 1, 1);
    std::vector<double> samples(std::max(count, 0));
    for (int i = 0; i < count; ++i) samples[i] = function(first + i * spacing);
    return {samples, spacing, first};
  }

  /// In any kernel, or between them.
  Tangent operator()(double x) const {
    const auto [piece, fraction] = cubics_.knots.place_of(x);
    return cubics_.pieces[piece].at(fraction, cubics_.knots.per_length);
  }

  /// For hpcweave's own use.
  const detail::Cubics& cubics() const { return cubics_; }

private:
  detail::Cubics cubics_;
};

/// A spline for each type of particle with each type of neighbour. Types count from 1.
class PairSplines {
public:
  /// `rows[a - 1][b - 1]` is for type `a` with a neighbour of type `b`. Throws unless those are a
  /// square, and all have their samples at the same places.
  explicit PairSplines(const std::vector<std::vector<Spline>>& rows);

  int types() const { return types_; }
  /// Throws if there is no such type.
  Tangent operator()(int type, int neighbour, double x) const {
    detail::check_type(type, types_), detail::check_type(neighbour, types_);
    const auto [piece, fraction] = cubics_.knots.place_of(x);
    return cubics_.pieces[((type - 1) * types_ + neighbour - 1) * cubics_.knots.pieces + piece].at(
        fraction, cubics_.knots.per_length);
  }

  /// For hpcweave's own use.
  const detail::Cubics& cubics() const { return cubics_; }

private:
  int types_;
  detail::Cubics cubics_;
};

/// Gives a pair kernel the spline's Tangent at the pair's distance.
inline detail::LookUp at_distance(const Spline& spline) { return detail::LookUp(spline.cubics()); }

/// Gives it two: `.self` for its particle's `type` with the neighbour's, and `.other` for the
/// reverse. The kernel throws if a type has no splines.
inline detail::TypedLookUp::Unbound at_distance(const PairSplines& splines,
                                                const Attribute<int>& type) {
  return {splines.cubics(), splines.types(), type.column()};
}

} // namespace hpcweave::particle
