/// Finds the advice that applies to a join point, in the order in which it nests.
#pragma once

#include "weaver/front/dynamic_types.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

/// What a pointcut can ask about a join point. A type is null where there is no such thing.
struct Subject {
  Pointcut::Kind kind;
  /// The function that is called or executed, the variable, or the class that is constructed or
  /// destroyed.
  const clang::NamedDecl* entity = nullptr;
  const clang::Stmt* statement = nullptr;
  const clang::Decl* owner = nullptr;
  clang::QualType that = {};
  clang::QualType target = {};
  clang::QualType result = {};
  std::vector<clang::QualType> arguments = {};
  /// The same piece of text in every instantiation.
  llvm::ArrayRef<const Occurrence*> occurrences = {};
};

class Matcher {
public:
  Matcher(const Source& source, const Program& program, Entities& entities, const Aspects& aspects,
          Diagnostics& diagnostics);

  /// Outermost first. Throws Unweavable.
  std::vector<Step> steps_at(const Subject& subject);

  /// As JoinPoints has them.
  std::map<std::string, std::vector<std::string>> type_tests;
  DynamicTypes dynamic_types;

private:
  /// C++ that may use `tjp`: what is left to test at run time, and each bound variable's value.
  struct Match {
    std::string condition;
    std::map<std::string, std::string> values = {};
  };
  using Outcome = std::optional<Match>;

  Outcome select(const Pointcut& pointcut, const Subject& subject);
  Outcome match(const Pointcut& pointcut, const Subject& subject);
  Outcome match_all(const Pointcut& pointcut, const Subject& subject);
  Outcome match_any(const Pointcut& pointcut, const Subject& subject);
  Outcome match_arguments(llvm::ArrayRef<Pointcut> wanted, const Subject& subject);
  Outcome match_value(const Pointcut& wanted, clang::QualType type, const std::string& value);
  Outcome match_object(const Pointcut& wanted, clang::QualType type, const std::string& pointer);
  Outcome bind_object(const std::string& variable, clang::QualType type,
                      const std::string& pointer);
  void note_questions_of_type(const Pointcut& whole, const Pointcut& part);
  clang::QualType class_of_variable(const std::string& name) const;
  bool is_within(const Pointcut& names, const clang::Decl& owner);
  clang::QualType type_of_variable(const std::string& name) const;
  void nest(std::vector<Step>& steps, const Subject& subject);

  const Source& source_;
  const Program& program_;
  Entities& entities_;
  const Aspects& aspects_;
  Diagnostics& diagnostics_;
  /// The advice whose pointcut is being matched.
  const AdviceDeclaration* advice_ = nullptr;
  /// For the operand of each `that` or `target`, the polymorphic classes that it names.
  std::map<const Pointcut*, std::vector<const clang::CXXRecordDecl*>> named_classes_;
};

} // namespace hpcweave::weaver
