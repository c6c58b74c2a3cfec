/// The machine that is simulated, from the variables SIMULATED_GPU_* of the environment.
#pragma once

#include "ptx/parser.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace hpcweave::simulator {

/// Ends the process if the variable is set to anything but a whole number.
template <class T> T setting(const char* name, T otherwise) {
  const char* set = std::getenv(name);
  const std::string_view text = set ? set : "";
  if (text.empty()) return otherwise;
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && text[0] != '-') return value;
  std::fprintf(stderr, "simulated GPU: %s must be a whole number, not '%s'\n", name, set);
  std::_Exit(2);
}

struct Settings {
  int devices = setting("SIMULATED_GPU_DEVICES", 1);
  Platform platform = {setting("SIMULATED_GPU_DRIVER", 13000),
                       setting("SIMULATED_GPU_CAPABILITY", 90)};
  Word memory_bytes = setting("SIMULATED_GPU_MEMORY", Word(4) << 30);
  Word seed = setting("SIMULATED_GPU_SEED", Word(1));
};

} // namespace hpcweave::simulator
