/// What digests need of a unit that is summarised but not woven.
#pragma once

#include "weaver/front/parse.hpp"

namespace hpcweave::weaver {

/// C or C++ for the end of the unit, as <hpcweave/weaving/plain_units.hpp> describes.
std::string plain_unit_listing(const Parsed& parsed);

} // namespace hpcweave::weaver
