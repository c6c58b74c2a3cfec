// A macro that holds a join point is expanded by the weaver, and elsewhere by the compiler.
#include <cfloat>
#include <chosen.h>
#include <cstdio>
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#include <cstddef>
#if __has_builtin(__builtin_assume)
#define BUILTIN 1
#else
#define BUILTIN 2
#endif
#if __has_cpp_attribute(gnu::noipa) && !__has_feature(cxx_rtti)
#define ATTRIBUTE 1
#else
#define ATTRIBUTE 2
#endif
double same(double value) { return value; }
#define SAME(value) same(value)
int main() {
  std::printf("%d", SAME(LIBRARY_CHOICE) == LIBRARY_CHOICE);
  std::printf("%d", SAME(BUILTIN) == BUILTIN);
  std::printf("%d", SAME(ATTRIBUTE) == ATTRIBUTE);
  std::printf("%d", SAME(__GNUC__) == __GNUC__);
  std::printf("%d", SAME(__cpp_constexpr) == __cpp_constexpr);
  std::printf("%d\n", SAME(DBL_MAX) == DBL_MAX);
}
