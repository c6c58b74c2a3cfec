/// Which descriptors belong to an OpenFile. Calls on all others go straight to the system.
#pragma once

#include <hpcweave/aspects/outside/layers.hpp>

#include <cstdio>

namespace hpcweave::outside {

/// Null for most descriptors, and then quick, and safe in a signal handler.
std::shared_ptr<OpenFile> file_at(int descriptor);
/// Says what `descriptor` belongs to from now on, which may be null.
void track(int descriptor, std::shared_ptr<OpenFile> file);

/// `open`, through the layers.
int open_file(int folder, const char* path, int flags, mode_t mode);

/// A stream whose reads and writes go through our stand-ins, as those of an ordinary one do not.
std::FILE* routed_stream(int descriptor);
/// Makes the standard stream on `descriptor`, which is 0, 1 or 2, such a stream.
std::FILE* route_standard_stream(int descriptor);

} // namespace hpcweave::outside
