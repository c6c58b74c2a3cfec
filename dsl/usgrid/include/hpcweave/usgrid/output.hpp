/// Fields in files: `Series::write` takes any field of numbers, or of arrays of numbers, on the
/// nodes, edges, faces or cells of a Mesh. The calls of arrays.hpp take those on any set. Rows are
/// in the set's own numbering.
#pragma once

#include <hpcweave/detail/stored_array.hpp>
#include <hpcweave/output.hpp>
#include <hpcweave/usgrid/detail/drawing.hpp>
#include <hpcweave/usgrid/field.hpp>

namespace hpcweave::usgrid {
namespace detail {

template <class T> auto drawing_of(const ConstField<T>& field) {
  auto drawing = field.set().placed()->drawing();
  if (!drawing)
    throw Error("cannot write field '", field.name(), "': its set '", field.set().name(),
                "' belongs to no Mesh that still exists");
  return drawing;
}

} // namespace detail

template <class T> void describe(output::Frame& frame, const ConstField<T>& field) {
  const detail::Elements& set = *field.set().placed();
  detail::drawing_of(field)->add(
      frame, set,
      {field.name(), output::Format::of<T>(), output::by_key(field.store(), *set.numbers())});
}

template <class T> hpcweave::detail::StoredArray stored_array(const ConstField<T>& field) {
  return {field.store(), output::Format::of<T>(), 1, field.set().placed()->numbers().get(),
          std::is_same_v<T, bool>};
}

/// Draws a field on the nodes or cells of a mesh of two dimensions, or on the faces of one of
/// three, seen down the z axis. The lead task holds the field and that much of the mesh meanwhile.
template <class T>
void write_png(const std::string& path, const ConstField<T>& field,
               const PictureOptions& options = {}) {
  static_assert(std::is_arithmetic_v<T>, "write_png takes a field of numbers");
  const auto drawing = detail::drawing_of(field);
  const Store& values = field.store();
  hpcweave::detail::write_output([&] {
    const detail::Painting painting = drawing->template paint<T>(*field.set().placed(), values);
    once([&] { painting.save(path, options); });
  });
}

} // namespace hpcweave::usgrid
