/// Reads an aspect file into its declarations, and translates it into plain C++.
///
/// In the translation an aspect is a struct and advice is a member function. Every line stays
/// where it was, so the preprocessor decides which declarations count, and a compiler's errors
/// point into the aspect file.
#pragma once

#include "weaver/language/advice_body.hpp"
#include "weaver/language/pointcut.hpp"

namespace hpcweave::weaver {

struct Declaration {
  Place place;
  /// The enclosing namespace or aspect, as "a::b".
  std::string scope;
  std::string name;
  /// Of an aspect, or of advice or a slice that holds C++.
  unsigned last_line = 0;

  std::string qualified_name() const { return scope.empty() ? name : scope + "::" + name; }
};

struct AspectDeclaration : Declaration {
  std::vector<std::string> bases;
  std::vector<std::string> attributes;
};

struct PointcutDeclaration : Declaration {
  std::vector<std::string> parameters;
  bool is_virtual = false;
  /// Empty if it is pure.
  std::optional<Pointcut> definition;
};

/// Its `name` is that of its member function.
struct AdviceDeclaration : Declaration {
  Pointcut pointcut;
  Timing timing = Timing::before;
  std::vector<std::string> parameters;
  BodyFacts body;
  bool is_concurrent = false;
  bool maybe_unused = false;
  /// For `error("...")`, which is no function: what the weave stops with where it matches.
  std::optional<std::string> refusal = {};
};

struct OrderDeclaration : Declaration {
  Pointcut pointcut;
  /// Names of aspects, outermost first.
  std::vector<Pointcut> ranks;
};

/// C++ text, cut wherever it names the class that it is added to.
struct SliceText {
  /// The slice's own name or `JoinPoint::That`, or else `JoinPoint::signature()`.
  enum class Gap { name, signature };
  Place place;
  std::vector<std::string> pieces;
  /// One after each piece but the last.
  std::vector<Gap> gaps = {};
};

struct SliceDeclaration : Declaration {
  bool is_struct = false;
  std::string bases;
  SliceText members;
};

/// `slice void Name::f() {...}`: its `name` is the slice's.
struct SliceMemberDeclaration : Declaration {
  SliceText definition;
};

/// `advice "X" : slice ...`: its `name` is the slice's.
struct IntroductionDeclaration : Declaration {
  Pointcut pointcut;
  bool maybe_unused = false;
};

struct Declarations {
  std::vector<AspectDeclaration> aspects;
  std::vector<PointcutDeclaration> pointcuts;
  std::vector<Declaration> attributes;
  std::vector<AdviceDeclaration> advice;
  std::vector<OrderDeclaration> orders;
  std::vector<SliceDeclaration> slices;
  std::vector<SliceMemberDeclaration> slice_members;
  std::vector<IntroductionDeclaration> introductions;

  /// Adds those of `other` whose line `counts`.
  void append(const Declarations& other, llvm::function_ref<bool(unsigned)> counts);
};

struct AspectFile {
  Declarations declarations;
  std::string translation;
};

/// Empty after an error.
std::optional<AspectFile> parse_aspect_file(const std::string& path, const std::string& text,
                                            Diagnostics& diagnostics);

} // namespace hpcweave::weaver
