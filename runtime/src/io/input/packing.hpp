/// Values that a file has packed into smaller numbers, or marked as missing, as netCDF's
/// conventions describe.
#pragma once

#include "numbers.hpp"

#include <optional>

namespace hpcweave::input {

struct Packing {
  /// A value is its stored number times `factor`, plus `offset`, computed in the type `number`.
  struct Scale {
    output::Format number;
    double factor = 1, offset = 0;
  };

  std::optional<Scale> scale;
  /// The stored numbers that stand for no value, one after another.
  Bytes marks;

  /// The places of those `numbers` that are marks.
  std::vector<std::size_t> find_marks(const Bytes& numbers, const output::Format& stored) const;
  /// Turns `numbers` into values, of the type `value_type`.
  void unpack(Bytes& numbers, const output::Format& stored) const;
  const output::Format& value_type(const output::Format& stored) const {
    return scale ? scale->number : stored;
  }
};

} // namespace hpcweave::input
