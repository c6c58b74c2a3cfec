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
