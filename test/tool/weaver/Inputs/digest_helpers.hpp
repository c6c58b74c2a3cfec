#pragma once

#include <functional>
#include <memory>

struct Gas {
  double gamma, seconds;
};
extern double elsewhere_unread;

double pressure(const Gas& gas);
double gravity();
void set_gravity(double value);
const double* allocated_table(double last);
const double* kept_table(double last);
std::function<double(double)> scaling(double factor);

struct Force {
  virtual ~Force() = default;
  virtual double at(double x) const = 0;
};
Force* make_spring(double stiffness, double unread);
std::function<double(int)> reading(const unsigned short* table);

class Solid {
public:
  Solid(double stiffness, double unread);
  ~Solid();
  double stiffness(int axis) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

struct Table {
  int size;
  const float* values;
};
extern "C" float unwoven_last(const Table* table);
