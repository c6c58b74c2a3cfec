#include "weaver/front/halves.hpp"

#include "weaver/front/aspect_code.hpp"
#include "weaver/front/locals.hpp"
#include "weaver/front/rounds.hpp"

#include <llvm/ADT/Sequence.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

/// Whether it ends in the next statement, and leaves nothing that refers to the advice's frame.
/// Each half binds the advice's parameters anew, so a first half may only read those it has copied.
bool can_be_in_first_half(const Stmt* statement, const FunctionDecl& advice, bool has_locals) {
  const auto is_copy = [&](const Stmt* code) {
    const auto* name = dyn_cast<DeclRefExpr>(code);
    return name && !name->getDecl()->getType()->isReferenceType() &&
           llvm::is_contained(advice.parameters().drop_front(), name->getDecl());
  };
  bool can = true;
  int uses = 0, reads = 0;
  for_each_own_statement(statement, [&](const Stmt& part) {
    can &= !isa<ReturnStmt, GotoStmt, LabelStmt>(part) && !(has_locals && isa<LambdaExpr>(part));
    uses += is_copy(&part);
    if (const auto* load = dyn_cast<ImplicitCastExpr>(&part))
      reads +=
          load->getCastKind() == CK_LValueToRValue && is_copy(load->getSubExpr()->IgnoreParens());
  });
  return can && uses == reads;
}

/// Whether the code names a parameter that the advice takes by value. A second half would copy it
/// again, from an argument that may have changed.
bool names_a_copy(const Unit& unit, Span code, const FunctionDecl& advice) {
  return llvm::any_of(advice.parameters().drop_front(), [&](const ParmVarDecl* parameter) {
    return !parameter->getType()->isReferenceType() &&
           llvm::any_of(llvm::seq_inclusive(code.first, code.last),
                        [&](TokenIndex at) { return unit.text(at) == parameter->getName(); });
  });
}

std::optional<Halves> halves_of(const Source& source, const AdviceDeclaration& advice) {
  if (advice.body.proceeds != 1 || advice.body.hands_on || advice.body.has_early_result ||
      advice.body.uses_digest)
    return std::nullopt;
  const FunctionDecl* function = function_of(source.ast, advice);
  const auto* body = function ? dyn_cast_or_null<CompoundStmt>(function->getBody()) : nullptr;
  if (!body) return std::nullopt;
  const auto* middle = llvm::find_if(body->body(), is_proceeding);
  if (middle == body->body_end() || (isa<ReturnStmt>(*middle) && *middle != body->body_back()))
    return std::nullopt;
  for (const ParmVarDecl* parameter : function->parameters())
    if (!parameter->getType()->isReferenceType() && !parameter->getType()->isScalarType())
      return std::nullopt;

  const Span proceed = source.span((*middle)->getSourceRange());
  Halves halves{source.span(body->getSourceRange()), {proceed.first, proceed.last + 1}};
  if (names_a_copy(source.unit, {halves.proceed.last, halves.braces.last}, *function))
    return std::nullopt;
  const llvm::ArrayRef<Stmt*> first_half(body->body_begin(), middle);
  Locals locals(source, *function);
  for (const Stmt* statement : first_half)
    if (const auto* declaration = dyn_cast<DeclStmt>(statement))
      if (!locals.add(*declaration, halves.locals)) return std::nullopt;
  halves.carried = locals.size();
  for (const Stmt* statement : first_half)
    if (!can_be_in_first_half(statement, *function, !halves.locals.empty())) return std::nullopt;
  return halves;
}

} // namespace

const Halver::Forms& Halver::forms_of(const AdviceDeclaration& advice) {
  const auto [entry, is_new] = forms_.try_emplace(&advice);
  Forms& forms = entry->second;
  if (is_new) forms.halves = halves_of(source_, advice);
  if (is_new && !forms.halves) forms.rounds = rounds_of(source_, advice);
  return forms;
}

void Halver::halve(std::vector<Step>& steps, Reach reach) {
  std::vector<Step> halved;
  for (Step step : steps) {
    if (step.advice && step.timing() == Timing::around) {
      const auto& [halves, rounds] = forms_of(*step.advice->declared);
      if (llvm::any_of(step.values, [](llvm::StringRef it) { return it.contains("result()"); }))
        return;
      if (rounds && reach == Reach::all_advice) {
        step.part = Step::Part::rounds;
        step.carried = rounds->carried;
        step.catches = rounds->catches;
        halved.push_back(std::move(step));
        continue;
      }
      if (!halves) return;
      const BodyFacts needs = needs_of(step);
      if (!halves->locals.empty() || (halves->has_second() && !step.condition.empty()))
        step.carried = halves->carried;
      if (reach == Reach::stateless_advice &&
          (step.carried || needs.uses_result || needs.uses_arguments || !step.values.empty()))
        return;
      step.part = Step::Part::first_half;
      if (halves->has_second()) {
        halved.push_back(step);
        step.part = Step::Part::second_half;
      }
    }
    halved.push_back(std::move(step));
  }
  steps = std::move(halved);
}

void Halver::list_used(JoinPoints& found) const {
  std::set<const AdviceDeclaration*> listed;
  for (const JoinPoint& point : found.points)
    for (const Instance& instance : point.instances)
      for (const Step& step : instance.steps) {
        if (step.part == Step::Part::whole || !listed.insert(step.advice->declared).second)
          continue;
        const auto& [halves, rounds] = forms_.at(step.advice->declared);
        if (halves) found.halves.push_back(*halves);
        if (rounds) found.rounds.push_back(*rounds);
      }
}

} // namespace hpcweave::weaver
