// A C++ library with state of its own, which is summarised but not woven.
#pragma once

#include <functional>
#include <memory>

class Law {
public:
  virtual ~Law() = default;
  virtual double at(int cell) const = 0;
  static void set_scale(double scale);
  static double scale();

protected:
  static double scale_;
};

std::unique_ptr<Law> linear_law(double slope);
double& offset();
double first_scale();

/// Both sides have this closure, and the linker keeps one copy of its code.
inline std::function<double(int)> parabola(double height) {
  constexpr double width = 64;
  return [=](int cell) { return width * height * cell * cell; };
}
double parabola_at(double height, int cell);
