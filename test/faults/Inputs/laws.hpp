// A C++ library with state of its own, which is summarised but not woven.
#pragma once

#include <memory>

class Law {
public:
  virtual ~Law() = default;
  virtual double at(int cell) const = 0;
  static void set_scale(double scale);

protected:
  static double scale_;
};

std::unique_ptr<Law> linear_law(double slope);
double& offset();
