/// What a layer that starts processes tells the layers below it about the node's cores.
#pragma once

namespace hpcweave {

struct CoreShare {
  int sharers = 1;   ///< processes, this one included, that may run on this one's cores
  int used = 0;      ///< cores that the launcher bound the node's processes to; 0 if it bound none
  int offered = 0;   ///< cores that the launcher could have used
  int processes = 1; ///< on this node
  bool allows_threads = true; ///< to call that layer, one at a time
};

inline CoreShare core_share;

} // namespace hpcweave
