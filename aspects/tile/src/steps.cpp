#include <hpcweave/aspects/tile/steps.hpp>

namespace hpcweave::tile {

template <class Result> Result BlockTask<Result>::operator()(const Block& block) const {
  return function(block);
}

template struct BlockTask<void>;
template struct BlockTask<std::vector<Transfer>>;

} // namespace hpcweave::tile
