#include "weaver/front/objections.hpp"

#include "weaver/front/aspect_code.hpp"
#include "weaver/front/spelling.hpp"

namespace hpcweave::weaver {

using namespace clang;
using Kind = Pointcut::Kind;

void Objections::attempt(Kind kind, SourceLocation location,
                         llvm::function_ref<void(JoinPoint&)> read) {
  JoinPoint point{kind, {}, {}, {}, {}};
  try {
    read(point);
  } catch (const LeftAlone& obstacle) {
    const std::string message = "this " + std::string(name_of(kind)) + " " + obstacle.reason;
    for (const Instance& instance : point.instances)
      for (const Step& step : instance.steps) warn_of_no_advice(step, location, message);
  } catch (const Unweavable& failure) {
    diagnostics_.error(source_.place(location),
                       llvm::Twine("cannot weave this ") + name_of(kind) + ": " + failure.reason);
    for (const Instance& instance : point.instances)
      if (!instance.steps.empty() && instance.steps.front().advice)
        return diagnostics_.note(instance.steps.front().advice->declared->place,
                                 "this advice matches it");
  }
}

bool Objections::is_refused(const JoinPoint& point, SourceLocation location) {
  for (const Instance& instance : point.instances)
    for (const Step& step : instance.steps) {
      if (!step.advice) continue;
      const AdviceDeclaration& advice = *step.advice->declared;
      if (!advice.refusal) continue;
      diagnostics_.error(source_.place(location), *advice.refusal);
      diagnostics_.note(advice.place,
                        "aspect '" + aspects_.names[step.advice->aspect] + "' refuses it here");
      return true;
    }
  return false;
}

void Objections::check_needs(llvm::ArrayRef<Step> steps, const Subject& subject,
                             SourceLocation location) {
  for (const Step& step : steps) {
    if (!step.advice) continue;
    const AdviceDeclaration& advice = *step.advice->declared;
    const std::optional<Lack> lack = find_lack(advice.body, subject);
    if (!lack || !lacking_.insert(&advice).second) continue;
    diagnostics_.error(advice.place, "this advice asks for " + lack->member +
                                         ", which one of its join points lacks; " + lack->way_out);
    diagnostics_.note(source_.place(location), "this one has " + lack->instead);
  }
}

void Objections::report_hidden(const JoinPoint& point, Occurrences occurrences,
                               SourceLocation location) {
  for (const auto& [occurrence, instance] : llvm::zip(occurrences, point.instances))
    for (const Step& step : instance.steps) {
      const std::string reason = "the compiler writes this " + std::string(name_of(point.kind)) +
                                 " of '" + signature_of(*occurrence->function) + "' itself";
      if (entities_.spells_out(pointcut_of(step), *occurrence->function)) throw Unweavable{reason};
      if (warned_of_hidden_.insert(&pointcut_of(step)).second)
        warn_of_no_advice(step, location, reason);
    }
}

const Pointcut& Objections::pointcut_of(const Step& step) const {
  return step.advice ? step.advice->pointcut : aspects_.flows.at(step.flow);
}

void Objections::warn_of_no_advice(const Step& step, SourceLocation location,
                                   const std::string& reason) {
  if (!warned_.emplace(&pointcut_of(step), reason).second) return;
  diagnostics_.warning(source_.place(location),
                       reason + ", so advice does not run here or at others of its kind");
  diagnostics_.note(pointcut_of(step).place, "this pointcut matches it");
}

} // namespace hpcweave::weaver
