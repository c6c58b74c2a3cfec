#include "weaver/output/sites.hpp"

#include "weaver/text.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace hpcweave::weaver {
namespace {

using llvm::formatv;

std::string in_namespace(const std::string& text) {
  if (text.empty()) return text;
  return line_directive(1, "<hpcweave>") + "namespace hpcweave::weaving {\n" + text +
         "} // namespace hpcweave::weaving\n";
}

/// While no advice looks at an operand, forwarding it serves where a copy of it would.
JoinPoint with_disputed_operands_forwarded(const JoinPoint& point) {
  JoinPoint merged = point;
  for (Instance& instance : merged.instances)
    std::erase_if(instance.ways, [&](const auto& way) {
      return (way.second == "ByValue" || way.second == "ByObject") &&
             llvm::any_of(point.instances, [&](const Instance& other) {
               return !llvm::is_contained(other.ways, way);
             });
    });
  return merged;
}

/// Whether a call's steps need a context of their own, and none has to enclose the callee.
bool is_staged(llvm::ArrayRef<Step> steps) {
  return !is_blind(steps) && !needs_of(steps).uses_digest &&
         llvm::none_of(steps, [](const Step& it) {
           return it.advice && it.part == Step::Part::whole && it.timing() == Timing::around;
         });
}

bool is_half_that_uses_result(const Step& step) {
  return step.part == Step::Part::second_half && needs_of(step).uses_result;
}

} // namespace

std::string Choice::pick(llvm::ArrayRef<std::string> types) const {
  if (llvm::all_equal(types)) return types.front();
  return "weave_::Pick<" + selector_ + ", " + llvm::join(types, ", ") + ">";
}

std::string Choice::way(Span operand) const {
  std::vector<std::string> ways;
  for (const Instance* variant : variants_) {
    const auto found = variant->ways.find(operand);
    const bool forwards = found == variant->ways.end();
    if (!forwards && (found->second == deferred_way || found->second == in_place_way))
      return found->second;
    ways.push_back("weave_::" + (forwards ? "Forwarded" : found->second));
  }
  const std::string way = pick(ways);
  return way == "weave_::Forwarded" ? "" : way;
}

std::optional<Choice> Sites::declare(const JoinPoint& point) {
  if (auto choice = declare(point, Means::names)) return choice;
  return declare(point, Means::last_resort);
}

std::optional<Choice> Sites::declare(const JoinPoint& point, Means means) {
  const bool shows_signature = llvm::any_of(
      point.instances, [](const Instance& it) { return needs_of(it.steps).uses_signature; });
  if (shows_signature)
    if (auto choice = declare(point, means, true)) return choice;
  if (auto choice = declare(point, means, false)) return choice;
  if (needs_of(point.instances).uses_arguments) return std::nullopt;
  return declare(forwarding_.emplace_back(with_disputed_operands_forwarded(point)), means, false);
}

std::optional<Choice> Sites::declare(const JoinPoint& point, Means means, bool exact_signatures) {
  std::map<std::pair<std::string, std::map<Span, std::string>>, int> numbers;
  std::vector<int> variant_of;
  std::vector<const Instance*> variants;
  std::vector<std::string> sites;
  for (const Instance& instance : point.instances) {
    const bool is_exact = exact_signatures && !instance.steps.empty();
    const std::string site =
        "weave_::" +
        declare_site(point, instance, is_exact ? instance.signature : point.shared_signature);
    const auto [entry, is_new] = numbers.try_emplace({site, instance.ways}, variants.size());
    variant_of.push_back(entry->second);
    if (!is_new) continue;
    variants.push_back(&instance);
    sites.push_back(site);
  }
  if (variants.size() == 1) return Choice("", variants, sites);

  const std::optional<Selection> selection = select_variants(point.instances, variant_of, means);
  if (!selection) return std::nullopt;
  labelled_.insert(selection->labelled.begin(), selection->labelled.end());
  std::string cases;
  for (const auto& [description, variant] : selection->variant_by_description)
    cases += "\n    {" + string_literal(description) + ", " + std::to_string(variant) + "},";
  // The compilers may disagree on a template's arguments, as they do for a bit-field.
  if (const Instance* other = llvm::all_equal(sites) ? any_instance(point) : nullptr) {
    cases += "\n    {nullptr, " + std::to_string(variants.size()) + "},";
    variants.push_back(other);
    sites.push_back(sites.front());
  }
  const std::string table = name_by_meaning("cases", cases);
  add(table, "inline constexpr Case " + table + "[] = {" + cases + "\n};\n");
  return Choice(formatv("weave_::which<{0}, {1}>(weave_::{2})", selection->detail,
                        llvm::join(selection->types, ", "), table),
                variants, sites);
}

const Instance* Sites::any_instance(const JoinPoint& point) {
  if (needs_of(point.instances).uses_arguments) return nullptr;
  JoinPoint merged = with_disputed_operands_forwarded(point);
  if (!llvm::all_equal(
          llvm::map_range(merged.instances, [](const Instance& it) -> auto& { return it.ways; })))
    return nullptr;
  merged.instances.resize(1);
  return &forwarding_.emplace_back(std::move(merged)).instances.front();
}

std::string Sites::declare_site(const JoinPoint& point, const Instance& instance,
                                const std::string& signature) {
  const size_t count =
      std::holds_alternative<BodySyntax>(point.syntax) ? count_levels(point.instances) : 1;
  const std::vector<llvm::ArrayRef<Step>> levels = levels_of(instance.steps, count);
  std::string site;
  for (const llvm::ArrayRef<Step> level : llvm::reverse(levels))
    site = declare_level(point, instance, signature, level, site);
  return site;
}

std::string Sites::declare_level(const JoinPoint& point, const Instance& instance,
                                 const std::string& signature, llvm::ArrayRef<Step> level,
                                 const std::string& inner) {
  std::vector<std::string> steps, befores, afters, carriers, flows;
  for (const Step& step : level) {
    steps.push_back(declare_step(step));
    if (step.timing() == Timing::before) befores.push_back(steps.back());
    if (step.timing() == Timing::after) afters.insert(afters.begin(), steps.back());
    if (step.carried && step.timing() == Timing::after) carriers.push_back(steps.back());
    if (!step.advice) flows.push_back(steps.back());
  }
  const bool is_anonymous = !needs_of(instance.steps).tells_sites_apart;
  const auto* body = std::get_if<BodySyntax>(&point.syntax);
  const bool is_in_place =
      std::holds_alternative<CallInPlace>(point.syntax) || (body && body->is_in_place);
  const bool is_call = std::holds_alternative<CallSyntax>(point.syntax);
  const bool has_stages = is_call && is_staged(instance.steps);

  std::string stem = name_of(point.kind), members;
  const auto add_chain = [&](const char* name, llvm::ArrayRef<std::string> links) {
    members += formatv("  using {0} = Chain<{1}>;\n", name, llvm::join(links, ", "));
  };
  if (!is_in_place) add_chain("Advice", steps);
  if (is_in_place || has_stages || (is_call && is_blind(instance.steps))) {
    add_chain("Befores", befores);
    add_chain("Afters", afters);
    add_chain("Carriers", carriers);
  }
  if (has_stages || (is_in_place && has_flow(point.instances))) add_chain("Flows", flows);
  if (!inner.empty()) {
    const bool has_rounds = !level.empty() && level.back().part == Step::Part::rounds;
    members += formatv("  using InRounds = {0};\n  using Inner = {1};\n",
                       has_rounds ? steps.back() : "Proceeding", inner);
  } else if (has_stages) {
    members += "  using InRounds = void;\n";
  }
  if (is_call)
    members +=
        formatv("  static constexpr bool has_target = {0}, is_blind = {1}, is_staged = {2};\n",
                instance.has_target && !steps.empty(), is_blind(instance.steps), has_stages);
  if (has_stages)
    members += formatv("  static constexpr bool uses_result = {0}, around_uses_result = {1},\n"
                       "    catches = {2};\n",
                       needs_of(level).uses_result, llvm::any_of(level, is_half_that_uses_result),
                       !level.empty() && level.back().catches);
  if (!is_in_place || !is_anonymous || !inner.empty()) {
    members +=
        formatv("  static constexpr const char *signature = {0}, *file = {1};\n"
                "  static constexpr int line = {2}, id = {3};\n"
                "  static constexpr AC::JPType kind = AC::{4};\n",
                string_literal(signature), string_literal(point.place.file), point.place.line,
                llvm::xxh3_64bits(point.place.text() + stem + signature) >> 33,
                llvm::StringRef(stem).upper());
    stem += "_" + std::to_string(point.place.line);
  }
  const std::string name = name_by_meaning(stem, members);
  if (!is_anonymous || !is_in_place)
    origins_[name] = {point.place, formatv("this {0} of '{1}'", name_of(point.kind), signature)};
  add(name, "struct " + name + " {\n  using Shown = " + (is_anonymous ? "Anonymous" : name) +
                ";\n" + members + "};\n");
  return name;
}

std::string Sites::declare_step(const Step& step) {
  std::string stem = "enter", base, result = "void", body;
  if (step.advice) {
    const AdviceDeclaration& advice = *step.advice->declared;
    std::vector<std::string> values = step.values;
    if (advice.body.uses_join_point) values.insert(values.begin(), "tjp");
    stem = advice.name;
    base = name_of(advice.timing);
    base[0] = llvm::toUpper(base[0]);
    if (step.part != Step::Part::whole)
      base = base_of_part(step);
    else if (advice.timing == Timing::after && needs_of(step).uses_result)
      base = "AfterResult";
    body = formatv("::{0}::aspectof()->{1}({2});", aspects_.names[step.advice->aspect], advice.name,
                   llvm::join(values, ", "));
    if (!step.condition.empty() && step.part == Step::Part::rounds)
      body = "if (tjp->is_running() ? (" + step.condition + ") : !tjp->seeks(0, 1)) " + body +
             "\n  else Proceeding::run(tjp);";
    else if (!step.condition.empty() && step.part != Step::Part::second_half)
      body = "if (" + step.condition + ") " + body +
             (step.timing() == Timing::around ? "\n  else tjp->proceed();" : "");
  } else {
    base = "Enters<" + flow_tag(step.flow) + ">";
    result = "bool";
    body = "return " + (step.condition.empty() ? "true" : step.condition) + ";";
  }
  const std::string name = name_by_meaning(stem, base + body);
  if (!names_.contains(name))
    step_definitions_ += "template <class JoinPoint> inline " + result + " " + name +
                         "::run([[maybe_unused]] JoinPoint* tjp) {\n  " + body + "\n}\n";
  add(name, "struct " + name + " : " + base +
                " { template <class JoinPoint> HPCWEAVE_PLUMBING static " + result +
                " run(JoinPoint*); };\n");
  return name;
}

std::string Sites::base_of_part(const Step& step) {
  if (step.part == Step::Part::rounds)
    return "Pausing<" + std::to_string(step.carried.value_or(0)) + ">";
  if (step.part == Step::Part::second_half)
    return step.carried ? "Resumed<" + std::to_string(*step.carried) + ">" : "SecondHalf";
  if (!step.carried) return "FirstHalf";
  Step second = step;
  second.part = Step::Part::second_half;
  return "Suspended<" + declare_step(second) + ">";
}

void Sites::add(const std::string& name, const std::string& declaration) {
  if (names_.insert(name).second) declarations_ += declaration;
}

std::string Sites::declarations() const {
  std::string text;
  for (const auto& flow : aspects_.flows) text += "struct " + flow_tag(flow.first) + ";\n";
  for (const auto& test : found_.type_tests)
    text += "template <class Object> bool " + test.first + "(Object* object);\n";
  return in_namespace(text + declarations_);
}

std::string Sites::step_definitions() const { return in_namespace(step_definitions_); }

std::string Sites::type_tests() const {
  std::string text;
  for (const auto& [name, classes] : found_.type_tests)
    text += "template <class Object> bool " + name + "(Object* object) {\n  return view_as<" +
            llvm::join(classes, ">(object) || view_as<") + ">(object);\n}\n";
  if (!found_.announcements.empty())
    text += "[[gnu::constructor(101)]] static void announce_classes() {\n  " +
            llvm::join(found_.announcements, "\n  ") + "\n}\n";
  return in_namespace(text);
}

} // namespace hpcweave::weaver
