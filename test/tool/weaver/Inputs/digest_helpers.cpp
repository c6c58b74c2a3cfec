#include "digest_helpers.hpp"

#include <vector>

double elsewhere_unread;

namespace {

double g;

struct Spring : Force {
  Spring(double stiffness, double unread) : stiffness(stiffness), unread(unread) {}
  double at(double x) const override { return -stiffness * x; }
  double stiffness, unread;
};

} // namespace

double pressure(const Gas& gas) { return gas.gamma - 1; }
double gravity() { return g; }
void set_gravity(double value) { g = value; }
const double* allocated_table(double last) { return new double[3]{0, 0, last}; }
const double* kept_table(double last) {
  static std::vector<double> table(3);
  table[2] = last;
  return table.data();
}
std::function<double(double)> scaling(double factor) {
  return [=](double x) { return factor * x; };
}
Force* make_spring(double stiffness, double unread) { return new Spring(stiffness, unread); }
std::function<double(int)> reading(const unsigned short* table) {
  return [=](int i) { return table[i]; };
}

struct Solid::Parts {
  std::vector<double> stiffness;
  double unread;
};
Solid::Solid(double stiffness, double unread) : parts_(new Parts{{0, stiffness}, unread}) {}
Solid::~Solid() = default;
double Solid::stiffness(int axis) const { return parts_->stiffness[axis]; }

#ifndef __HPCWEAVE__
float unwoven_last(const Table* table) { return table->values[table->size - 1]; }
#endif
