/// The matrix of one level, and the kernels that apply it.
///
/// The interface hides where rows come from, so a program compiles only the kind that it uses.
#pragma once

#include <hpcweave/solvers/detail/level.hpp>

#include <memory>

namespace hpcweave::solvers::detail {

template <int D> class Matrix {
public:
  explicit Matrix(Level<D> level) : level_(std::move(level)) {}
  virtual ~Matrix() = default;

  const Level<D>& level() const { return level_; }
  virtual std::shared_ptr<const Matrix> coarsened(const Coarsening& coarsening) const = 0;

  /// Sets y = A x, and returns x . y.
  virtual double multiply(const Scalar<D>& x, Scalar<D>& y) const = 0;
  /// y += factor A x.
  virtual void add_product(Scalar<D>& y, double factor, const Scalar<D>& x) const = 0;
  /// A step of Jacobi's iteration for A x = b, times `weight`.
  virtual void relax(const Scalar<D>& b, Scalar<D>& x, double weight) const = 0;
  /// The same as if x were zero.
  virtual void relax_from_zero(const Scalar<D>& b, Scalar<D>& x, double weight) const = 0;

private:
  Level<D> level_;
};

/// `Rows` has a kernel `argument()`, from whose parameter its `row` makes the Row, and can be
/// `coarsened`.
template <int D, class Rows> class MatrixOf final : public Matrix<D> {
public:
  MatrixOf(Level<D> level, Rows rows) : Matrix<D>(std::move(level)), rows_(std::move(rows)) {}

  std::shared_ptr<const Matrix<D>> coarsened(const Coarsening& coarsening) const override {
    const Level<D> coarse = this->level().coarsened(coarsening);
    return std::make_shared<MatrixOf>(coarse, rows_.coarsened(this->level(), coarse, coarsening));
  }

  double multiply(const Scalar<D>& x, Scalar<D>& y) const override {
    Sum<double> product;
    for_each(unknowns(), rows_.argument(), x, write(y), product,
             [](const auto& a, const Stencil<double, D>& x, double& y, auto product) {
               y = Rows::row(a).times(x);
               product += x * y;
             });
    return product.value();
  }
  void add_product(Scalar<D>& y, double factor, const Scalar<D>& x) const override {
    for_each(unknowns(), rows_.argument(), x, write(y),
             [factor](const auto& a, const Stencil<double, D>& x, double& y) {
               y += factor * Rows::row(a).times(x);
             });
  }
  void relax(const Scalar<D>& b, Scalar<D>& x, double weight) const override {
    for_each(unknowns(), rows_.argument(), b, x, write(x),
             [weight](const auto& a, double b, const Stencil<double, D>& x, double& next) {
               const Row<D> row = Rows::row(a);
               next += weight * (b - row.times(x)) / row.diagonal();
             });
  }
  void relax_from_zero(const Scalar<D>& b, Scalar<D>& x, double weight) const override {
    for_each(
        unknowns(), rows_.argument(), b, write(x),
        [weight](const auto& a, double b, double& x) { x = weight * b / Rows::row(a).diagonal(); });
  }

private:
  sgrid::Range<D> unknowns() const { return this->level().unknowns(); }

  Rows rows_;
};

} // namespace hpcweave::solvers::detail
