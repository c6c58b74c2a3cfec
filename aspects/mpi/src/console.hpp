/// Standard output and error on ranks other than the lead, which would only repeat its lines.
#pragma once

#include <string>

namespace hpcweave::mpi::console {

/// Discards standard output. Keeps the latest of standard error, and shows it if this rank crashes.
void mute();
/// Writes to the real standard error.
void print(const std::string& text);
/// Prints what was kept.
void show_recent();
/// Drops what was kept, which the lead has printed too.
void forget();

} // namespace hpcweave::mpi::console
