/// The chemical elements, for files that leave out what follows from them.
#pragma once

#include <span>
#include <string_view>

namespace hpcweave::particle::detail {

struct Element {
  std::string_view symbol;
  double mass; ///< IUPAC's standard atomic weight of 2016, which is also ASE's.
};

/// By atomic number. Number 0 is "X", of mass 1, which stands for no element.
std::span<const Element> elements();
/// By its symbol in any letter case, or null.
const Element* find_element(std::string_view symbol);

} // namespace hpcweave::particle::detail
