#include "laws.hpp"

namespace {

class Linear : public Law {
public:
  explicit Linear(double slope) : slope_(slope) {}
  double at(int cell) const override { return scale_ * slope_ * cell; }

private:
  double slope_;
};

} // namespace

double Law::scale_ = 1;

void Law::set_scale(double scale) { scale_ = scale; }

std::unique_ptr<Law> linear_law(double slope) { return std::unique_ptr<Law>(new Linear(slope)); }

double& offset() {
  static double kept = 0;
  return kept;
}

double Law::scale() { return scale_; }

double first_scale() {
  static const double first = Law::scale();
  return first;
}

double parabola_at(double height, int cell) {
  static volatile bool is_wanted = true; // keeps the call from being inlined
  return (is_wanted ? parabola(height) : nullptr)(cell);
}

#define T 300.0 // Whatever follows the source must not mind.
