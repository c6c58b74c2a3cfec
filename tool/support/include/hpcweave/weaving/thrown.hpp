/// The types that a program throws, so that a process can make an exception that another threw.
///
/// The weaver puts the operand of each `throw` and std::throw_with_nested inside `thrown`, which
/// lists its type before `main` starts. hpcweave's runtime reads the list.
#pragma once

#include <hpcweave/weaving/members.hpp>

#include <cstddef>
#include <exception>
#include <type_traits>
#include <typeinfo>

namespace hpcweave::weaving {

struct ThrownType {
  const std::type_info* type;
  /// A line for each type that one `throw` may have: its mangled name, the file that declares it,
  /// and then a letter, an offset and a size for each of its parts. The letters are those of Part.
  /// The file is followed by `nesting_mark` if std::throw_with_nested does the throwing.
  const char* layouts;
  std::size_t size, alignment;
  const void* (*object_in)(const std::exception_ptr& exception);
  /// Moves an exception out of `parts`, in which only the listed parts have been constructed.
  std::exception_ptr (*make)(void* parts);
  const MemberType* members;
  const ThrownType* next;

  enum Part : char {
    bytes = 'b',
    string = 's',
    vector = 'v',   ///< of elements that are plain bytes
    sequence = '[', ///< a vector of others; the size is an element's, and its parts follow
    end_of_sequence = ']',
    member = 'm', ///< in place of a size it has its index in `members`
    null_pointer = 'p',
    source_location = 'o',
    exception_ptr = 'x',
    string_view = 'w',
    c_string = 'c',
    logic_error = 'l',
    runtime_error = 'r',
  };
  static constexpr char nesting_mark = '+';
};

inline constinit const ThrownType* thrown_types = nullptr;

// NOLINTBEGIN(modernize-avoid-c-arrays): a literal is one.
template <std::size_t Size> struct Literal {
  constexpr Literal(const char (&given)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = given[i];
  }
  constexpr bool contains(char wanted) const {
    std::size_t i = 0;
    while (i < Size && text[i] != wanted) ++i;
    return i < Size;
  }
  char text[Size] = {};
};
// NOLINTEND(modernize-avoid-c-arrays)

#if __cpp_rtti && __cpp_exceptions
template <class Type> const void* object_in(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Type& object) {
    return __builtin_addressof(object);
  }
}

template <class Type, bool Nests> std::exception_ptr make_exception(void* parts) {
  try {
    if constexpr (Nests)
      std::throw_with_nested(static_cast<Type&&>(*static_cast<Type*>(parts)));
    else
      throw static_cast<Type&&>(*static_cast<Type*>(parts));
  } catch (...) {
    return std::current_exception();
  }
}

template <class Type, Literal Layouts, class... Members> struct Listed : ThrownType {
  Listed()
      : ThrownType{&typeid(Type),
                   Layouts.text,
                   sizeof(Type),
                   alignof(Type),
                   weaving::object_in<Type>,
                   make_exception<Type, Layouts.contains(nesting_mark)>,
                   member_types<Members...>,
                   thrown_types} {
    thrown_types = this;
  }
};
template <class Type, Literal Layouts, class... Members>
inline const Listed<Type, Layouts, Members...> listed;
#endif

template <Literal Layouts, class... Members, class Value> constexpr Value&& thrown(Value&& value) {
#if __cpp_rtti && __cpp_exceptions
  // The class that std::throw_with_nested derives may tell a constant operand from another.
  using Type = std::conditional_t<Layouts.contains(ThrownType::nesting_mark),
                                  std::remove_reference_t<Value>, std::remove_cvref_t<Value>>;
  if constexpr (std::is_class_v<Type> || std::is_enum_v<Type>)
    static_cast<void>(&listed<Type, Layouts, Members...>);
#endif
  return static_cast<Value&&>(value);
}

} // namespace hpcweave::weaving
