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

} // namespace library
