/// Fields in files: `Series::write` and the calls of arrays.hpp take any field of numbers or arrays
/// of numbers, and `write_png` draws a plane of one.
#pragma once

#include <hpcweave/detail/stored_array.hpp>
#include <hpcweave/output.hpp>
#include <hpcweave/picture.hpp>
#include <hpcweave/sgrid/field.hpp>

namespace hpcweave::sgrid {

/// The values whose index on `axis` is `index`. The lower of the other two axes runs to the right.
struct Plane {
  int axis = 2;
  Index index = 0;
};

namespace detail {

/// Values on nodes go on the points of the grid's own lattice. Any others go on cells, of a lattice
/// that is shifted by half a cell along their staggered axes.
void describe(output::Frame& frame, const FieldState& field, const output::Array& array);
/// The part of the field in `plane`. Throws if there is none.
Box plane_box(const FieldState& field, Plane plane);

template <class T>
void draw(const std::string& path, FieldState& field, Plane plane, const PictureOptions& options) {
  static_assert(std::is_arithmetic_v<T>, "write_png takes a field of numbers");
  observe(field.grid());
  const Box box = plane_box(field, plane);
  const int right = plane.axis == 0 ? 1 : 0, up = plane.axis == 2 ? 1 : 2;
  const auto paint = [&](Canvas& canvas) {
    field.store().stream([&](const Block& block, ByteView values) {
      const Box elements = field.store().elements(block);
      for_each_address(elements & box, [&](Address at) {
        T value;
        std::memcpy(&value, &values[elements.offset_of(at) * sizeof(T)], sizeof(T));
        canvas.set(at[right], at[up], double(value));
      });
    });
  };
  hpcweave::write_png(path, box.hi[right], box.hi[up], paint, options);
}

} // namespace detail

template <class T, int D> void describe(output::Frame& frame, const Field<T, D>& field) {
  detail::observe(field.state().grid());
  detail::describe(
      frame, field.state(),
      {field.name(), output::Format::of<T>(), output::by_address(field.state().store())});
}

template <class T, int D> hpcweave::detail::StoredArray stored_array(const Field<T, D>& field) {
  detail::observe(field.state().grid());
  return {field.state().store(), output::Format::of<T>(), D, nullptr, std::is_same_v<T, bool>};
}

template <class T>
void write_png(const std::string& path, const Field<T, 2>& field,
               const PictureOptions& options = {}) {
  detail::draw<T>(path, field.state(), {}, options);
}
template <class T>
void write_png(const std::string& path, const Field<T, 3>& field, Plane plane,
               const PictureOptions& options = {}) {
  detail::draw<T>(path, field.state(), plane, options);
}

} // namespace hpcweave::sgrid
