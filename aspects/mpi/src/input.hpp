/// Standard input, which a launcher gives to rank 0 alone.
#pragma once

#include <cstdio>

namespace hpcweave::mpi {

/// Replaces `stdin` and the buffer of std::cin with a stream that rank 0 reads for all, on demand.
void share_standard_input();
bool is_shared_input(const std::FILE* stream);
/// What `freopen` would do, which cannot reopen that stream. Returns `file`, which may be null.
std::FILE* replace_shared_input(std::FILE* file);

} // namespace hpcweave::mpi
