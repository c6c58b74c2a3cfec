/// How a run leaves before its end, and what it says then.
#pragma once

#include <atomic>
#include <string>

namespace hpcweave::checkpoint {

/// Set once the run is being stopped. Its exit handlers then run too early, so they change no file.
inline constinit std::atomic<bool> is_frozen = false;

/// Prints a line of hpcweave's own. It goes to the standard error that the process started with,
/// since a file that the program has put there gets only what a replay would write again.
void say(const std::string& line);
/// Before the program's own code.
void keep_standard_error();

/// Ends the program. A caller that caught this could only go on with wrong values.
[[noreturn]] void refuse(const std::string& message);
[[noreturn]] void refuse_to_resume(const std::string& path, const std::string& cause);

} // namespace hpcweave::checkpoint
