#include "weaver/front/matching.hpp"

#include "safety/self_containment.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/plan/order.hpp"
#include "weaver/text.hpp"

#include <clang/AST/ASTTypeTraits.h>

namespace hpcweave::weaver {

using namespace clang;
using Kind = Pointcut::Kind;
using Reach = Entities::Reach;

namespace {

/// Woven code cannot tell one lambda's type from another's, so all instantiations get one answer.
bool is_self_contained(const Subject& subject, safety::Captures captures) {
  return subject.kind == Kind::call &&
         llvm::all_of(subject.occurrences, [&](const Occurrence* call) {
           return !call->function || llvm::all_of(call->function->parameters(), [&](auto* it) {
             return !safety::why_not_self_contained(it->getType(), captures);
           });
         });
}

bool is_or_derives_from(QualType type, QualType base) {
  if (type->getCanonicalTypeUnqualified() == base->getCanonicalTypeUnqualified()) return true;
  const CXXRecordDecl *heir = type->getAsCXXRecordDecl(), *parent = base->getAsCXXRecordDecl();
  return heir && parent && heir->hasDefinition() && heir->isDerivedFrom(parent);
}

/// Whether an object of type `actual` can stand for a parameter of type `wanted` as it is.
bool binds(QualType wanted, QualType actual) {
  const QualType value = wanted.getNonReferenceType();
  const bool can_write = wanted->isReferenceType() && !value.isConstQualified();
  if (can_write && actual.isConstQualified()) return false;
  if (can_write || !value->isPointerType() || !actual->isPointerType())
    return is_or_derives_from(actual, value);
  const QualType to = value->getPointeeType(), from = actual->getPointeeType();
  return (to.isConstQualified() || !from.isConstQualified()) &&
         (is_or_derives_from(from, to) || (to->isVoidType() && !from->isFunctionType()));
}

bool may_have_heirs(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && record->isPolymorphic() &&
         !record->isEffectivelyFinal();
}

std::string spell_class(const ASTContext& ast, QualType type) {
  if (const auto text = spell(ast, type.getUnqualifiedType())) return *text;
  throw Unweavable{"it needs a run-time test for '" + type.getAsString() +
                   "', which is local or private"};
}

} // namespace

Matcher::Matcher(const Source& source, const Program& program, Entities& entities,
                 const Aspects& aspects, Diagnostics& diagnostics)
    : dynamic_types(source, program, entities), source_(source), program_(program),
      entities_(entities), aspects_(aspects), diagnostics_(diagnostics) {
  for (const Advice& advice : aspects.advice) {
    advice_ = advice.declared;
    note_questions_of_type(advice.pointcut, advice.pointcut);
  }
}

void Matcher::note_questions_of_type(const Pointcut& whole, const Pointcut& part) {
  if (part.kind != Kind::that && part.kind != Kind::target) {
    for (const Pointcut& operand : part.operands)
      note_questions_of_type(part.kind == Kind::cflow ? operand : whole, operand);
    return;
  }
  const Pointcut& wanted = part.operands.front();
  if (wanted.kind == Kind::variable) {
    const QualType type = class_of_variable(wanted.text);
    if (const CXXRecordDecl* bound = type->getAsCXXRecordDecl(); bound && bound->hasDefinition())
      dynamic_types.add(whole, part.kind, name_of_class(*bound), [&](const CXXRecordDecl& record) {
        return declaresSameEntity(&record, bound);
      });
  } else if (!wanted.mentions(Kind::negation)) {
    dynamic_types.add(whole, part.kind, wanted.spelling(), [&](const CXXRecordDecl& record) {
      return entities_.names(wanted, type_of(record));
    });
  }
}

std::vector<Step> Matcher::steps_at(const Subject& subject) {
  std::vector<Step> steps;
  for (const Advice& advice : aspects_.advice) {
    advice_ = advice.declared;
    Outcome found = select(advice.pointcut, subject);
    if (!found) continue;
    Step& step = steps.emplace_back(Step{&advice, "", found->condition, {}});
    for (const std::string& name : advice_->parameters) step.values.push_back(found->values[name]);
  }
  if (steps.size() > 1) nest(steps, subject);
  // A flow starts inside the advice, so that `x && !cflow(x)` selects the outermost x.
  for (const auto& [spelling, operand] : aspects_.flows)
    if (const Outcome found = select(operand, subject))
      steps.push_back({nullptr, spelling, found->condition, {}});
  return steps;
}

void Matcher::nest(std::vector<Step>& steps, const Subject& subject) {
  std::vector<const Order*> orders;
  for (const Order& order : aspects_.orders)
    if (match(order.pointcut, subject)) orders.push_back(&order);
  if (orders.empty()) return;
  const auto nesting = nest_aspects(aspects_.names.size(), orders);
  if (!nesting) {
    diagnostics_.error(orders.back()->place, "the orders of aspects contradict each other");
    for (const Order* other : llvm::drop_end(orders))
      diagnostics_.note(other->place, "this order applies to the same join point");
    return;
  }
  llvm::stable_sort(steps, [&](const Step& a, const Step& b) {
    return llvm::find(*nesting, a.advice->aspect) < llvm::find(*nesting, b.advice->aspect);
  });
}

/// Loops, data and calls of constructors are join points only for a pointcut that asks for them.
Matcher::Outcome Matcher::select(const Pointcut& pointcut, const Subject& subject) {
  if (subject.kind == Kind::loop && !pointcut.mentions(Kind::loop) &&
      !pointcut.mentions(Kind::matcher))
    return std::nullopt;
  if (is_about_data(subject.kind) && !pointcut.mentions(subject.kind)) return std::nullopt;
  if (subject.kind == Kind::call && isa<CXXConstructorDecl>(subject.entity) &&
      !entities_.spells_out(pointcut, *subject.entity))
    return std::nullopt;
  return match(pointcut, subject);
}

Matcher::Outcome Matcher::match(const Pointcut& pointcut, const Subject& subject) {
  const auto only_if = [](bool holds) { return holds ? Outcome(Match{}) : std::nullopt; };
  switch (pointcut.kind) {
  case Kind::all_of: return match_all(pointcut, subject);
  case Kind::any_of: return match_any(pointcut, subject);
  case Kind::args: return match_arguments(pointcut.operands, subject);
  case Kind::everywhere: return Match{};
  case Kind::self_contained: return only_if(is_self_contained(subject, safety::Captures::values));
  case Kind::detachable: return only_if(is_self_contained(subject, safety::Captures::references));
  case Kind::matcher:
    return only_if(entities_.matchers.matches(
        pointcut, subject.statement ? DynTypedNode::create(*subject.statement)
                                    : DynTypedNode::create(*subject.owner)));
  default: break;
  }

  const Pointcut& operand = pointcut.operands.front();
  switch (pointcut.kind) {
  case Kind::negation: {
    const Outcome inner = match(operand, subject);
    if (!inner || inner->condition.empty()) return only_if(!inner);
    return Match{"!(" + inner->condition + ")"};
  }
  case Kind::within: return only_if(is_within(operand, *subject.owner));
  case Kind::cflow: return Match{"Flow<" + flow_tag(operand.spelling()) + ">::inside"};
  case Kind::that: return match_object(operand, subject.that, "tjp->that()");
  case Kind::target: return match_object(operand, subject.target, "tjp->target()");
  case Kind::result:
    if (subject.result.isNull()) return std::nullopt;
    return match_value(operand, subject.result,
                       subject.result->isReferenceType() ? "**tjp->result()" : "*tjp->result()");
  default:
    return only_if(pointcut.kind == subject.kind && subject.entity &&
                   entities_.names(operand, *subject.entity, Reach::classes_and_namespaces));
  }
}

Matcher::Outcome Matcher::match_all(const Pointcut& pointcut, const Subject& subject) {
  Match all;
  for (const Pointcut& operand : pointcut.operands) {
    Outcome one = match(operand, subject);
    if (!one) return std::nullopt;
    if (!all.condition.empty() && !one->condition.empty()) all.condition += " && ";
    all.condition += one->condition;
    all.values.merge(one->values);
  }
  return all;
}

Matcher::Outcome Matcher::match_any(const Pointcut& pointcut, const Subject& subject) {
  Outcome any;
  for (const Pointcut& operand : pointcut.operands) {
    Outcome one = match(operand, subject);
    if (one && any) {
      for (auto& [name, value] : one->values)
        if (value != any->values[name])
          value = "(" + any->condition + " ? " + any->values[name] + " : " + value + ")";
      if (!one->condition.empty())
        one->condition = "((" + any->condition + ") || (" + one->condition + "))";
    }
    if (one) any = std::move(one);
    if (any && any->condition.empty()) break;
  }
  return any;
}

Matcher::Outcome Matcher::match_arguments(llvm::ArrayRef<Pointcut> wanted, const Subject& subject) {
  const bool is_open = !wanted.empty() && wanted.back().kind == Kind::more_arguments;
  wanted = wanted.drop_back(is_open);
  if (is_open ? wanted.size() > subject.arguments.size()
              : wanted.size() != subject.arguments.size())
    return std::nullopt;
  Match all;
  for (size_t index = 0; index < wanted.size(); ++index) {
    Outcome one = match_value(wanted[index], subject.arguments[index],
                              "*tjp->template arg<" + std::to_string(index) + ">()");
    if (!one) return std::nullopt;
    all.values.merge(one->values);
  }
  return all;
}

Matcher::Outcome Matcher::match_value(const Pointcut& wanted, QualType type,
                                      const std::string& value) {
  if (wanted.kind != Kind::variable)
    return entities_.names(wanted, type) ? Outcome(Match{}) : std::nullopt;
  const QualType parameter = type_of_variable(wanted.text);
  if (!binds(parameter, type->isReferenceType() ? type.getNonReferenceType()
                                                : type.getCanonicalType().getUnqualifiedType()))
    return std::nullopt;
  return Match{
      "", {{wanted.text, parameter->isRValueReferenceType() ? "std::move(" + value + ")" : value}}};
}

Matcher::Outcome Matcher::match_object(const Pointcut& wanted, QualType type,
                                       const std::string& pointer) {
  if (type.isNull()) return std::nullopt;
  if (wanted.kind == Kind::variable) return bind_object(wanted.text, type, pointer);
  const auto is_wanted = [&](const CXXRecordDecl* record) {
    return entities_.names(wanted, type_of(*record));
  };
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (is_wanted(record) ||
      (!wanted.mentions(Kind::negation) && llvm::any_of(ancestors_of(*record), is_wanted)))
    return Match{};
  if (const auto test = dynamic_types.test(wanted.spelling(), *record, pointer))
    return Match{*test};
  if (!may_have_heirs(type)) return std::nullopt;

  const auto [named, is_new] = named_classes_.try_emplace(&wanted);
  if (is_new)
    for (const CXXRecordDecl* other : program_.classes)
      if (other->isPolymorphic() && is_wanted(other)) named->second.push_back(other);
  std::vector<std::string> heirs;
  for (const CXXRecordDecl* other : named->second)
    if (other->isDerivedFrom(record)) heirs.push_back(spell_class(source_.ast, type_of(*other)));
  const auto elsewhere =
      dynamic_types.test_elsewhere(wanted.spelling(), *record, pointer, !heirs.empty());
  if (heirs.empty()) return elsewhere ? Outcome(Match{*elsewhere}) : std::nullopt;
  const std::string test = name_by_meaning("is_one_of", llvm::join(heirs, ","));
  type_tests[test] = std::move(heirs);
  const std::string here = test + "(" + pointer + ")";
  return Match{elsewhere ? "(" + here + " || " + *elsewhere + ")" : here};
}

Matcher::Outcome Matcher::bind_object(const std::string& variable, QualType type,
                                      const std::string& pointer) {
  const QualType wanted = class_of_variable(variable);
  const bool is_certain = wanted->isVoidType() || is_or_derives_from(type, wanted);
  if (!is_certain && !is_or_derives_from(wanted, type)) return std::nullopt;
  std::optional<std::string> listed;
  if (!is_certain && !may_have_heirs(type)) {
    listed = dynamic_types.test(name_of_class(*wanted->getAsCXXRecordDecl()),
                                *type->getAsCXXRecordDecl(), pointer);
    if (!listed) return std::nullopt;
  }
  const std::string view = (listed ? "view_as_heir<" : "view_as<") +
                           spell_class(source_.ast, wanted) + ">(" + pointer + ")";
  const bool takes_pointer = type_of_variable(variable).getNonReferenceType()->isPointerType();
  return Match{is_certain ? "" : listed.value_or(view),
               {{variable, takes_pointer ? view : "*" + view}}};
}

QualType Matcher::class_of_variable(const std::string& name) const {
  const QualType parameter = type_of_variable(name).getNonReferenceType();
  return parameter->isPointerType() ? parameter->getPointeeType() : parameter;
}

bool Matcher::is_within(const Pointcut& names, const Decl& owner) {
  const auto* entity = dyn_cast<NamedDecl>(&owner);
  if (is_in_lambda_class(owner) && enclosing_entity(owner)) entity = enclosing_entity(owner);
  return entities_.names(names, *entity, Reach::all_that_encloses);
}

QualType Matcher::type_of_variable(const std::string& name) const {
  const FunctionDecl* function =
      look_up(source_.ast, advice_->qualified_name()).front()->getAsFunction();
  return (*llvm::find_if(
              function->parameters(),
              [&](const ParmVarDecl* parameter) { return parameter->getName() == name; }))
      ->getType();
}

} // namespace hpcweave::weaver
