/// What an aspect that makes digests tells the library about the program's course, and asks it.
#pragma once

namespace hpcweave::weaving {

/// No arrays are listed while the code runs whose inputs are digested.
void pause_listing(bool pause);
/// A device may have written to memory, which leaves no mark on its pages.
void read_large_containers_again();

/// Null if the digests since the last call have covered all that they should. Otherwise it says
/// what one has met, as in "this line reads ...", and gives the way out.
const char* take_blind_spot();

} // namespace hpcweave::weaving
