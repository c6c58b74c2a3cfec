#include "weaver/front/entities.hpp"

#include "weaver/front/spelling.hpp"

#include <clang/AST/ASTTypeTraits.h>

namespace hpcweave::weaver {

using namespace clang;
using Kind = Pointcut::Kind;

namespace {

/// The bases of a class, or the members of its bases that a member function overrides or hides.
std::vector<const NamedDecl*> inherited_by(const NamedDecl& entity) {
  std::vector<const NamedDecl*> found;
  if (const auto* record = dyn_cast<CXXRecordDecl>(&entity))
    llvm::append_range(found, ancestors_of(*record));
  const auto* method = dyn_cast<CXXMethodDecl>(&entity);
  if (!method) return found;
  for (const CXXRecordDecl* ancestor : ancestors_of(*method->getParent()))
    for (const NamedDecl* member : ancestor->lookup(method->getDeclName()))
      if (const auto* other = dyn_cast<CXXMethodDecl>(member))
        if (other->isConst() == method->isConst() &&
            llvm::equal(other->parameters(), method->parameters(), [](auto* a, auto* b) {
              return a->getASTContext().hasSameUnqualifiedType(a->getType(), b->getType());
            }))
          found.push_back(other);
  return found;
}

/// Evaluates `&&`, `||` and `!`, and leaves the rest to `leaf`.
bool evaluate(const Pointcut& pointcut, llvm::function_ref<bool(const Pointcut&)> leaf) {
  const auto holds = [&](const Pointcut& operand) { return evaluate(operand, leaf); };
  switch (pointcut.kind) {
  case Kind::all_of: return llvm::all_of(pointcut.operands, holds);
  case Kind::any_of: return llvm::any_of(pointcut.operands, holds);
  case Kind::negation: return !holds(pointcut.operands.front());
  default: return leaf(pointcut);
  }
}

} // namespace

std::vector<const CXXRecordDecl*> ancestors_of(const CXXRecordDecl& record) {
  std::vector<const CXXRecordDecl*> found{record.getDefinition()};
  for (size_t next = 0; next < found.size() && found[next]; ++next)
    for (const CXXBaseSpecifier& base : found[next]->bases())
      if (const CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl())
        if (parent->hasDefinition() && !llvm::is_contained(found, parent->getDefinition()))
          found.push_back(parent->getDefinition());
  found.erase(found.begin());
  return found;
}

bool Entities::names(const Pointcut& pointcut, const NamedDecl& entity, Reach reach) {
  return evaluate(pointcut, [&](const Pointcut& leaf) {
    if (is_named(leaf, entity)) return true;
    // A matcher says for itself what it wants of the surroundings.
    if (reach == Reach::itself || (leaf.kind == Kind::matcher && reach != Reach::all_that_encloses))
      return false;
    for (const NamedDecl* outer = enclosing_entity(entity); outer; outer = enclosing_entity(*outer))
      if ((reach == Reach::all_that_encloses || !isa<FunctionDecl>(outer)) &&
          is_named(leaf, *outer))
        return true;
    return false;
  });
}

bool Entities::names(const Pointcut& pointcut, QualType type) {
  return evaluate(pointcut, [&](const Pointcut& leaf) {
    if (leaf.kind == Kind::pattern)
      return !leaf.pattern->function && leaf.pattern->variable.empty() &&
             (names_.fits(leaf.pattern->type, type) ||
              names_.fits(leaf.pattern->type, type.getNonReferenceType()) ||
              names_.fits(leaf.pattern->type,
                          type.getNonReferenceType().getCanonicalType().getUnqualifiedType()));
    if (leaf.kind == Kind::matcher && matchers.matches(leaf, DynTypedNode::create(type)))
      return true;
    const TagDecl* tag = type.getNonReferenceType()->getAsTagDecl();
    return tag && is_named(leaf, *tag);
  });
}

bool Entities::spells_out(const Pointcut& pointcut, const NamedDecl& function) {
  if (pointcut.kind == Kind::pattern) {
    const std::optional<FunctionPattern>& pattern = pointcut.pattern->function;
    return pattern && !llvm::StringRef(pattern->name.back().text).contains('%') &&
           is_named(pointcut, function);
  }
  return pointcut.kind != Kind::negation && pointcut.kind != Kind::within &&
         pointcut.kind != Kind::cflow && llvm::any_of(pointcut.operands, [&](const Pointcut& part) {
           return spells_out(part, function);
         });
}

bool Entities::is_named(const Pointcut& leaf, const NamedDecl& entity) {
  switch (leaf.kind) {
  case Kind::pattern: return names_.fits(*leaf.pattern, entity);
  case Kind::attribute: return has_attribute(entity, leaf.text);
  case Kind::matcher: return matchers.matches(leaf, DynTypedNode::create(entity));
  case Kind::derived: return is_derived(leaf.operands.front(), entity);
  case Kind::base: return is_base(leaf.operands.front(), entity);
  default: return false;
  }
}

bool Entities::is_derived(const Pointcut& from, const NamedDecl& entity) {
  const auto is_origin = [&](const NamedDecl* it) { return names(from, *it, Reach::itself); };
  return is_origin(&entity) || llvm::any_of(inherited_by(entity), is_origin);
}

bool Entities::is_base(const Pointcut& of, const NamedDecl& entity) {
  const auto [entry, is_new] = bases_.try_emplace(&of);
  std::set<const Decl*>& bases = entry->second;
  const auto add_bases = [&](const NamedDecl& heir) {
    if (names(of, heir, Reach::itself))
      for (const NamedDecl* base : inherited_by(heir)) bases.insert(base->getCanonicalDecl());
  };
  if (is_new) {
    for (const CXXRecordDecl* record : program_.classes) {
      add_bases(*record);
      for (const CXXMethodDecl* method : record->methods()) add_bases(*method);
    }
  }
  return bases.contains(entity.getCanonicalDecl());
}

bool Entities::has_attribute(const NamedDecl& entity, const std::string& name) const {
  const auto touches = [&](SourceLocation location, int offset) {
    const std::optional<TokenIndex> token = source_.find_token(location);
    return token && attributes.touches(*token + offset, name);
  };
  const auto is_marked = [&](const Decl* declaration) {
    if (llvm::any_of(declaration->attrs(), [&](const Attr* known) {
          // See <hpcweave/parallel_safe.hpp>, whose marks are spelled "hpcweave.name".
          if (const auto* marks = dyn_cast<SuppressAttr>(known))
            return llvm::any_of(marks->diagnosticIdentifiers(), [&](StringRef mark) {
              return mark.consume_front("hpcweave.") && "hpcweave::" + mark.str() == name;
            });
          return known->getAttrName() &&
                 (known->isGNUAttribute() ? "gnu::" : "") + known->getNormalizedFullName() == name;
        }))
      return true;
    if (isa<VarDecl, FieldDecl>(declaration))
      return touches(cast<DeclaratorDecl>(declaration)->getInnerLocStart(), 0) ||
             touches(declaration->getLocation(), 1);
    if (const auto* function = dyn_cast<FunctionDecl>(declaration))
      return touches(function->getInnerLocStart(), 0) ||
             touches(function->getNameInfo().getEndLoc(), 1);
    return touches(declaration->getLocation(), 0);
  };
  const Decl* written = &entity;
  if (const auto* function = dyn_cast<FunctionDecl>(&entity))
    written = &written_definition(*function);
  else if (const auto* record = dyn_cast<CXXRecordDecl>(&entity))
    if (const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern()) written = pattern;
  return llvm::any_of(written->redecls(), is_marked);
}

} // namespace hpcweave::weaver
