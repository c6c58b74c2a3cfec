/// Reads a PTX module: its header, variables and functions.
#pragma once

#include "machine/memory.hpp"

#include <memory>
#include <string_view>

namespace hpcweave::simulator {

/// What a module must not be newer than.
struct Platform {
  /// 12040 is CUDA 12.4.
  int driver_version;
  /// 90 is sm_90.
  int capability;
};

/// Puts the module's variables in `memory`. Throws, with the line, at the first thing that the
/// simulator does not know.
std::unique_ptr<Module> load_module(std::string_view ptx, Platform platform, Memory& memory);

} // namespace hpcweave::simulator
