/// The files that a link reads.
#pragma once

#include "compiler_arguments.hpp"

#include <llvm/Support/MemoryBuffer.h>

#include <memory>

namespace hpcweave::driver {

/// An object, a shared library, a member of an archive, or a source that is about to be compiled.
struct LinkInput {
  std::string name;
  std::unique_ptr<llvm::MemoryBuffer> contents;
  bool is_in_archive = false;
  bool is_shared_library = false;
  /// It came with the system, the compiler, MPI or hpcweave, and knows nothing of the program.
  bool is_stock = false;
};

/// The linker's command line, as far as it names inputs, for a command line of `compiler`.
Words linker_words(const Words& compiler, const CompilerArguments& arguments);

/// Those that `linker_words` name, and the libraries that those need. What is missing is left for
/// the linker to report.
std::vector<LinkInput> read_link_inputs(const Words& linker_words);

} // namespace hpcweave::driver
