#include "weaver/plan/join_point.hpp"

#include "weaver/text.hpp"

namespace hpcweave::weaver {

using Kind = Pointcut::Kind;

Timing Step::timing() const {
  if (part == Part::first_half) return Timing::before;
  if (part == Part::second_half) return Timing::after;
  return advice ? advice->declared->timing : Timing::around;
}

bool is_plain(llvm::ArrayRef<Step> steps) {
  return !needs_of(steps).uses_result &&
         llvm::none_of(steps, [](const Step& it) { return it.timing() == Timing::around; });
}

bool is_blind(llvm::ArrayRef<Step> steps) {
  const BodyFacts needs = needs_of(steps);
  return is_plain(steps) && !needs.uses_that && !needs.uses_target && !needs.uses_arguments;
}

bool has_step(llvm::ArrayRef<Instance> instances, Timing timing) {
  return llvm::any_of(instances, [&](const Instance& instance) {
    return llvm::any_of(instance.steps, [&](const Step& it) { return it.timing() == timing; });
  });
}

bool has_flow(llvm::ArrayRef<Instance> instances) {
  return llvm::any_of(instances, [](const Instance& instance) {
    return llvm::any_of(instance.steps, [](const Step& it) { return !it.advice; });
  });
}

std::vector<llvm::ArrayRef<Step>> levels_of(llvm::ArrayRef<Step> steps, size_t count) {
  std::vector<llvm::ArrayRef<Step>> levels;
  const Step* first = steps.begin();
  for (const Step& step : steps)
    if (step.part == Step::Part::rounds)
      levels.emplace_back(std::exchange(first, &step + 1), &step + 1);
  levels.emplace_back(first, steps.end());
  levels.resize(std::max(count, levels.size()));
  return levels;
}

size_t count_levels(llvm::ArrayRef<Instance> instances) {
  size_t count = 1;
  for (const Instance& instance : instances) count = levels_of(instance.steps, count).size();
  return count;
}

BodyFacts needs_of(llvm::ArrayRef<Step> steps) {
  BodyFacts needs;
  for (const Step& step : steps) {
    const std::string generated = step.condition + llvm::join(step.values, "");
    const bool binds_argument = llvm::StringRef(generated).contains("arg<");
    needs.uses_arguments |= binds_argument;
    needs.uses_result |= llvm::StringRef(generated).contains("result()");
    needs.uses_that |= llvm::StringRef(generated).contains("that()");
    needs.uses_target |= llvm::StringRef(generated).contains("target()");
    if (!step.advice) continue;
    const AdviceDeclaration& advice = *step.advice->declared;
    needs.uses_arguments |= advice.body.uses_arguments;
    needs.uses_result |= advice.body.uses_result;
    needs.uses_that |= advice.body.uses_that;
    needs.uses_target |= advice.body.uses_target;
    needs.uses_signature |= advice.body.uses_signature;
    needs.uses_digest |= advice.body.uses_digest;
    needs.tells_sites_apart |= advice.body.tells_sites_apart;
    const bool is_half = step.timing() != advice.timing;
    if (is_half && !advice.body.uses_arguments && !binds_argument) continue;
    needs.needs_arguments_kept |=
        advice.body.needs_arguments_kept || (binds_argument && advice.timing == Timing::after);
  }
  return needs;
}

BodyFacts needs_of(llvm::ArrayRef<Instance> instances) {
  std::vector<Step> steps;
  for (const Instance& instance : instances) llvm::append_range(steps, instance.steps);
  return needs_of(steps);
}

const char* name_of(Kind join_point_kind) {
  switch (join_point_kind) {
  case Kind::call: return "call";
  case Kind::construction: return "construction";
  case Kind::destruction: return "destruction";
  case Kind::loop: return "loop";
  case Kind::builtin: return "builtin";
  case Kind::get: return "get";
  case Kind::set: return "set";
  case Kind::ref: return "ref";
  default: return "execution";
  }
}

std::string flow_tag(const std::string& flow) { return name_by_meaning("flow", flow); }

std::string list_join_points(const JoinPoints& found, const Aspects& aspects) {
  std::string list;
  for (const JoinPoint& point : found.points) {
    std::set<std::string> listed;
    for (const Instance& instance : point.instances) {
      std::string entry;
      for (const Step& step : instance.steps) {
        if (step.part == Step::Part::second_half) continue;
        if (step.advice) {
          const AdviceDeclaration& advice = *step.advice->declared;
          entry += "  " + aspects.names[step.advice->aspect] + " " + name_of(advice.timing) +
                   " at " + advice.place.text();
        } else {
          entry += "  enters cflow(" + step.flow + ")";
        }
        entry += step.condition.empty() ? "\n" : ", tested at run time\n";
      }
      if (entry.empty()) continue;
      entry.insert(0, point.place.text() + ": " + name_of(point.kind) + " " + instance.signature +
                          "\n");
      if (listed.insert(entry).second) list += entry;
    }
  }
  return list;
}

} // namespace hpcweave::weaver
