/// Tells the instantiations of a template apart, where advice applies to only some of them.
///
/// The types that matter are often declared after the template, or are local, so woven code cannot
/// name them. Instead the weaver and `describe` each write a type out in the same notation, and
/// `which` looks the text up in the weaver's table. `detail` is how much of a class is written:
/// 0 its name, 1 also its template arguments, 2 also the name of its scope. See also `with_labels`
/// and `with_marks`.
#pragma once

#include <hpcweave/weaving/traits.hpp>

#include <cstddef>
#include <utility>

namespace hpcweave::weaving {

/// Stands for a non-type template argument.
template <auto value> struct Value {};

struct Case {
  /// Null in a last case, which is for any other instantiation.
  const char* description;
  int variant;
};

/// The FNV-1a hash of the text that has been written to it.
struct Description {
  unsigned long long hash = 0xcbf29ce484222325;

  constexpr void write(char c) { hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3; }
  constexpr void write(const char* text) {
    while (*text) write(*text++);
  }
  constexpr void write_number(unsigned long long number) {
    if (number >= 10) write_number(number / 10);
    write(static_cast<char>('0' + number % 10));
  }

  /// Writes the last `count` names of the qualified name that ends at `end`, innermost first.
  constexpr void write_names(const char* end, int count) {
    if (end[-1] == '>') {
      int depth = 0;
      do {
        --end;
        depth += (*end == '>') - (*end == '<');
      } while (depth > 0);
    }
    const char* begin = end;
    while (is_in_name(begin[-1])) --begin;
    for (const char* c = begin; c != end; ++c) write(*c);
    if (count > 1 && begin[-1] == ':' && begin[-3] != ')' && begin[-3] != '}') {
      write(" in ");
      write_names(begin - 2, count - 1);
    }
  }

  static constexpr bool is_in_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           (c & 0x80);
  }
};

/// A detail for types whose names are alike. It is 2, but a class is written by the label that the
/// weaver has put into it, a lambda by its signature, and an address by the name of what it is of.
inline constexpr int with_labels = 3;
template <class Class, unsigned long long number> struct Label {};
template <class T, unsigned long long number>
constexpr unsigned long long number_of(Label<T, number>*) {
  return number;
}
template <class T, class = void> constexpr unsigned long long label_of = 0;
template <class T>
constexpr unsigned long long
    label_of<T, std::void_t<decltype(number_of<T>(std::declval<typename T::weave_label*>()))>> =
        number_of<T>(static_cast<typename T::weave_label*>(nullptr));

/// A detail for run time: like 1, but a class that digest.hpp has marked is written by its mark,
/// and a function's type in full.
inline constexpr int with_marks = 4;
template <class T> inline void (*mark_of)(Description& out) = nullptr;

/// The end of T's name, in a text that ends "T = name]".
template <class T> constexpr const char* end_of_name() {
  const char* end = __PRETTY_FUNCTION__;
  while (end[1]) ++end;
  return end;
}

/// Likewise, without the parenthesis that g++ may put around an address.
template <auto value> constexpr const char* end_of_value() {
  const char* end = __PRETTY_FUNCTION__;
  while (end[1]) ++end;
  return end - (end[-1] == ')');
}

template <class... Types> struct TypeList {};
template <class T> struct ArgumentsOf : Identity<TypeList<>> {};
template <template <class...> class C, class... Types>
struct ArgumentsOf<C<Types...>> : Identity<TypeList<Types...>> {};
template <template <auto, auto...> class C, auto first, auto... rest>
struct ArgumentsOf<C<first, rest...>> : Identity<TypeList<Value<first>, Value<rest>...>> {};
template <template <class, auto, auto...> class C, class T, auto first, auto... rest>
struct ArgumentsOf<C<T, first, rest...>> : Identity<TypeList<T, Value<first>, Value<rest>...>> {};
template <template <auto, class, class...> class C, auto first, class T, class... Rest>
struct ArgumentsOf<C<first, T, Rest...>> : Identity<TypeList<Value<first>, T, Rest...>> {};

template <class T> struct SignatureOf : Identity<TypeList<>> {};
template <class R, class... Types, bool is_noexcept>
struct SignatureOf<R(Types...) noexcept(is_noexcept)> : Identity<TypeList<R, Types...>> {};

template <class Member> struct SignatureOfMember : Identity<TypeList<>> {};
template <class C, class F> struct SignatureOfMember<F C::*> : SignatureOf<F> {};
template <class C, class R, class... Types, bool is_noexcept>
struct SignatureOfMember<R (C::*)(Types...) const noexcept(is_noexcept)>
    : Identity<TypeList<R, Types...>> {};
template <class T, class = void> struct SignatureOfCall : Identity<void> {};
template <class T>
struct SignatureOfCall<T, std::void_t<decltype(&T::operator())>>
    : SignatureOfMember<decltype(&T::operator())> {};

template <class T> constexpr bool is_unnamed() {
  Description name;
  name.write_names(weaving::end_of_name<T>(), 1);
  return name.hash == Description().hash;
}

template <class T> constexpr const char* builtin_name = "?";
#define HPCWEAVE_BUILTIN(T) template <> inline constexpr const char* builtin_name<T> = #T
HPCWEAVE_BUILTIN(void);
HPCWEAVE_BUILTIN(bool);
HPCWEAVE_BUILTIN(char);
HPCWEAVE_BUILTIN(signed char);
HPCWEAVE_BUILTIN(unsigned char);
HPCWEAVE_BUILTIN(wchar_t);
HPCWEAVE_BUILTIN(char16_t);
HPCWEAVE_BUILTIN(char32_t);
HPCWEAVE_BUILTIN(short);
HPCWEAVE_BUILTIN(unsigned short);
HPCWEAVE_BUILTIN(int);
HPCWEAVE_BUILTIN(unsigned int);
HPCWEAVE_BUILTIN(long);
HPCWEAVE_BUILTIN(unsigned long);
HPCWEAVE_BUILTIN(long long);
HPCWEAVE_BUILTIN(unsigned long long);
HPCWEAVE_BUILTIN(float);
HPCWEAVE_BUILTIN(double);
HPCWEAVE_BUILTIN(long double);
HPCWEAVE_BUILTIN(std::nullptr_t);
#ifdef __SIZEOF_INT128__
HPCWEAVE_BUILTIN(__int128);
HPCWEAVE_BUILTIN(unsigned __int128);
#endif
#undef HPCWEAVE_BUILTIN

template <int detail, class T> constexpr void describe(Description& out, TypeList<T>);

template <int detail, auto value>
constexpr void describe(Description& out, TypeList<Value<value>>) {
  if constexpr (std::is_integral_v<decltype(value)> || std::is_enum_v<decltype(value)>) {
    out.write_number(static_cast<unsigned long long>(value));
  } else if constexpr (detail == with_labels && (std::is_pointer_v<decltype(value)> ||
                                                 std::is_member_pointer_v<decltype(value)>)) {
    if constexpr (std::is_same_v<Value<value>, Value<decltype(value){}>>)
      out.write('?');
    else
      out.write_names(weaving::end_of_value<value>(), 1);
  } else {
    out.write('?');
  }
}

template <int detail, class... Types>
constexpr void describe_all([[maybe_unused]] Description& out, TypeList<Types...>) {
  ((weaving::describe<detail>(out, TypeList<Types>{}), out.write(';')), ...);
}

/// False if it has none. An instance of a template is not looked into, which would instantiate it.
template <class T> constexpr bool write_label(Description& out) {
  if constexpr (weaving::is_unnamed<T>()) {
    if constexpr (!std::is_void_v<typename SignatureOfCall<T>::type>) {
      out.write('(');
      weaving::describe_all<with_labels>(out, typename SignatureOfCall<T>::type{});
      out.write(')');
      return true;
    }
  } else if constexpr (weaving::end_of_name<T>()[-1] != '>') {
    if constexpr (label_of<T> != 0) {
      out.write('#');
      out.write_number(label_of<T>);
      return true;
    }
  }
  return false;
}

template <int detail, class T> constexpr void describe(Description& out, TypeList<T>) {
  if constexpr (std::is_reference_v<T>) {
    weaving::describe<detail>(out, TypeList<std::remove_reference_t<T>>{});
    out.write(std::is_lvalue_reference_v<T> ? "&" : "&&");
  } else if constexpr (std::is_array_v<T>) {
    weaving::describe<detail>(out, TypeList<std::remove_extent_t<T>>{});
    out.write('[');
    out.write_number(std::extent_v<T>);
    out.write(']');
  } else if constexpr (std::is_const_v<T> || std::is_volatile_v<T>) {
    weaving::describe<detail>(out, TypeList<std::remove_cv_t<T>>{});
    if (std::is_const_v<T>) out.write(" const");
  } else if constexpr (std::is_pointer_v<T>) {
    weaving::describe<detail>(out, TypeList<std::remove_pointer_t<T>>{});
    out.write('*');
  } else if constexpr (std::is_class_v<T> || std::is_union_v<T> || std::is_enum_v<T>) {
    if constexpr (detail == with_marks)
      if (mark_of<T>) return mark_of<T>(out);
    if constexpr (detail == with_labels)
      if (weaving::write_label<T>(out)) return;
    out.write_names(weaving::end_of_name<T>(), detail == 2 || detail == with_labels ? 2 : 1);
    if constexpr (detail > 0) {
      out.write('<');
      weaving::describe_all<detail>(out, typename ArgumentsOf<T>::type{});
      out.write('>');
    }
  } else if constexpr (detail == with_marks && std::is_function_v<T>) {
    out.write('(');
    weaving::describe_all<detail>(out, typename SignatureOf<T>::type{});
    out.write(')');
  } else {
    out.write(builtin_name<T>);
  }
}

/// Not constexpr, so that reaching it stops the compilation under its name.
inline void the_weaver_did_not_see_this_instantiation() {}

template <int detail, class... Types, std::size_t count>
constexpr int which(const Case (&cases)[count]) {
  Description actual;
  weaving::describe_all<detail>(actual, TypeList<Types...>{});
  for (const Case& known : cases) {
    if (!known.description) return known.variant;
    Description expected;
    expected.write(known.description);
    if (expected.hash == actual.hash) return known.variant;
  }
  the_weaver_did_not_see_this_instantiation();
  return 0;
}

} // namespace hpcweave::weaving
