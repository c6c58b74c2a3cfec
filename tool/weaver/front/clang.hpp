/// Clang's AST headers, and what differs between its versions.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/Version.h>

#include <map>
#include <set>
#include <variant>

namespace hpcweave::weaver {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

inline clang::QualType type_of(const clang::TagDecl& tag) {
#if CLANG_VERSION_MAJOR >= 22
  return tag.getASTContext().getCanonicalTagType(&tag);
#else
  return tag.getASTContext().getTagDeclType(&tag).getCanonicalType();
#endif
}

} // namespace hpcweave::weaver
