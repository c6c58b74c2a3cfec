/// Standard output and error on ranks other than the lead, which would only repeat its lines.
#pragma once

#include <string>

namespace hpcweave::mpi::console {

/// Keeps only the latest of both, and shows that if this rank crashes or ends abruptly.
void mute();
/// Writes to the real standard error.
void print(const std::string& text);
/// Prints what was kept, unless that has been done.
void show_recent();
/// Has `show_recent` print nothing any more.
void stay_silent();
/// Drop what was kept of standard error, and of standard output. The lead has printed it too.
void forget();
void forget_output();

} // namespace hpcweave::mpi::console
