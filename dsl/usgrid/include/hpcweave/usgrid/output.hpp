/// Fields in files: `Series::write` takes any field of numbers, or of arrays of numbers, on the
/// nodes, edges, faces or cells of a Mesh. Rows are in the mesh's own numbering.
#pragma once

#include <hpcweave/output.hpp>
#include <hpcweave/usgrid/detail/drawing.hpp>
#include <hpcweave/usgrid/field.hpp>

namespace hpcweave::usgrid {

template <class T> void describe(output::Frame& frame, const ConstField<T>& field) {
  const detail::Elements& set = *field.set().placed();
  const auto drawing = set.drawing();
  if (!drawing)
    throw Error("cannot write field '", field.name(), "': its set '", set.name(),
                "' belongs to no Mesh that still exists");
  drawing->add(
      frame, set,
      {field.name(), output::Format::of<T>(), output::by_key(field.store(), *set.numbers())});
}

} // namespace hpcweave::usgrid
