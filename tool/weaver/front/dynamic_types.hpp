/// Finds the classes whose objects must make themselves known at run time, because `that` or
/// `target` asks about them in a base that has no virtual functions.
///
/// The answer for a class depends on its definition alone, so it is the same in every unit.
#pragma once

#include "weaver/front/entities.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

class DynamicTypes {
public:
  DynamicTypes(const Source& source, const Program& program, Entities& entities)
      : source_(source), program_(program), entities_(entities) {}

  using Filter = llvm::function_ref<bool(const clang::CXXRecordDecl&)>;

  /// Notes a `that` or `target` of `pointcut`, which asks `question` and accepts what `is_wanted`.
  void add(const Pointcut& pointcut, Pointcut::Kind kind, const std::string& question,
           Filter is_wanted);

  /// C++ that tests the object at `pointer`. Empty if one of this type can never pass.
  std::optional<std::string> test(const std::string& question, const clang::CXXRecordDecl& type,
                                  const std::string& pointer) const;

  /// Empty if woven code has no use for <hpcweave/weaving/heirs.hpp>.
  std::optional<std::vector<Heir>> heirs() const;

private:
  bool needs_heirs_listed(const clang::CXXRecordDecl& base) const;
  bool may_apply(const Pointcut& pointcut, Pointcut::Kind kind, const clang::CXXMethodDecl& method);

  const Source& source_;
  const Program& program_;
  Entities& entities_;
  std::map<TokenIndex, Heir> heirs_;
  /// For each question, the bases that are listed.
  std::map<std::string, std::set<const clang::Decl*>> listed_;
  /// Questions about classes that only other units know.
  std::set<std::string> open_;
};

} // namespace hpcweave::weaver
