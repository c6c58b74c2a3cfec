/// Lets around advice pause at each `proceed()`, so that a body can stay in its place even though
/// the advice proceeds under a condition, in a loop or inside a `try`.
#pragma once

#include "weaver/front/source.hpp"
#include "weaver/plan/advice_forms.hpp"

namespace hpcweave::weaver {

/// Empty if there is no way back to some `proceed()`, as to one in a lambda or in a handler.
std::optional<Rounds> rounds_of(const Source& source, const AdviceDeclaration& advice);

/// `tjp->proceed();`, with or without `return`.
bool is_proceeding(const clang::Stmt* statement);

} // namespace hpcweave::weaver
