/// Numbers whose type is known only at run time.
#pragma once

#include <hpcweave/frame.hpp>

namespace hpcweave::input {

/// NumPy's name for the type, such as "float64".
std::string type_name(const output::Format& format);

/// Whether C++ has such a number.
bool is_supported(const output::Format& format);

inline bool have_same_type(const output::Format& a, const output::Format& b) {
  return a.kind == b.kind && a.number_size == b.number_size;
}

/// Gives `numbers` the type `to`. Reals are rounded. Any number that still does not fit becomes 0,
/// and makes the result false.
bool convert(Bytes& numbers, const output::Format& from, const output::Format& to);

} // namespace hpcweave::input
