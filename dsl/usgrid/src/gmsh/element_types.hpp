/// The kinds of element that MSH files tell apart by number.
#pragma once

namespace hpcweave::usgrid::detail {

struct ElementType {
  int dimension = 0;
  int corners = 0;
  int nodes = 0; ///< the corners come first
  bool is_sub_element = false;
};

/// Null unless `number` is that of a point, a cell of order 1 or more, or a sub-element.
const ElementType* find_element_type(int number);

} // namespace hpcweave::usgrid::detail
