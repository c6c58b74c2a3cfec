/// Reads off the AST what a pointcut can ask about each kind of join point.
#pragma once

#include "weaver/front/matching.hpp"

namespace hpcweave::weaver {

/// Whether it is a `get`, `set` or `ref`.
bool is_access(const Occurrence& occurrence);

Subject subject_of(const Occurrence& occurrence);

/// Whether the compiler defines this member, in the class.
bool is_implicit(const clang::CXXRecordDecl& record, ImplicitMemberSyntax::Role role);

/// The construction or destruction by such a member.
Subject subject_of(const clang::CXXRecordDecl& record, ImplicitMemberSyntax::Role role);

std::string implicit_signature(const clang::CXXRecordDecl& record, ImplicitMemberSyntax::Role role);

} // namespace hpcweave::weaver
