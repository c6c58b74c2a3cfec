#include "weaver/language/aspects.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::weaver {
namespace {

using Kind = Pointcut::Kind;
using Substitutions = std::map<std::string, Pointcut>;

/// Named pointcuts that use each other can grow exponentially.
constexpr int max_parts = 100'000;

[[noreturn]] void fail(const Place& place, const llvm::Twine& message) {
  throw SyntaxError{place, message.str()};
}

llvm::StringRef outer_scope(llvm::StringRef scope) {
  return scope.contains("::") ? scope.rsplit("::").first : "";
}

std::string qualify(llvm::StringRef scope, llvm::StringRef name) {
  return scope.empty() ? name.str() : (scope + "::" + name).str();
}

void expect_entities(const Pointcut& pointcut) {
  switch (pointcut.kind) {
  case Kind::all_of:
  case Kind::any_of:
  case Kind::negation:
  case Kind::derived:
  case Kind::base: llvm::for_each(pointcut.operands, expect_entities); return;
  case Kind::pattern:
  case Kind::attribute:
  case Kind::matcher: return;
  case Kind::variable:
    fail(pointcut.place, "expected a match expression, not the name '" + pointcut.text + "'");
  default: fail(pointcut.place, "expected a match expression, not " + pointcut.spelling());
  }
}

void refuse_variables(const Pointcut& pointcut) {
  if (pointcut.kind == Kind::pattern && !pointcut.pattern->variable.empty())
    fail(pointcut.place, "a function needs its parameters, or '(...)' for any");
  llvm::for_each(pointcut.operands, refuse_variables);
}

using Variables = std::map<std::string, Kind>;

/// Returns the variables that it binds, each with the pointcut function that does so.
Variables expect_join_points(const Pointcut& pointcut) {
  Variables bound;
  const auto bind = [&](const std::string& name, Kind kind) {
    if (!bound.emplace(name, kind).second) fail(pointcut.place, "'" + name + "' is bound twice");
  };
  switch (pointcut.kind) {
  case Kind::all_of:
    for (const Pointcut& operand : pointcut.operands)
      for (const auto& [name, kind] : expect_join_points(operand)) bind(name, kind);
    return bound;
  case Kind::any_of:
    for (const Pointcut& operand : pointcut.operands) {
      const Variables here = expect_join_points(operand);
      if (&operand == pointcut.operands.data()) bound = here;
      if (!llvm::equal(llvm::make_first_range(bound), llvm::make_first_range(here)))
        fail(operand.place, "both sides of '||' must bind the same variables");
    }
    return bound;
  case Kind::negation:
  case Kind::cflow:
    if (!expect_join_points(pointcut.operands.front()).empty())
      fail(pointcut.place, llvm::Twine("variables bound under ") +
                               (pointcut.kind == Kind::cflow ? "'cflow'" : "'!'") +
                               " are not supported");
    return bound;
  case Kind::that:
  case Kind::target:
  case Kind::args:
  case Kind::result:
    for (const Pointcut& operand : pointcut.operands) {
      const bool ends_args = pointcut.kind == Kind::args && &operand == &pointcut.operands.back();
      if (operand.kind == Kind::variable)
        bind(operand.text, pointcut.kind);
      else if (operand.kind != Kind::more_arguments || !ends_args)
        expect_entities(operand);
    }
    return bound;
  case Kind::call:
  case Kind::execution:
  case Kind::builtin:
  case Kind::loop: refuse_variables(pointcut.operands.front()); [[fallthrough]];
  case Kind::construction:
  case Kind::destruction:
  case Kind::get:
  case Kind::set:
  case Kind::ref:
  case Kind::within: expect_entities(pointcut.operands.front()); return bound;
  case Kind::everywhere:
  case Kind::self_contained:
  case Kind::detachable:
  case Kind::matcher: return bound;
  default:
    fail(pointcut.place,
         pointcut.spelling() + " selects no join point; put it in call(), execution() or the like");
  }
}

void check_advice(const AdviceDeclaration& advice, const Pointcut& pointcut) {
  const Variables bound = expect_join_points(pointcut);
  for (const std::string& parameter : advice.parameters)
    if (!bound.contains(parameter))
      fail(advice.place, "the pointcut does not bind the parameter '" + parameter + "'");
  for (const auto& [name, kind] : bound) {
    if (!llvm::is_contained(advice.parameters, name))
      fail(advice.place, "'" + name + "' is not a parameter of the advice");
    if (kind == Kind::result && advice.timing != Timing::after)
      fail(advice.place, "only after advice can bind the result");
  }
  if (advice.refusal && pointcut.mentions(Kind::cflow))
    fail(advice.place, "an error is raised when weaving, so it takes no cflow");
  if (advice.is_concurrent && !pointcut.mentions(Kind::loop))
    fail(advice.place, "[[hpcweave::concurrent]] is for advice on loops");
}

bool fits_scopes(llvm::ArrayRef<NamePart> parts, llvm::ArrayRef<llvm::StringRef> names) {
  while (parts.size() > 1 && parts[0].is_any_scopes() && parts[1].is_any_scopes())
    parts = parts.drop_front();
  if (parts.empty() || names.empty()) return parts.empty() && names.empty();
  if (parts.front().is_any_scopes())
    return fits_scopes(parts.drop_front(), names) || fits_scopes(parts, names.drop_front());
  return fits_glob(parts.front().text, names.front()) &&
         fits_scopes(parts.drop_front(), names.drop_front());
}

class Resolver {
public:
  explicit Resolver(const Declarations& declared) : declared_(declared) {}

  Aspects resolve(llvm::ArrayRef<std::string> order,
                  llvm::function_ref<bool(const std::string&)> is_abstract_class) {
    index_declarations();
    for (const AspectDeclaration& aspect : declared_.aspects) {
      const std::string name = aspect.qualified_name();
      result_.classes.push_back(name);
      if (!has_heir(name) && !has_pure_pointcut(name) && !is_abstract_class(name))
        result_.names.push_back(name);
    }
    llvm::stable_sort(result_.names, [&](const std::string& a, const std::string& b) {
      return llvm::find(order, a) < llvm::find(order, b);
    });
    for (size_t aspect = 0; aspect < result_.names.size(); ++aspect) {
      aspect_ = result_.names[aspect];
      for (const std::string& scope : lineages_[aspect_]) add_members(aspect, scope);
    }
    check_all_names();
    return std::move(result_);
  }

private:
  void index_declarations() {
    for (const AspectDeclaration& aspect : declared_.aspects) {
      const std::string name = aspect.qualified_name();
      if (lineages_.contains(name)) fail(aspect.place, "aspect '" + name + "' is defined twice");
      std::vector<std::string> lineage{name};
      for (const std::string& base : aspect.bases)
        if (const auto* inherited = look_up(lineages_, aspect.scope, base))
          for (const std::string& ancestor : *inherited)
            if (!llvm::is_contained(lineage, ancestor)) lineage.push_back(ancestor);
      if (lineage.size() > max_nesting) fail(aspect.place, "the aspect has too many bases");
      lineages_[name] = std::move(lineage);
    }
    for (const PointcutDeclaration& pointcut : declared_.pointcuts)
      if (!pointcuts_.try_emplace(pointcut.qualified_name(), &pointcut).second)
        fail(pointcut.place, "pointcut '" + pointcut.name + "' is defined twice");
    for (const Declaration& attribute : declared_.attributes)
      attributes_[attribute.qualified_name()] = &attribute;
    for (const SliceDeclaration& slice : declared_.slices) slices_[slice.qualified_name()] = &slice;
  }

  /// Also in the pointcuts that no aspect with an instance has used.
  void check_all_names() const {
    for (const PointcutDeclaration& named : declared_.pointcuts)
      if (named.definition) check_names(*named.definition, named.scope, named.parameters);
    for (const AdviceDeclaration& advice : declared_.advice)
      check_names(advice.pointcut, advice.scope, advice.parameters);
    for (const OrderDeclaration& order : declared_.orders) {
      check_names(order.pointcut, order.scope, {});
      for (const Pointcut& rank : order.ranks) check_names(rank, order.scope, {});
    }
    for (const IntroductionDeclaration& introduction : declared_.introductions)
      check_names(introduction.pointcut, introduction.scope, {});
  }

  void check_names(const Pointcut& pointcut, llvm::StringRef scope,
                   llvm::ArrayRef<std::string> parameters) const {
    if (pointcut.kind == Kind::variable && !llvm::is_contained(parameters, pointcut.text))
      fail(pointcut.place, "unknown name '" + pointcut.text + "'");
    if (pointcut.kind == Kind::reference && !look_up(pointcuts_, scope, pointcut.text) &&
        !look_up(attributes_, scope, pointcut.text) && !kind_unless_hidden(pointcut))
      fail(pointcut.place, "unknown pointcut '" + pointcut.text + "'");
    // These may bind a parameter of whichever advice uses the pointcut.
    const bool binds = llvm::is_contained(
        {Kind::that, Kind::target, Kind::args, Kind::result, Kind::reference}, pointcut.kind);
    for (const Pointcut& operand : pointcut.operands)
      if (!binds || operand.kind != Kind::variable) check_names(operand, scope, parameters);
  }

  /// `name` in `scope` or, if that is an aspect, in its bases.
  template <class T>
  const T* find_member(const llvm::StringMap<T>& table, llvm::StringRef scope,
                       llvm::StringRef name) const {
    const auto lineage = lineages_.find(scope);
    const std::vector<std::string> alone{scope.str()};
    for (const std::string& owner : lineage == lineages_.end() ? alone : lineage->second)
      if (const auto found = table.find(qualify(owner, name)); found != table.end())
        return &found->second;
    return nullptr;
  }

  template <class T>
  const T* look_up(const llvm::StringMap<T>& table, llvm::StringRef scope,
                   llvm::StringRef name) const {
    if (name.consume_front("::")) scope = "";
    for (;; scope = outer_scope(scope)) {
      if (const T* found = find_member(table, scope, name)) return found;
      if (scope.empty()) return nullptr;
    }
  }

  bool has_heir(const std::string& aspect) const {
    return llvm::any_of(lineages_, [&](const auto& entry) {
      return llvm::is_contained(llvm::drop_begin(entry.second), aspect);
    });
  }

  bool has_attribute(const std::string& aspect, const std::string& attribute) const {
    return llvm::any_of(declared_.aspects, [&](const AspectDeclaration& declared) {
      return declared.qualified_name() == aspect &&
             llvm::any_of(declared.attributes, [&](const std::string& name) {
               const auto* found = look_up(attributes_, declared.scope, name);
               return found && (*found)->qualified_name() == attribute;
             });
    });
  }

  bool has_pure_pointcut(const std::string& aspect) const {
    return llvm::any_of(declared_.pointcuts, [&](const PointcutDeclaration& pointcut) {
      if (pointcut.definition) return false;
      const auto* overrider = find_member(pointcuts_, aspect, pointcut.name);
      return overrider && *overrider == &pointcut;
    });
  }

  void add_members(size_t aspect, const std::string& scope) {
    for (const AdviceDeclaration& advice : declared_.advice) {
      if (advice.scope != scope) continue;
      result_.advice.push_back({&advice, aspect, expand(advice.pointcut, scope, {})});
      check_advice(advice, result_.advice.back().pointcut);
      collect_flows(result_.advice.back().pointcut);
    }
    for (const OrderDeclaration& order : declared_.orders)
      if (order.scope == scope) add_order(order);
    for (const IntroductionDeclaration& introduction : declared_.introductions)
      if (introduction.scope == scope) add_introduction(introduction);
  }

  void collect_flows(const Pointcut& pointcut) {
    for (const Pointcut& operand : pointcut.operands) {
      if (pointcut.kind == Kind::cflow) result_.flows.emplace(operand.spelling(), operand);
      collect_flows(operand);
    }
  }

  void add_order(const OrderDeclaration& declared) {
    Order order{declared.place, expand(declared.pointcut, declared.scope, {}), {}};
    if (order.pointcut.mentions(Kind::cflow) || order.pointcut.mentions(Kind::variable))
      fail(declared.place, "an order is fixed when weaving, so it takes no cflow or variable");
    for (const Pointcut& rank : declared.ranks) {
      const Pointcut names = expand(rank, declared.scope, {});
      expect_entities(names);
      order.ranks.emplace_back();
      for (size_t aspect = 0; aspect < result_.names.size(); ++aspect)
        if (names_aspect(names, result_.names[aspect])) order.ranks.back().push_back(aspect);
    }
    result_.orders.push_back(std::move(order));
  }

  bool names_aspect(const Pointcut& names, const std::string& aspect) const {
    const auto holds = [&](const Pointcut& operand) { return names_aspect(operand, aspect); };
    switch (names.kind) {
    case Kind::all_of: return llvm::all_of(names.operands, holds);
    case Kind::any_of: return llvm::any_of(names.operands, holds);
    case Kind::negation: return !holds(names.operands.front());
    case Kind::attribute: return has_attribute(aspect, names.text);
    case Kind::derived:
      return llvm::any_of(lineages_.at(aspect), [&](const std::string& ancestor) {
        return names_aspect(names.operands.front(), ancestor);
      });
    default: break;
    }
    if (names.kind != Kind::pattern || names.pattern->function)
      fail(names.place, "expected the name of an aspect");
    llvm::SmallVector<llvm::StringRef> scopes;
    llvm::StringRef(aspect).split(scopes, "::");
    return names.pattern->type.kind == TypePattern::Kind::any ||
           fits_scopes(names.pattern->type.name, scopes);
  }

  void add_introduction(const IntroductionDeclaration& declared) {
    const auto* slice = look_up(slices_, declared.scope, declared.name);
    if (!slice) fail(declared.place, "unknown slice '" + declared.name + "'");
    Introduction introduction{&declared, expand(declared.pointcut, declared.scope, {}), *slice, {}};
    expect_entities(introduction.pointcut);
    for (const SliceMemberDeclaration& member : declared_.slice_members)
      if (member.name == (*slice)->name) introduction.definitions.push_back(&member.definition);
    result_.introductions.push_back(std::move(introduction));
  }

  Pointcut expand(const Pointcut& pointcut, llvm::StringRef scope, const Substitutions& actual) {
    const llvm::SaveAndRestore depth(depth_, depth_ + 1);
    if (depth_ > 2 * max_nesting)
      fail(pointcut.place, "the pointcut is defined by itself, or nests too deeply");
    if (++parts_ > max_parts)
      fail(pointcut.place, "the pointcuts have more than " + llvm::Twine(max_parts) + " parts");

    if (pointcut.kind == Kind::variable) {
      const auto found = actual.find(pointcut.text);
      return found == actual.end() ? pointcut : expand(found->second, scope, {});
    }
    Pointcut expanded{pointcut.kind, pointcut.place, pointcut.text, pointcut.pattern, {}};
    for (const Pointcut& operand : pointcut.operands)
      expanded.operands.push_back(expand(operand, scope, actual));
    return pointcut.kind == Kind::reference ? expand_use(std::move(expanded), scope) : expanded;
  }

  Pointcut expand_use(Pointcut use, llvm::StringRef scope) {
    const auto* found = look_up(pointcuts_, scope, use.text);
    if (!found) {
      if (const auto* attribute = look_up(attributes_, scope, use.text))
        return {Kind::attribute, use.place, (*attribute)->qualified_name(), {}, {}};
      const std::optional<Kind> kind = kind_unless_hidden(use);
      if (!kind) fail(use.place, "unknown pointcut '" + use.text + "'");
      use.kind = *kind;
      return use;
    }
    const PointcutDeclaration* named = *found;
    if (!llvm::StringRef(use.text).contains("::") && is_virtual(*named))
      if (const auto* overrider = find_member(pointcuts_, aspect_, named->name)) named = *overrider;
    if (!named->definition) fail(use.place, "pointcut '" + use.text + "' is pure");
    if (use.operands.size() != named->parameters.size())
      fail(use.place, "pointcut '" + use.text + "' has " + llvm::Twine(named->parameters.size()) +
                          " parameters");
    Substitutions actual;
    for (auto&& [name, operand] : llvm::zip(named->parameters, use.operands))
      actual[name] = std::move(operand);
    return expand(*named->definition, named->scope, actual);
  }

  bool is_virtual(const PointcutDeclaration& pointcut) const {
    return llvm::any_of(lineages_.lookup(pointcut.scope), [&](const std::string& ancestor) {
      const PointcutDeclaration* inherited = pointcuts_.lookup(qualify(ancestor, pointcut.name));
      return inherited && inherited->is_virtual;
    });
  }

  const Declarations& declared_;
  /// Each aspect, followed by the aspects that it derives from.
  llvm::StringMap<std::vector<std::string>> lineages_;
  llvm::StringMap<const PointcutDeclaration*> pointcuts_;
  llvm::StringMap<const Declaration*> attributes_;
  llvm::StringMap<const SliceDeclaration*> slices_;
  Aspects result_;
  /// The concrete aspect whose advice is being expanded.
  std::string aspect_;
  int depth_ = 0;
  int parts_ = 0;
};

} // namespace

Aspects resolve_aspects(const Declarations& declarations, llvm::ArrayRef<std::string> order,
                        llvm::function_ref<bool(const std::string&)> is_abstract_class,
                        Diagnostics& diagnostics) {
  try {
    return Resolver(declarations).resolve(order, is_abstract_class);
  } catch (const SyntaxError& error) {
    diagnostics.error(error.place, error.message);
    return {};
  }
}

} // namespace hpcweave::weaver
