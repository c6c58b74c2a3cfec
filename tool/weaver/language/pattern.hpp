/// Match expressions: the quoted patterns of a pointcut, such as "% ...::Grid::at(int, ...) const".
#pragma once

#include "weaver/diagnostics.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace hpcweave::weaver {

struct TypePattern;

/// Parameters or template arguments. An `open` list ends in `...`.
struct ListPattern {
  std::vector<TypePattern> items;
  bool open = false;
};

/// One part of a qualified name.
struct NamePart {
  /// A name in which `%` stands for any text, or "..." for any number of scopes. Operators are
  /// "operator+" and "operator new", and a conversion is "operator" with its type in `converts_to`.
  std::string text;
  std::optional<ListPattern> template_arguments;
  std::shared_ptr<const TypePattern> converts_to;

  bool is_any_scopes() const { return text == "..."; }
};

using NamePattern = std::vector<NamePart>;

struct TypePattern {
  enum class Kind {
    any,
    builtin, ///< `text`, in Clang's spelling.
    value,   ///< A template argument: `text`, in decimal.
    named,   ///< `name`.
    pointer,
    lvalue_reference,
    rvalue_reference,
    array,    ///< Of `text` elements, or "%".
    function, ///< Takes `parameters`.
  };
  Kind kind = Kind::any;
  bool is_const = false;
  bool is_volatile = false;
  std::string text;
  NamePattern name;
  /// The pointee, element or result.
  std::shared_ptr<const TypePattern> inner;
  ListPattern parameters;
};

struct FunctionPattern {
  TypePattern result;
  NamePattern name;
  ListPattern parameters;
  bool is_static = false;
  bool is_virtual = false;
  bool is_const = false;
  bool is_volatile = false;
};

/// Names functions if it has `function`, variables of `type` if it has `variable`, and otherwise
/// types and namespaces.
struct Pattern {
  std::optional<FunctionPattern> function;
  TypePattern type;
  NamePattern variable = {};
  bool is_static_variable = false;
};

/// Throws SyntaxError, at `place`.
Pattern parse_pattern(const std::string& text, const Place& place);

/// Whether `name` fits `glob`, in which `%` stands for any text.
bool fits_glob(llvm::StringRef glob, llvm::StringRef name);

} // namespace hpcweave::weaver
