/// The work vectors of a solve and their arithmetic, in any DSL.
#pragma once

#include <hpcweave/reduction.hpp>

#include <deque>
#include <string>

namespace hpcweave::solvers::detail {

/// What a DSL supplies for its fields of doubles. It is made from an operator's rows and a field x.
///
///   rows()             the range of the unknowns
///   cover()            a range that includes them, and is at least as fast to sweep
///   make_vector(name)  a field like x that holds zeros, also wherever x has boundary values
///   check(field)       throws unless that field is laid out like x
///   diameter()         about how many steps lead from any unknown to any other
template <class Vector> class Space;

/// Work vectors hold zeros outside the rows, so only `combine` needs to keep to those.
template <class Vector> class Vectors {
public:
  explicit Vectors(Space<Vector> space) : space_(std::move(space)) {}

  const Space<Vector>& space() const { return space_; }
  /// The work vector of that number. It is made when it is first asked for.
  Vector& operator[](std::size_t number) {
    while (made_.size() <= number)
      made_.push_back(space_.make_vector("work " + std::to_string(made_.size())));
    return made_[number];
  }

  double dot(const Vector& x, const Vector& y) const {
    Sum<double> product;
    for_each(space_.cover(), x, y, product,
             [](double x, double y, auto product) { product += x * y; });
    return product.value();
  }
  /// y += alpha x, for work vectors. Returns y . y.
  double add(Vector& y, double alpha, const Vector& x) const {
    Sum<double> squares;
    for_each(space_.cover(), x, write(y), squares, [alpha](double x, double& y, auto squares) {
      y += alpha * x;
      squares += y * y;
    });
    return squares.value();
  }
  /// x += alpha p, and then p = z + beta p.
  void advance(Vector& x, double alpha, Vector& p, const Vector& z, double beta) const {
    for_each(space_.cover(), z, write(x), write(p), [alpha, beta](double z, double& x, double& p) {
      x += alpha * p;
      p = z + beta * p;
    });
  }
  /// y = beta y + alpha x, for any fields. A factor of 0 drops its term, even a NaN.
  void combine(double beta, Vector& y, double alpha, const Vector& x) const {
    for_each(space_.rows(), x, write(y), [alpha, beta](double x, double& y) {
      y = beta * (beta == 0 ? 0 : y) + alpha * (alpha == 0 ? 0 : x);
    });
  }
  void copy(Vector& y, const Vector& x) const { combine(0, y, 1, x); }
  void scale(Vector& y, double factor) const { combine(factor, y, 0, y); }

private:
  Space<Vector> space_;
  std::deque<Vector> made_;
};

} // namespace hpcweave::solvers::detail
