/// Makes Clang's preprocessor show a program the macros of the compiler that will compile it, so
/// that both take the same branches and expand to the same values.
///
/// The standard library, the C library and Clang's own headers go on seeing Clang's macros: they
/// choose code by them that only the named compiler can parse.
#pragma once

#include "weaver/request.hpp"

namespace clang {
class Preprocessor;
} // namespace clang

namespace hpcweave::weaver {

/// With `in_libraries`, other system headers see the compiler's macros too.
void show_macros_of(const Compiler& compiler, bool in_libraries, clang::Preprocessor& preprocessor);

} // namespace hpcweave::weaver
