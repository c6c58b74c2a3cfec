#include "element_types.hpp"

#include "../shapes.hpp"

namespace hpcweave::usgrid::detail {
namespace {

constexpr int point = 15, sub_point = 133, last_number = 137;

/// The types of one shape, as Gmsh's GmshDefines.h numbers them.
struct Family {
  int dimension, corners;
  std::vector<int> complete;   ///< from order 1
  std::vector<int> incomplete; ///< from order 2; these have nodes on their edges alone
  int (*nodes)(int per_edge);  ///< of a complete one
};

std::vector<Family> families() {
  return {
      {1, 2, {1, 8, 26, 27, 28, 62, 63, 64, 65, 66}, {}, [](int n) { return n; }},
      {2,
       3,
       {2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
       {9, 20, 22, 24, 52, 53, 54, 55, 56},
       [](int n) { return n * (n + 1) / 2; }},
      {2,
       4,
       {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
       {16, 39, 40, 41, 57, 58, 59, 60, 61},
       [](int n) { return n * n; }},
      {3,
       4,
       {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
       {11, 137, 32, 33, 79, 80, 81, 82, 83},
       [](int n) { return n * (n + 1) * (n + 2) / 6; }},
      {3,
       5,
       {7, 14, 118, 119, 120, 121, 122, 123, 124},
       {19, 125, 126, 127, 128, 129, 130, 131},
       [](int n) { return n * (n + 1) * (2 * n + 1) / 6; }},
      {3,
       6,
       {6, 13, 90, 91, 106, 107, 108, 109, 110},
       {18, 111, 112, 113, 114, 115, 116, 117},
       [](int n) { return n * n * (n + 1) / 2; }},
      {3,
       8,
       {5, 12, 92, 93, 94, 95, 96, 97, 98},
       {17, 99, 100, 101, 102, 103, 104, 105},
       [](int n) { return n * n * n; }},
  };
}

std::vector<ElementType> types_by_number() {
  std::vector<ElementType> types(last_number + 1);
  types[point] = {0, 1, 1};
  for (int dimension = 0; dimension <= 3; ++dimension)
    types[sub_point + dimension] = {dimension, dimension + 1, dimension + 1, true};
  for (const auto& [dimension, corners, complete, incomplete, nodes] : families()) {
    const int edges = find_shape(dimension, corners)->edges.size();
    for (int i = 0; i < std::ssize(complete); ++i)
      types[complete[i]] = {dimension, corners, nodes(i + 2)};
    for (int i = 0; i < std::ssize(incomplete); ++i)
      types[incomplete[i]] = {dimension, corners, corners + edges * (i + 1)};
  }
  return types;
}

} // namespace

const ElementType* find_element_type(int number) {
  static const std::vector<ElementType> types = types_by_number();
  return number >= 0 && number <= last_number && types[number].nodes > 0 ? &types[number] : nullptr;
}

} // namespace hpcweave::usgrid::detail
