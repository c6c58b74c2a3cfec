/// Follows the preprocessor, to learn the Unit and to put translated aspect files before the
/// parser.
#pragma once

#include "weaver/language/aspect_file.hpp"
#include "weaver/plan/unit.hpp"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/StringSaver.h>

#include <map>

namespace clang {
class Preprocessor;
} // namespace clang

namespace hpcweave::weaver {

/// Text that is parsed in place of a file's own, by the file's path.
using Overrides = std::map<std::string, std::string>;

/// It is complete, and valid, between the end of the parse and the end of the SourceManager.
struct Recording {
  Unit unit;
  /// Without those that the preprocessor skipped.
  Declarations declarations;
  std::vector<std::string> files_read;

  llvm::DenseMap<clang::SourceLocation, TokenIndex> token_at;
  llvm::DenseSet<clang::FileID> aspect_files;
  /// The `for` of each loop under an `omp simd` that the AST lacks, and how many loops that covers.
  llvm::DenseMap<clang::SourceLocation, unsigned> simd_loops;
  /// The macros that are defined under a test of `__HPCWEAVE__`, and so may be others to the
  /// compiler.
  std::vector<clang::SourceRange> stand_ins;
  llvm::BumpPtrAllocator spellings;
};

/// Files whose names end in ".ah" are aspect files too.
void record(clang::Preprocessor& preprocessor, llvm::ArrayRef<std::string> aspect_files,
            Recording& recording, Diagnostics& diagnostics);

} // namespace hpcweave::weaver
