/// Reads off the AST what weaving a join point takes. Each function is given the join point's
/// occurrences, one for each instantiation, since one text must serve them all.
///
/// Each throws Unweavable or LeftAlone.
#pragma once

#include "weaver/front/obstacles.hpp"
#include "weaver/front/walk.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

using Occurrences = llvm::ArrayRef<const Occurrence*>;

/// Empty if the function, or what its advice asks of it, needs the lambda of `body_syntax`.
std::optional<BodySyntax> body_in_place(const Source& source, Occurrences occurrences,
                                        llvm::ArrayRef<Instance> instances);

BodySyntax body_syntax(const Source& source, Occurrences occurrences,
                       llvm::ArrayRef<Instance> instances);

LoopSyntax loop_syntax(const Source& source, Occurrences occurrences);

/// Also fills in how each of the `instances` passes its operands. An occurrence without a statement
/// is an instantiation that does not make this implicit call.
CallSyntax call_syntax(const Source& source, Occurrences occurrences,
                       llvm::MutableArrayRef<Instance> instances);

/// Empty if the call, or what its advice asks of it, needs `call_syntax`.
std::optional<CallInPlace> call_in_place(const Source& source, Occurrences occurrences,
                                         llvm::ArrayRef<Instance> instances);

AccessSyntax access_syntax(const Source& source, Occurrences occurrences);

ImplicitMemberSyntax implicit_member_syntax(const Source& source,
                                            const clang::CXXRecordDecl& record,
                                            ImplicitMemberSyntax::Role role);

bool has_static_local(const clang::FunctionDecl& function);

/// Whether the conversions of an operand start by reading its value.
bool is_loaded(const clang::Expr& operand);

} // namespace hpcweave::weaver
