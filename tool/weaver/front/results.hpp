/// Names a function's result type inside its body. The occurrences are of code in that function.
#pragma once

#include "weaver/front/syntax.hpp"

namespace hpcweave::weaver {

/// Constructors and destructors have none.
bool has_no_result_type(const clang::FunctionDecl& function);

/// As it is written, where that means the same inside, so it may be `auto`. Throws Unweavable.
std::string result_type(const Source& source, Occurrences occurrences);

/// The type that all the instantiations have, if there is one and it has a name.
std::optional<std::string> spell_result(const Source& source, Occurrences occurrences);

} // namespace hpcweave::weaver
