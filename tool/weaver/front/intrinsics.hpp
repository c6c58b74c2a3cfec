/// Follows the macros of Clang's headers of intrinsics, such as `_mm_shuffle_ps`. Another compiler
/// has its own, so these must be written as they were called, even where they hold a join point. So
/// must the stand-ins that a program defines for the weaver's parser alone.
#pragma once

#include "weaver/plan/unit.hpp"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

namespace clang {
class MacroArgs;
class MacroInfo;
class Preprocessor;
class SourceManager;
class Token;
} // namespace clang

namespace hpcweave::weaver {

/// Whether the text at `location` is in one of those headers.
bool is_intrinsic(const clang::SourceManager& sources, clang::SourceLocation location);

/// Whether it is in the definition of one of the `stand_ins`.
bool is_stand_in(const clang::SourceManager& sources, llvm::ArrayRef<clang::SourceRange> stand_ins,
                 clang::SourceLocation location);

class IntrinsicRecorder {
public:
  IntrinsicRecorder(const clang::Preprocessor& preprocessor,
                    const std::vector<clang::SourceRange>& stand_ins, Unit& unit)
      : preprocessor_(preprocessor), stand_ins_(stand_ins), unit_(unit) {}

  void add_invocation(const clang::Token& name, const clang::MacroInfo& macro,
                      const clang::MacroArgs* arguments);
  /// For the token that was last added to the unit.
  void add_token(clang::SourceLocation location);

private:
  struct Invocation {
    const clang::MacroInfo* macro;
    Intrinsic blank;
    /// Its latest expansion in the unit, of which a macro around it may make several.
    std::optional<size_t> latest = {};
    /// The use of a parameter that the token before came from.
    clang::SourceLocation parameter = {};
  };

  void extend(Invocation& invocation, clang::SourceLocation parameter);

  const clang::Preprocessor& preprocessor_;
  const std::vector<clang::SourceRange>& stand_ins_;
  Unit& unit_;
  llvm::DenseMap<clang::SourceLocation, Invocation> invocations_;
};

} // namespace hpcweave::weaver
