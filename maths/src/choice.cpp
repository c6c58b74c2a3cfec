// Chooses between our functions and the C library's. A unit cannot know whether its program is on
// the runtime, so all units are compiled alike, and the choice is made before any of them runs.
#include <hpcweave/maths/functions.hpp>

#include <dlfcn.h>

/// Absent, unless the program or one of its libraries includes <hpcweave/maths.hpp>.
extern "C" [[gnu::weak]] const bool hpcweave_maths_is_wanted;
/// A program and its libraries each have a copy of this file. The first that finds our functions
/// wanted has the last word, even if it is loaded late.
[[gnu::visibility("default")]] bool hpcweave_maths_is_settled = false;

namespace {

/// It is opened by name, since any library that came before it in a search may be a copy of ours.
void* c_library() {
  static void* const library = dlopen("libm.so.6", RTLD_LAZY);
  return library;
}

[[gnu::constructor(101)]] void choose_functions() {
  const bool is_wanted = &hpcweave_maths_is_wanted != nullptr;
  if (hpcweave_maths_is_settled) return;
  hpcweave_maths_is_settled = is_wanted;
  hpcweave_maths_substitute = is_wanted || !c_library() ? nullptr : hpcweave_find_in_c_library;
}

} // namespace

void* hpcweave_find_in_c_library(const char* name) { return dlsym(c_library(), name); }
