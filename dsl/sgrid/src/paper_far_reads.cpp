// The linker takes this file from the library only if the optimiser has left a call of `read` in
// the program. So nothing else may be defined here.
#include "paper_far_reads.hpp"

#include <hpcweave/sgrid/detail/paper_engine.hpp>

namespace hpcweave::sgrid::detail {
namespace {

[[gnu::constructor(101)]] void announce() { are_far_reads_linked = true; }

} // namespace

void PaperEngine::read(const Block& block, Index x, Index y, void* value) {
  field_->store().read(env().step(), block, block.box.lo + Address{x, y, 0}, value);
}

} // namespace hpcweave::sgrid::detail
