/// Gives kernels the true value of a cell that is on another rank, and was not sent beforehand.
#pragma once

#include <hpcweave/store.hpp>

namespace hpcweave::mpi {

/// A Step::PageFetcher. Not collective.
void fetch_page(const Store& store, const Block& block, Index page, std::span<std::byte> values);

/// One lives on every rank during the agreement on an attempt that reads anywhere.
class Lending {
public:
  Lending();
  Lending(const Lending&) = delete;
  ~Lending();
};

} // namespace hpcweave::mpi
