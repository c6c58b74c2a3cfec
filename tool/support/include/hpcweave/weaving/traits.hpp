/// Two traits of C++20, since woven code is also compiled as C++17.
#pragma once

#include <type_traits>

namespace hpcweave::weaving {

template <class T> struct Identity {
  using type = T;
};
template <class T> using Same = typename Identity<T>::type;
template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

} // namespace hpcweave::weaving

#if __cpp_constexpr >= 201907L
#define HPCWEAVE_CONSTEXPR_DESTRUCTOR constexpr
#else
#define HPCWEAVE_CONSTEXPR_DESTRUCTOR
#endif
