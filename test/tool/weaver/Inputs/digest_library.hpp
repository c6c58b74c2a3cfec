// Found as a system header, so it is not woven. It keeps its elements as Eigen does.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace library {

class Matrix {
public:
  Matrix(int size, std::uintptr_t alignment) : size_(size) {
    void* block = std::malloc(sizeof(double) * size * size + alignment);
    values_ = static_cast<double*>(block);
    if (alignment == 0) return;
    values_ = reinterpret_cast<double*>((std::uintptr_t(block) & -alignment) + alignment);
    reinterpret_cast<void**>(values_)[-1] = block;
  }
  double& operator()(int row, int column) const { return values_[row * size_ + column]; }

private:
  double* values_;
  int size_;
};

inline double gravity = 0;
inline double weight(double mass) { return mass * gravity; }

struct Spring {
  double stiffness, unread;
};
inline double force(const Spring* spring) { return spring->stiffness; }

template <class T> struct Settings {
  static inline T tolerance = 0;
};

inline double& scale() {
  static double only = 1;
  return only;
}
inline double scaled(double x) { return scale() * x; }

inline int& seed() {
  static int own = 0;
  return own;
}

inline double first_weight() {
  static const double first = weight(1);
  return first;
}

inline const double quarter_turn = std::atof("1.5");

/// Its statics never change, though they do not all say so.
template <class T> T turns(T count) {
  static const char* name = "turns";
  static const T turn = 4 * quarter_turn;
  return name[0] * turn * count;
}

extern "C" [[gnu::pure, gnu::weak]] double looked_up(int row);

} // namespace library
