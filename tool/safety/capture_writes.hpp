/// Whether a lambda changes what it has captured, so that copies cannot stand in for that.
#pragma once

#include <clang/AST/Type.h>

namespace hpcweave::safety {

/// The place of a write that may reach what `closure` captures, or a lambda among that.
/// `functions` are all that it runs, and they keep no address in a member or a global.
std::optional<clang::SourceLocation>
find_write_to_capture(const clang::CXXRecordDecl& closure,
                      llvm::ArrayRef<const clang::FunctionDecl*> functions);

} // namespace hpcweave::safety
