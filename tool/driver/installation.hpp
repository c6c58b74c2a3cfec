/// The tree that this program lies in (bin, include, lib and share), and the aspects it can find.
/// A build tree and an installed one look alike, and either can be moved.
#pragma once

#include "words.hpp"

#include <map>

namespace hpcweave::driver {

/// What a program needs from the real compiler.
struct BuildFlags {
  Words cxxflags;
  Words libs;
};

/// Where `<hpcweave/...>` is found.
std::string include_folder();

/// Where the aspects that come with hpcweave are.
std::string aspect_folder();

/// The flags of the runtime and the DSLs, with those that `aspect_files` declare.
BuildFlags build_flags(const Words& aspect_files);

/// What `compiler` needs besides, to vectorise all kernels, and their calls of the maths library.
/// Only the Clang that hpcweave was built on can load the plug-in for that.
Words vectoriser_flags(const Words& compiler, const Words& arguments);

/// Makes a compiler link through `hpcweave`, which runs the link-time check and then the linker.
std::string checked_link_flag();

/// The first there is of: `chosen`, $HPCWEAVE_CXX, the compiler that an aspect declares, and that
/// which built the libraries. Throws if an aspect needs another.
Words choose_compiler(Words chosen, const Words& aspect_files);

/// The file of each aspect that can be asked for by name. `folders` are searched first, then
/// $HPCWEAVE_ASPECT_PATH, then the built-in aspects.
std::map<std::string, std::string> named_aspects(const Words& folders);

/// The files for comma-separated lists of names and paths, in order and each once.
Words find_aspects(const Words& lists, const Words& folders);

} // namespace hpcweave::driver
