/// Meshes and checks that several of the unstructured grid's unit tests share.
#pragma once

#include <hpcweave/error.hpp>
#include <hpcweave/usgrid/mesh_arrays.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace hpcweave::usgrid::testing {

/// The message of the Error that `action` throws.
inline std::string error_of(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline std::vector<Id> shuffled(Id size, unsigned seed = 1) {
  std::vector<Id> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, std::mt19937(seed));
  return numbers;
}

/// The neighbours in a box of `side` in each of `dimension` directions, where the cell at
/// `x + side * y + ...` has that entry of `number`.
inline Rows lattice(int dimension, Id side, const std::vector<Id>& number) {
  Rows rows(2 * dimension, std::vector<Id>(2 * dimension * number.size()));
  for (Id site = 0; site < Id(number.size()); ++site)
    for (Id axis = 0, stride = 1; axis < dimension; ++axis, stride *= side) {
      const Id along = site / stride % side;
      rows[number[site]][2 * axis] = along + 1 < side ? number[site + stride] : outside();
      rows[number[site]][2 * axis + 1] = along > 0 ? number[site - stride] : outside();
    }
  return rows;
}

} // namespace hpcweave::usgrid::testing
