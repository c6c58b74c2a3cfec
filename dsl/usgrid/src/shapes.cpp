#include "shapes.hpp"

namespace hpcweave::usgrid::detail {
namespace {

Rows rows(std::initializer_list<std::initializer_list<Id>> lists) {
  Rows result;
  for (const auto list : lists) result.push_back(list);
  return result;
}

std::vector<Shape> make_shapes() {
  const Rows triangle(2, {0, 1, 1, 2, 2, 0});
  const Rows quadrangle(2, {0, 1, 1, 2, 2, 3, 3, 0});
  return {
      {1, 2, Rows(1, {0, 1}), Rows(2, {0, 1})},
      {2, 3, triangle, triangle},
      {2, 4, quadrangle, quadrangle},
      {3, 4, rows({{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}),
       Rows(2, {0, 1, 1, 2, 2, 0, 3, 0, 3, 2, 3, 1})},
      {3, 5, rows({{0, 1, 4}, {3, 0, 4}, {1, 2, 4}, {2, 3, 4}, {0, 3, 2, 1}}),
       Rows(2, {0, 1, 0, 3, 0, 4, 1, 2, 1, 4, 2, 3, 2, 4, 3, 4})},
      {3, 6, rows({{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}),
       Rows(2, {0, 1, 0, 2, 0, 3, 1, 2, 1, 4, 2, 5, 3, 4, 3, 5, 4, 5})},
      {3, 8,
       rows({{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}),
       Rows(2, {0, 1, 0, 3, 0, 4, 1, 2, 1, 5, 2, 3, 2, 6, 3, 7, 4, 5, 4, 7, 5, 6, 6, 7})},
  };
}

} // namespace

const Shape* find_shape(int dimension, std::size_t corners) {
  static const std::vector<Shape> shapes = make_shapes();
  for (const Shape& shape : shapes)
    if (shape.dimension == dimension && std::size_t(shape.corners) == corners) return &shape;
  return nullptr;
}

} // namespace hpcweave::usgrid::detail
