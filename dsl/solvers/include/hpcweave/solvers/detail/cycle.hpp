/// The V-cycle: a symmetric, positive approximation to the inverse of a Matrix.
///
/// A residual is summed over the boxes that a coarse unknown joins, and its correction is added to
/// them all. Unlike interpolation, that stays sound across a jump of the coefficients. The levels
/// end at a single unknown, so no other solver is needed there.
#pragma once

#include <hpcweave/solvers/detail/matrix.hpp>
#include <hpcweave/solvers/detail/smoothing.hpp>

namespace hpcweave::solvers::detail {

template <int D> class Cycle {
public:
  /// `diffusivity` is as for `Shape::coarsening`.
  Cycle(std::shared_ptr<const Matrix<D>> finest, const std::array<double, 3>& diffusivity,
        bool is_singular)
      : finest_(std::move(finest)) {
    for (const Matrix<D>* fine = finest_.get(); fine->level().unknowns().size() > 1;) {
      const Shape& shape = fine->level().shape;
      const Coarsening coarsening = shape.coarsening(diffusivity);
      // That level's matrix would be a zero.
      if (is_singular && shape.coarsened(coarsening).unknowns().volume() == 1) break;
      fine = descents_.emplace_back(*fine, coarsening).matrix.get();
    }
  }

  /// Sets x to about A^-1 b. x must hold zeros but for the unknowns, also as boundary values.
  /// b holds a residual meanwhile, which spares a field and changes only its rounding.
  void operator()(Scalar<D>& b, Scalar<D>& x) { run(*finest_, b, x, 0); }

private:
  /// From one level to the next.
  struct Descent {
    Descent(const Matrix<D>& fine, const Coarsening& coarsening)
        : parts(fine.level().shape, coarsening), matrix(fine.coarsened(coarsening)),
          source(matrix->level().grid, "coarse source", fine.level().centring),
          correction(matrix->level().grid, "correction", fine.level().centring) {
      matrix->level().enclose(source);
      matrix->level().enclose(correction);
    }

    void take_residual(const Scalar<D>& residual) {
      for_each(matrix->level().unknowns(), addresses(),
               residual.mapped(to_fine<D>(parts.coarsening)), write(source),
               [parts = parts](Address at, const Stencil<double, D>& residual, double& source) {
                 source = sum_over_corners<1>(residual, on_all_axes<D>(1), parts.have(at, 1));
               });
    }
    void add_correction(const Level<D>& fine, Scalar<D>& x) const {
      for_each(fine.unknowns(), correction.mapped(to_coarse<D>(parts.coarsening)), write(x),
               [](double correction, double& x) { x += correction; });
    }

    Parts<D> parts;
    std::shared_ptr<const Matrix<D>> matrix;
    Scalar<D> source, correction;
  };

  void run(const Matrix<D>& matrix, Scalar<D>& b, Scalar<D>& x, std::size_t depth) {
    const std::vector<double> weights =
        smoothing_weights(D, finest_->level().unknowns().size(), matrix.level().unknowns().size());
    matrix.relax_from_zero(b, x, weights.front());
    for (const double weight : std::span(weights).subspan(1)) matrix.relax(b, x, weight);

    if (depth < descents_.size()) {
      Descent& descent = descents_[depth];
      matrix.add_product(b, -1, x);
      descent.take_residual(b);
      matrix.add_product(b, 1, x);
      run(*descent.matrix, descent.source, descent.correction, depth + 1);
      descent.add_correction(matrix.level(), x);
    }
    for (const double weight : weights) matrix.relax(b, x, weight);
  }

  std::shared_ptr<const Matrix<D>> finest_;
  std::vector<Descent> descents_;
};

} // namespace hpcweave::solvers::detail
