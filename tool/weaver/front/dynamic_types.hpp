/// Finds the classes whose objects must make themselves known at run time, because `that` or
/// `target` asks about them in a base that has no virtual functions. A class that has some makes
/// only itself known, for the units that cannot see it.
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

  /// The same for a polymorphic `type` and the classes of other units. Empty if this unit knows of
  /// classes that pass, and none of them is an heir of `type`.
  std::optional<std::string> test_elsewhere(const std::string& question,
                                            const clang::CXXRecordDecl& type,
                                            const std::string& pointer, bool has_heirs_here) const;

  const std::set<std::string>& announcements() const { return announcements_; }

  /// Empty if woven code has no use for <hpcweave/weaving/heirs.hpp>.
  std::optional<std::vector<Heir>> heirs() const;

private:
  void announce(const std::string& question, const clang::CXXRecordDecl& record, Filter is_wanted);
  bool can_ask_other_units(const clang::CXXRecordDecl& base) const;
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
  std::set<std::string> announced_;
  std::set<std::string> announcements_;
};

} // namespace hpcweave::weaver
