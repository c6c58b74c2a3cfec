/// Follows the `tjp` of advice into the function templates that it is handed to.
#pragma once

#include "weaver/front/clang.hpp"

namespace hpcweave::weaver {

/// Whether it is certain that nothing but the advice's own text can proceed.
bool proceeds_only_itself(const clang::FunctionDecl& advice);

} // namespace hpcweave::weaver
