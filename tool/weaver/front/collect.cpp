#include "weaver/front/collect.hpp"

#include "safety/safety.hpp"
#include "weaver/front/aspect_code.hpp"
#include "weaver/front/columns.hpp"
#include "weaver/front/data.hpp"
#include "weaver/front/digest/digests.hpp"
#include "weaver/front/exceptions.hpp"
#include "weaver/front/halves.hpp"
#include "weaver/front/objections.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/front/subjects.hpp"

#include <llvm/ADT/MapVector.h>

namespace hpcweave::weaver {

using namespace clang;
using Kind = Pointcut::Kind;
using Role = ImplicitMemberSyntax::Role;

namespace {

/// The same for every instantiation of a piece of text.
using Key = std::tuple<Kind, SourceLocation, SourceLocation, int>;

Key key_of(const Occurrence& occurrence) {
  if (!occurrence.statement)
    return {occurrence.kind, written_definition(*occurrence.function).getLocation(), {}, 0};
  const Stmt* code = occurrence.rewritten ? occurrence.rewritten : occurrence.statement;
  // Calls that the compiler adds share the text of what they are made on.
  int layer = isa<CXXConstructExpr>(code) ? -1 : is_implicit_conversion(code) ? -2 : 0;
  for (const Stmt* inner = code;
       layer >= 0 && is_implicit_call(inner) && isa<CXXOperatorCallExpr>(inner);
       inner = cast<CallExpr>(inner)->getArg(0)->IgnoreImplicit())
    ++layer;
  const SourceRange range = written_range(*code);
  return {occurrence.kind, range.getBegin(), range.getEnd(), occurrence.is_hidden ? -3 : layer};
}

bool asks_about_data(const Aspects& aspects) {
  return llvm::any_of(aspects.advice, [](const Advice& advice) {
    return llvm::any_of(data_kinds, [&](Kind kind) { return advice.pointcut.mentions(kind); });
  });
}

bool is_whole_program(const Source& source, const Program& program) {
  const auto is_elsewhere = [&](const Occurrence& it) {
    return it.kind == Kind::call && it.function && !it.function->isDefined() &&
           !it.function->isImplicit() && !it.function->isPureVirtual() &&
           source.has_join_points(it.function->getLocation()) &&
           !it.function->getQualifiedNameAsString().starts_with("hpcweave::");
  };
  return llvm::any_of(program.functions, [](const FunctionDecl* it) { return it->isMain(); }) &&
         llvm::none_of(program.occurrences, is_elsewhere);
}

class Collector {
public:
  Collector(const Parsed& parsed, const Aspects& aspects, IdleAdvice& idle_advice,
            Diagnostics& diagnostics)
      : source_(parsed.ast, parsed.recording),
        program_(walk(source_, parsed.instantiations, asks_about_data(aspects))),
        entities_(source_, program_, parsed.recording.declarations.attributes, diagnostics),
        matcher_(source_, program_, entities_, aspects, diagnostics), aspects_(aspects),
        instantiated_(parsed.instantiations), idle_advice_(idle_advice), diagnostics_(diagnostics) {
  }

  JoinPoints collect() {
    llvm::MapVector<Key, std::vector<const Occurrence*>, std::map<Key, unsigned>> groups;
    for (const Occurrence& occurrence : program_.occurrences)
      groups[key_of(occurrence)].push_back(&occurrence);
    for (const Decl* owner : program_.instantiated_code)
      instantiations_[written_location(*owner)].push_back({Kind::call, nullptr, nullptr, owner});
    for (auto& [key, occurrences] : groups) add(std::move(occurrences));
    add_implicit_members();
    const bool is_concurrent =
        llvm::any_of(aspects_.advice, [](const Advice& it) { return it.declared->is_concurrent; });
    if (is_concurrent) report(safety_.check_marked_functions());

    // Of two that start together, the one that was found first encloses the other.
    llvm::stable_sort(points_, llvm::less_first());
    JoinPoints found{{},
                     std::move(matcher_.type_tests),
                     entities_.attributes.uses(),
                     find_exceptions(source_, program_)};
    for (auto& entry : points_) found.points.push_back(std::move(entry.second));
    if (is_concurrent) found.safety_summary = safety_.summary_text();
    if (llvm::any_of(aspects_.advice,
                     [](const Advice& it) { return it.declared->body.uses_digest; }))
      found.digests = find_digests(source_, program_, instantiated_, digested_);
    halver_.list_used(found);
    found.open_classes = classes_open_to_aspects(source_, program_);
    found.heirs = matcher_.dynamic_types.heirs();
    found.announcements = matcher_.dynamic_types.announcements();
    found.is_whole_program = is_whole_program(source_, program_);
    note_idle_advice();
    return found;
  }

private:
  static SourceLocation written_location(const Decl& owner) {
    const auto* function = dyn_cast<FunctionDecl>(&owner);
    return (function ? written_definition(*function) : owner).getLocation();
  }

  bool note_advice(const JoinPoint& point) {
    bool is_advised = false;
    for (const Instance& instance : point.instances)
      for (const Step& step : instance.steps) {
        used_.insert(step.advice);
        is_advised = true;
      }
    return is_advised;
  }

  void keep(JoinPoint& point, SourceLocation location) {
    point.place = source_.place(location);
    points_.emplace_back(source_.token(location), std::move(point));
  }

  void add(std::vector<const Occurrence*> occurrences) {
    const Occurrence& first = *occurrences.front();
    const SourceLocation location =
        first.statement
            ? written_range(first.rewritten ? *first.rewritten : *first.statement).getBegin()
            : written_location(*first.function);
    objections_.attempt(first.kind, location, [&](JoinPoint& point) {
      for (const Occurrence* occurrence : occurrences) {
        Instance& instance = point.instances.emplace_back();
        if (!occurrence->function && occurrence->kind == Kind::call) continue;
        Subject subject = subject_of(*occurrence);
        subject.occurrences = occurrences;
        instance.steps = matcher_.steps_at(subject);
        if (!first.is_hidden) objections_.check_needs(instance.steps, subject, location);
      }
      if (objections_.is_refused(point, location) ||
          (!note_advice(point) && !needs_same_form(first)))
        return;
      if (first.is_hidden) return objections_.report_hidden(point, occurrences, location);
      if (llvm::any_of(occurrences, [](const Occurrence* it) { return it->is_bound_by_openmp; }))
        throw LeftAlone{"is part of an OpenMP loop's header or of an atomic statement"};
      if (first.kind != Kind::loop)
        for (Instance& instance : point.instances)
          halver_.halve(instance.steps, Halver::Reach::stateless_advice);

      if (first.statement && is_implicit_call(first.statement))
        add_callless_instantiations(occurrences);
      point.instances.resize(occurrences.size());
      describe(point, occurrences);
      if (first.kind == Kind::call || first.kind == Kind::builtin) {
        read_call(point, occurrences);
      } else if (is_access(first)) {
        point.syntax = access_syntax(source_, occurrences);
      } else if (first.kind == Kind::loop) {
        if (!check_safety(point, occurrences)) return;
        point.syntax = loop_syntax(source_, occurrences);
      } else {
        read_body(point, occurrences);
      }
      for (const auto& [occurrence, instance] : llvm::zip(occurrences, point.instances))
        if (needs_of(instance.steps).uses_digest) digested_.push_back(occurrence);
      keep(point, location);
    });
  }

  void read_call(JoinPoint& point, Occurrences occurrences) {
    for (const Occurrence* occurrence : occurrences)
      if (occurrence->function) check_can_be_called_elsewhere(*occurrence->function);
    if (const auto in_place = call_in_place(source_, occurrences, point.instances)) {
      point.syntax = *in_place;
    } else {
      for (Instance& instance : point.instances)
        if (!needs_of(instance.steps).uses_digest)
          halver_.halve(instance.steps, Halver::Reach::all_advice);
      point.syntax = call_syntax(source_, occurrences, point.instances);
    }
    add_expression_columns(source_, occurrences, point.instances);
  }

  void read_body(JoinPoint& point, Occurrences occurrences) {
    std::vector<Instance> halved = point.instances;
    for (Instance& instance : halved) halver_.halve(instance.steps, Halver::Reach::all_advice);
    if (std::optional<BodySyntax> syntax = body_in_place(source_, occurrences, halved)) {
      point.instances = std::move(halved);
      point.syntax = std::move(*syntax);
    } else {
      point.syntax = body_syntax(source_, occurrences, point.instances);
    }
  }

  /// A static local is named after the lambda that holds it, so a template that has one is woven in
  /// every unit, even in those whose instantiations get no advice.
  bool needs_same_form(const Occurrence& occurrence) const {
    const FunctionDecl* function = occurrence.function;
    return occurrence.kind == Kind::execution && !occurrence.is_hidden &&
           function->isTemplateInstantiation() && has_static_local(*function) &&
           llvm::any_of(aspects_.advice, [&](const Advice& advice) {
             return may_select(advice.pointcut, Kind::execution, function->getNameAsString());
           });
  }

  /// An implicit call leaves no trace in the instantiations that do not make it.
  void add_callless_instantiations(std::vector<const Occurrence*>& occurrences) {
    std::set<const Decl*> owners;
    for (const Occurrence* occurrence : occurrences) owners.insert(occurrence->owner);
    const SourceLocation location = written_range(*occurrences[0]->statement).getBegin();
    for (const Occurrence& blank : instantiations_[written_location(*occurrences[0]->owner)])
      if (!owners.contains(blank.owner) && !is_discarded(*blank.owner, location))
        occurrences.push_back(&blank);
  }

  const std::string& signature(const FunctionDecl& function) {
    const auto [entry, is_new] = signatures_.try_emplace(&function);
    if (is_new) entry->second = signature_of(function);
    return entry->second;
  }

  void describe(JoinPoint& point, Occurrences occurrences) {
    std::set<std::string> signatures;
    for (const auto& [occurrence, instance] : llvm::zip(occurrences, point.instances)) {
      if (occurrences.size() > 1) instance.columns = template_columns(source_, *occurrence->owner);
      if (is_access(*occurrence))
        point.shared_signature = instance.signature =
            signature_of_variable(*named_variable(*cast<Expr>(occurrence->statement))->variable);
      if (instance.steps.empty() || !occurrence->function) continue;
      instance.signature = signature(*occurrence->function);
      if (signatures.insert(instance.signature).second && signatures.size() == 1)
        point.shared_signature = signature(written_definition(*occurrence->function));
    }
  }

  bool check_safety(const JoinPoint& point, Occurrences occurrences) {
    bool is_safe = true;
    for (const auto& [occurrence, instance] : llvm::zip(occurrences, point.instances))
      if (llvm::any_of(instance.steps, [](const Step& step) {
            return step.advice && step.advice->declared->is_concurrent;
          }))
        is_safe &=
            report(safety_.check_concurrent_loop(*cast<CXXForRangeStmt>(occurrence->statement)));
    return is_safe;
  }

  /// Whether there are none.
  bool report(const std::vector<safety::Complaint>& complaints) {
    for (const safety::Complaint& complaint : complaints) {
      diagnostics_.error({complaint.error.place}, complaint.error.text);
      for (const safety::Remark& note : complaint.notes) diagnostics_.note({note.place}, note.text);
    }
    return complaints.empty();
  }

  void add_implicit_members() {
    llvm::MapVector<SourceLocation, std::vector<const CXXRecordDecl*>> groups;
    for (const CXXRecordDecl* record : program_.classes)
      if (!record->isAnonymousStructOrUnion())
        groups[record->getBraceRange().getEnd()].push_back(record);
    for (const auto& [brace, records] : groups)
      for (const Role role : {Role::default_constructor, Role::copy_constructor,
                              Role::move_constructor, Role::destructor})
        add_implicit_member(records, role);
  }

  void add_implicit_member(llvm::ArrayRef<const CXXRecordDecl*> records, Role role) {
    const CXXRecordDecl* pattern = records[0]->getTemplateInstantiationPattern();
    const CXXRecordDecl& written = pattern ? *pattern : *records[0];
    const Kind kind = role == Role::destructor ? Kind::destruction : Kind::construction;
    objections_.attempt(kind, written.getLocation(), [&](JoinPoint& point) {
      for (const CXXRecordDecl* record : records) {
        Instance& instance = point.instances.emplace_back();
        if (is_implicit(*record, role))
          instance.steps = matcher_.steps_at(subject_of(*record, role));
      }
      if (objections_.is_refused(point, written.getLocation()) || !note_advice(point)) return;
      for (const auto& [record, instance] : llvm::zip(records, point.instances)) {
        instance.signature = implicit_signature(*record, role);
        instance.columns = template_columns(source_, *record);
      }
      point.shared_signature = implicit_signature(written, role);
      point.syntax = implicit_member_syntax(source_, *records[0], role);
      keep(point, written.getLocation());
    });
  }

  void note_idle_advice() {
    for (const Advice& advice : aspects_.advice) {
      const AdviceDeclaration& declared = *advice.declared;
      if (declared.maybe_unused) continue;
      const std::string aspect = "aspect '" + aspects_.names[advice.aspect] + "'";
      idle_advice_.add(aspect + declared.name, used_.contains(&advice), declared.place,
                       declared.is_concurrent
                           ? aspect + " has nothing to distribute: no loop of the program matches"
                           : "this advice of " + aspect + " matches nothing in the program");
    }
  }

  const Source source_;
  const Program program_;
  Entities entities_;
  Matcher matcher_;
  const Aspects& aspects_;
  llvm::ArrayRef<const Decl*> instantiated_;
  IdleAdvice& idle_advice_;
  Diagnostics& diagnostics_;
  safety::UnitCheck safety_{source_.ast};
  std::vector<const Occurrence*> digested_;
  std::vector<std::pair<TokenIndex, JoinPoint>> points_;
  /// An occurrence without a statement for each instantiation, by the place of its template.
  std::map<SourceLocation, std::vector<Occurrence>> instantiations_;
  std::map<const FunctionDecl*, std::string> signatures_;
  std::set<const Advice*> used_;
  Objections objections_{source_, entities_, aspects_, diagnostics_};
  Halver halver_{source_};
};

} // namespace

JoinPoints collect_join_points(const Parsed& parsed, const Aspects& aspects,
                               IdleAdvice& idle_advice, Diagnostics& diagnostics) {
  return Collector(parsed, aspects, idle_advice, diagnostics).collect();
}

} // namespace hpcweave::weaver
