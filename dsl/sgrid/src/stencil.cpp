#include <hpcweave/sgrid/stencil.hpp>

namespace hpcweave::sgrid::detail {

void refuse_axis(const Piece& piece, std::size_t port, int axis) {
  throw error_at(site_of(piece, port), "the kernel reads field '", piece.ports[port].store->name(),
                 "' along the axis ", axis, ", which its grid lacks; axes count from 0");
}

} // namespace hpcweave::sgrid::detail
