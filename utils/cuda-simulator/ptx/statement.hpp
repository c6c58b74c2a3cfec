/// One instruction as it is written. A decoder takes from it the modifiers that it understands,
/// and any that are left over get the module refused.
#pragma once

#include "ptx/lexer.hpp"

#include <initializer_list>
#include <optional>

namespace hpcweave::simulator {

struct Type {
  enum Kind { unsigned_integer, signed_integer, floating, predicate };
  Kind kind;
  unsigned bytes;

  /// From a name such as `s32`. Untyped bits count as unsigned.
  static std::optional<Type> named(std::string_view name);

  template <class T> static constexpr Type of() {
    if (std::is_same_v<T, bool>) return {predicate, 1};
    if (std::is_floating_point_v<T>) return {floating, sizeof(T)};
    return {std::is_signed_v<T> ? signed_integer : unsigned_integer, sizeof(T)};
  }
  bool operator==(const Type&) const = default;
};

struct Operand {
  /// `a`, `!a`, `7`, `[a+7]`, `{a, b}` or `(a, b)`, and `a|b`.
  enum Kind { named, negated, number, address, list, pair };
  Kind kind = number;
  std::string_view name;
  /// The number, or what is added to the name.
  Word value = 0;
  std::vector<Operand> items;
};

class Statement {
public:
  /// Reads the operands that follow `opcode`, and the semicolon.
  Statement(std::string_view opcode, Lexer& lexer);

  /// The opcode without its modifiers.
  std::string_view name() const { return name_; }
  bool is(std::string_view name) const;

  bool take(std::string_view modifier);
  /// The position in `choices` of the modifier that is there, if any is.
  std::optional<unsigned> take_any(std::initializer_list<std::string_view> choices);
  /// Likewise, where one must be.
  unsigned take_one(std::initializer_list<std::string_view> choices);
  /// The first type that has not been taken.
  Type take_type();
  /// Whether a type that has not been taken is `f32` or `f64`.
  bool has_floating_type() const;
  /// Generic, unless the statement names a space.
  Space take_space();

  const std::vector<Operand>& operands() const { return operands_; }
  /// The operands, which must number `count`.
  const std::vector<Operand>& operands(std::size_t count) const;

  void check_all_taken() const;
  [[noreturn]] void unsupported() const;

private:
  std::string_view opcode_, name_;
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> operands_;
};

} // namespace hpcweave::simulator
