/// The aspects of one weave, with inheritance, named pointcuts and slices resolved.
#pragma once

#include "weaver/language/aspect_file.hpp"

#include <map>

namespace hpcweave::weaver {

/// Advice as one concrete aspect has it, be it inherited or its own.
struct Advice {
  const AdviceDeclaration* declared;
  /// An index into Aspects::names.
  size_t aspect;
  Pointcut pointcut;
};

struct Order {
  Place place;
  Pointcut pointcut;
  /// Sets of aspects, outermost first.
  std::vector<std::vector<size_t>> ranks;
};

struct Introduction {
  const IntroductionDeclaration* declared;
  Pointcut pointcut;
  const SliceDeclaration* slice;
  std::vector<const SliceText*> definitions;
};

/// It points into the Declarations that it was made from.
struct Aspects {
  /// Those that have an instance, qualified and outermost first.
  std::vector<std::string> names;
  /// Also those that are abstract, or that another inherits from.
  std::vector<std::string> classes;
  /// By aspect; within one, the outermost first.
  std::vector<Advice> advice;
  std::vector<Order> orders;
  std::vector<Introduction> introductions;
  /// The operands of `cflow`, by their spelling.
  std::map<std::string, Pointcut> flows;
};

/// Aspects that `order` names come first, in that order.
/// `is_abstract_class` knows of pure virtual functions, which only a C++ parser can tell.
Aspects resolve_aspects(const Declarations& declarations, llvm::ArrayRef<std::string> order,
                        llvm::function_ref<bool(const std::string&)> is_abstract_class,
                        Diagnostics& diagnostics);

} // namespace hpcweave::weaver
