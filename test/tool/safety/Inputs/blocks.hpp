/// The least that a DSL needs for its kernels to be checked.
#pragma once

#include <hpcweave/parallel_safe.hpp>

#include <span>

struct Block {
  int id;
  double* cells;
};

std::span<Block> blocks();

template <class Kernel> void for_each_block(Kernel kernel) {
  for (Block& block : blocks()) kernel(block);
}

class Field {
public:
  HPCWEAVE_PARALLEL_SAFE double& at(int index) const {
    ++accesses_;
    log_access(index);
    return cells_[index];
  }
  HPCWEAVE_PARALLEL_SAFE std::span<double> row(int index) const;

  template <class Visit> HPCWEAVE_PARALLEL_SAFE void visit(Visit&& visit) const {
    const auto counted = [&](int index) {
      ++accesses_;
      visit(cells_[index]);
    };
    repeat(counted);
  }
  template <class Visit, class Extra>
  HPCWEAVE_PARALLEL_SAFE static void pass_on(Visit visit, Extra& extra) {
    visit(extra);
  }
  template <class Policy> HPCWEAVE_PARALLEL_SAFE void apply(Policy& policy) const {
    policy.apply(cells_[0]);
  }

private:
  template <class F> void repeat(F f) const {
    for (int index = 0; index < 4; ++index) f(index), ++accesses_;
  }
  static void log_access(int index);

  double* cells_ = nullptr;
  mutable long accesses_ = 0;
};
