/// What an aspect that makes digests can tell the library about the program's course.
#pragma once

namespace hpcweave::weaving {

/// No arrays are listed while the code runs whose inputs are digested.
void pause_listing(bool pause);
/// Code has run that may have changed a few elements on some processes only.
void read_large_containers_again();

} // namespace hpcweave::weaving
