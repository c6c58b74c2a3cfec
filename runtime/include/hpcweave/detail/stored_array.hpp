/// How a DSL lets its fields be read from and written to files of plain arrays: it defines
/// `StoredArray stored_array(const Field&)` in the field's namespace.
#pragma once

#include <hpcweave/frame.hpp>

namespace hpcweave::detail {

struct StoredArray {
  Store& store; ///< dense, and with a domain that starts at 0
  output::Format format;
  int dimensions = 1;
  /// In one dimension, each element's row in a file, as 32 bits, if that is not its address. All
  /// blocks but the last must then have one length.
  const Store* numbers = nullptr;
  /// Whether the numbers are of type bool, which `format` takes for a byte.
  bool is_boolean = false;
};

template <class Field>
concept ArrayField = requires(const Field& field) {
  { stored_array(field) } -> std::same_as<StoredArray>;
};

} // namespace hpcweave::detail
