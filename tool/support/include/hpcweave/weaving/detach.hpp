/// `tjp->detach()`: lets a closure outlive the variables that it has captured by reference.
#pragma once

#include <hpcweave/weaving/layouts.hpp>

#include <memory>

namespace hpcweave::weaving {

/// Owns the copies that a detached closure refers to.
using Referents = std::shared_ptr<const void>;

/// Copies the bytes of all that `closure` refers to, and points it at the copies; likewise for the
/// closures among its captures. Null if those are large or their layout is not known, and `closure`
/// must then not be called.
Referents detach(const Layouts& unit, Key type, void* closure, std::size_t size);

} // namespace hpcweave::weaving
