/// Says which axis of a field each axis of a file is, and moves numbers accordingly.
#pragma once

#include "array_file.hpp"

namespace hpcweave::input {

class ArrayAxes {
public:
  /// `letters` are those of the option `axes`. Throws unless they name each axis of the field once.
  ArrayAxes(const detail::StoredArray& array, const std::string& letters);

  /// The shape that the field has in a file.
  Shape shape() const;
  /// Throws, giving both shapes, unless the file has that one. Axes of length 1 do not count, and
  /// the components may take several axes.
  void match(const ArrayLayout& file);

  // After `match`.

  /// The part of the file that holds `box`: where it starts, and its extents.
  std::pair<Shape, Shape> part_for(const Box& box) const;
  /// Copies the numbers of such a part, which have the field's type, to the elements of the box.
  void scatter(const std::byte* numbers, const Shape& count, Window to) const;

private:
  static constexpr int components = 3;

  struct Axis {
    int of = components; ///< an axis of the field, or `components`
    Index extent = 1;
    Index stride = 0; ///< of components, in bytes
  };

  Index extent(int of) const;
  std::optional<std::vector<Axis>> assign(const Shape& shape, const std::vector<int>& order) const;

  detail::StoredArray array_;
  std::vector<int> order_; ///< of the field's axes, as the user named them
  std::vector<Axis> axes_; ///< of the file, the slowest first
};

} // namespace hpcweave::input
