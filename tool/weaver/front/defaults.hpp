/// Default arguments, which a woven call would otherwise make inside its lambda.
#pragma once

#include "weaver/front/walk.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// C++ for a default argument that is made of plain constants, and so means the same anywhere.
std::optional<std::string> spell_constant(const Source& source, const clang::Expr& argument);

/// The default std::source_location argument of a call or a construction, if it has one.
std::optional<ContextUse> default_location(const Source& source, const clang::Stmt& call);

/// Whether a `result` could point to the temporary of this default argument, or to what that owns.
bool may_refer_to_default(const clang::ASTContext& ast, clang::QualType result,
                          const clang::Expr& argument);

} // namespace hpcweave::weaver
