#include "weaver/front/dynamic_types.hpp"

#include "weaver/front/spelling.hpp"
#include "weaver/text.hpp"

namespace hpcweave::weaver {

using namespace clang;
using Kind = Pointcut::Kind;

namespace {

std::string number_of(const std::string& question) {
  return "0x" + llvm::utohexstr(llvm::xxh3_64bits(question)) + "u";
}

} // namespace

void DynamicTypes::add(const Pointcut& pointcut, Kind kind, const std::string& question,
                       Filter is_wanted) {
  bool is_known = false;
  for (const CXXRecordDecl* record : program_.classes) {
    if (!is_wanted(*record)) continue;
    is_known = true;
    announce(question, *record, is_wanted);
    const auto brace = source_.find_token(record->getBraceRange().getEnd());
    if (!brace || !record->getIdentifier() || record->getTemplateInstantiationPattern()) continue;

    std::vector<const CXXRecordDecl*> bases = ancestors_of(*record);
    std::erase_if(bases, [&](const CXXRecordDecl* base) {
      return !needs_heirs_listed(*base) || is_wanted(*base) ||
             llvm::any_of(ancestors_of(*base), [&](auto* it) { return is_wanted(*it); });
    });
    const auto is_asked_in = [&](const CXXRecordDecl* base) {
      return llvm::any_of(base->decls(), [&](const Decl* member) {
        const auto* method = dyn_cast_or_null<CXXMethodDecl>(member->getAsFunction());
        return method && method->isInstance() && !method->isImplicit() &&
               !isa<CXXConstructorDecl, CXXDestructorDecl>(method) &&
               may_apply(pointcut, kind, *method);
      });
    };
    if (llvm::none_of(bases, is_asked_in)) continue;
    for (const CXXRecordDecl* base : bases) {
      const auto type = spell(source_.ast, type_of(*base), record, record->getEndLoc());
      if (!type) continue;
      listed_[question].insert(base->getCanonicalDecl());
      heirs_.try_emplace(*brace, Heir{*brace, record->getName().str(), {}})
          .first->second.lists.insert("weave_::Heirs<" + number_of(question) + ", " + *type + ">");
    }
  }
  if (!is_known) open_.insert(question);
}

void DynamicTypes::announce(const std::string& question, const CXXRecordDecl& record,
                            Filter is_wanted) {
  const auto heir = spell(source_.ast, type_of(record));
  if (!heir) return;
  for (const CXXRecordDecl* base : ancestors_of(record)) {
    const auto type = spell(source_.ast, type_of(*base));
    if (!type || !can_ask_other_units(*base) || is_wanted(*base)) continue;
    announced_.insert(question);
    announcements_.insert("Kinds<" + number_of(question) + ", " + *type + ">::add<" + *heir +
                          ">();");
  }
}

bool DynamicTypes::can_ask_other_units(const CXXRecordDecl& base) const {
  return source_.ast.getLangOpts().RTTI && base.hasDefinition() && base.isPolymorphic() &&
         source_.has_join_points(base.getLocation());
}

std::optional<std::string> DynamicTypes::test_elsewhere(const std::string& question,
                                                        const CXXRecordDecl& type,
                                                        const std::string& pointer,
                                                        bool has_heirs_here) const {
  if (!(has_heirs_here ? announced_ : open_).contains(question) || !can_ask_other_units(type))
    return std::nullopt;
  return "is_of_kind<" + number_of(question) + ">(" + pointer + ")";
}

std::optional<std::string> DynamicTypes::test(const std::string& question,
                                              const CXXRecordDecl& type,
                                              const std::string& pointer) const {
  const auto bases = listed_.find(question);
  if ((open_.contains(question) && needs_heirs_listed(type)) ||
      (bases != listed_.end() && bases->second.contains(type.getCanonicalDecl())))
    return "is_heir<" + number_of(question) + ">(" + pointer + ")";
  return std::nullopt;
}

std::optional<std::vector<Heir>> DynamicTypes::heirs() const {
  if (heirs_.empty() && open_.empty() && announcements_.empty()) return std::nullopt;
  const auto list = llvm::make_second_range(heirs_);
  return std::vector<Heir>(list.begin(), list.end());
}

bool DynamicTypes::needs_heirs_listed(const CXXRecordDecl& base) const {
  return base.hasDefinition() && !base.isPolymorphic() && !base.isEffectivelyFinal() &&
         !base.isUnion() && source_.has_join_points(base.getLocation());
}

/// Whether the pointcut could ask about the object of `method`.
bool DynamicTypes::may_apply(const Pointcut& pointcut, Kind kind, const CXXMethodDecl& method) {
  const auto may = [&](const Pointcut& operand) { return may_apply(operand, kind, method); };
  const auto names_it = [&] {
    return entities_.names(pointcut.operands.front(), method, Entities::Reach::all_that_encloses);
  };
  switch (pointcut.kind) {
  case Kind::all_of: return llvm::all_of(pointcut.operands, may);
  case Kind::any_of: return llvm::any_of(pointcut.operands, may);
  case Kind::execution: return kind == Kind::that && names_it();
  case Kind::within: return kind == Kind::target || names_it();
  case Kind::call: return kind == Kind::that || names_it();
  case Kind::construction:
  case Kind::destruction: return false;
  default: return true;
  }
}

} // namespace hpcweave::weaver
