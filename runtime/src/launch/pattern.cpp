#include "buffers.hpp"

#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave::dsl {

Window Pattern::buffer(const Read& read, Index count) {
  return buffer_of_port(read.port, {count, 1, 1}, read.store.element_size());
}

bool Lists::build_if_due() {
  if (plan_.is_current()) return false;
  plan_.build(transfers_of_);
  return true;
}

} // namespace hpcweave::dsl
