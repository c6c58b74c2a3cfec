#include "weaver/front/digest/digests.hpp"

#include "safety/knowledge.hpp"
#include "weaver/front/digest/arrays.hpp"
#include "weaver/front/digest/entries.hpp"
#include "weaver/front/digest/layouts.hpp"
#include "weaver/front/digest/listings.hpp"
#include "weaver/front/digest/reach.hpp"
#include "weaver/front/digest/statics.hpp"

#include <hpcweave/weaving/plain_units.hpp>

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {
namespace digest {
namespace {

using namespace clang;

/// Types with the same text here have the same layout.
std::string structure_of(QualType type) {
  if (type->isFunctionPointerType()) return "code";
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto number = [](QualType it) {
    return std::to_string(std::uintptr_t(it.getCanonicalType().getTypePtr())) + " ";
  };
  if (!record || !record->isLambda()) return number(type);
  std::string text;
  for (const FieldDecl* field : record->fields()) text += number(field->getType());
  return text;
}

/// See weaving::Root. hpcweave's own types have none, so that they may change.
Key dynamic_name(const CXXRecordDecl* record) {
  if (!record || !is_users(*record)) return 0;
  if (!record->isLambda()) return key_of(record->getNameAsString());
  const ASTContext& ast = record->getASTContext();
  const SourceManager& sources = ast.getSourceManager();
  const SourceRange range = record->getLambdaCallOperator()->getSourceRange();
  const auto written = CharSourceRange::getTokenRange(sources.getSpellingLoc(range.getBegin()),
                                                      sources.getSpellingLoc(range.getEnd()));
  std::string text = Lexer::getSourceText(written, sources, ast.getLangOpts()).str();
  std::erase_if(text, llvm::isSpace);
  return key_of(text);
}

class Gatherer {
public:
  Gatherer(const Source& source, const Program& program)
      : source_(source), program_(program), changed_(find_changed_under_vouch(program)),
        marks_(source, program), layouts_(source.ast, marks_, calls_, changed_, out_),
        listings_(source, program, out_) {}

  Digests gather(ArrayRef<const Decl*> instantiations, ArrayRef<const Occurrence*> points) {
    for (const Occurrence* point : points) launchers_.insert(point->owner);
    add_loops(points);
    for (const Occurrence* point : points)
      if (point->kind != Pointcut::Kind::loop && point->function)
        for (const ParmVarDecl* parameter : point->function->parameters())
          add_argument(parameter->getType().getNonReferenceType());
    for (const Decl* instantiation : instantiations)
      if (const auto* record = dyn_cast<CXXRecordDecl>(instantiation)) {
        add_wrapped_target(*record);
        add_content_of_any(*record);
      }
    for (const CXXRecordDecl* record : program_.classes) {
      add_if_polymorphic(*record);
      add_if_declared_ahead(*record);
    }
    for (const auto& [owner, code] : program_.code) {
      if (!is_users(*owner)) continue;
      if (const auto* function = dyn_cast<FunctionDecl>(owner)) add_entries(*function);
      add_taken_addresses(*code);
    }
    for (const auto& [owner, code] : program_.code)
      if (const auto* function = dyn_cast<FunctionDecl>(owner); function && is_users(*owner))
        add_shared(calls_.own_uses(*function));
    for (const ValueDecl* changed : changed_) add_changed(*changed);
    return finish();
  }

private:
  struct Start {
    weaving::Root root;
    std::string structure;
  };

  void add_argument(QualType type) {
    if (type->isFunctionType()) type = source_.ast.getPointerType(type);
    const bool is_own_digest =
        (type->isIntegralOrEnumerationType() || type->isRealFloatingType()) &&
        source_.ast.getTypeSize(type) <= 64;
    if (!is_own_digest) add_type(type, true);
  }

  void add_type(QualType type, bool is_read) {
    Qualifiers dropped;
    type = source_.ast.getUnqualifiedArrayType(type.getCanonicalType(), dropped);
    if (!types_.insert({type.getTypePtr(), is_read}).second) return;
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    const Key key = marks_.key_of_type(type);
    add_root({{key, layouts_.add(type), dynamic_name(record)}, structure_of(type)});
    if (is_read) add_edges(key, uses_of_value(type), Caller::kernel);
  }

  void add_root(const Start& start) {
    const auto [entry, is_new] = roots_.try_emplace(start.root.key, start);
    if (entry->second.structure != start.structure)
      entry->second.root.type = layouts_.add_unreadable(weaving::BlindSpot::namesakes);
  }

  /// Whether the loop's body takes the variable from outside, by a name that can be written there.
  bool is_input(const ValueDecl& local, const Stmt& loop) const {
    const auto token = source_.find_token(local.getLocation());
    const auto* binding = dyn_cast<BindingDecl>(&local);
    return token && *token < source_.token(loop.getBeginLoc()) && local.getIdentifier() &&
           !local.isImplicit() && source_.unit.text(*token - 1) != "..." &&
           !local.getType()->isVariablyModifiedType() &&
           !local.getType().getNonReferenceType()->isFunctionType() &&
           !(binding && binding->getBinding()->refersToBitField()) && !layouts_.is_left_out(local);
  }

  void add_loops(ArrayRef<const Occurrence*> points) {
    std::map<TokenIndex, std::vector<const Occurrence*>> loops;
    for (const Occurrence* point : points)
      if (point->kind == Pointcut::Kind::loop)
        loops[source_.token(point->statement->getBeginLoc())].push_back(point);
    for (const auto& [keyword, instances] : loops) add_loop(keyword, instances);
  }

  void add_loop(TokenIndex keyword, ArrayRef<const Occurrence*> instances) {
    std::vector<Uses> uses;
    std::vector<std::map<std::string, QualType>> inputs;
    std::set<std::string> names;
    for (const Occurrence* loop : instances) {
      const Stmt* body = cast<CXXForRangeStmt>(loop->statement)->getBody();
      for_each_own_statement(body, [&](const Stmt& code) { inner_statements_.insert(&code); });
      uses.push_back(uses_of(*body));
      auto& types = inputs.emplace_back();
      for (const ValueDecl* local : uses.back().locals) {
        if (!local) {
          if (!this_type(*loop->owner).isNull()) types["*this"] = this_type(*loop->owner);
        } else if (is_input(*local, *loop->statement)) {
          types[local->getName().str()] = local->getType().getNonReferenceType();
          layouts_.captured.insert(local);
        }
      }
      for (const auto& input : types) names.insert(input.first);
    }

    std::string addresses;
    for (const std::string& name : names) addresses += "__builtin_addressof(" + name + "), ";
    for (auto [loop, used, own] : llvm::zip(instances, uses, inputs)) {
      std::vector<QualType> types;
      std::string structure;
      for (const std::string& name : names) {
        types.push_back(own[name]);
        structure += (own[name].isNull() ? "" : structure_of(own[name])) + ",";
      }
      const auto [mark, key] = marks_.mark_at(keyword, *loop->owner);
      add_root({{key, layouts_.add_addresses(types), 0}, structure});
      add_edges(key, std::move(used), Caller::kernel);
      out_.loop_inputs[keyword] = "weave_::Inputs<" + mark + ", " + std::to_string(names.size()) +
                                  ">{{" + addresses + "nullptr}}";
    }
  }

  void add_wrapped_target(const CXXRecordDecl& handler) {
    const CXXMethodDecl* invoker = invoker_of(handler);
    if (!invoker) return;
    const Key key = signature_key(invoker->getType());
    const QualType target = type_arguments(handler)[1];
    const bool is_listed = marks_.list(target);
    add_entry(key, *invoker);
    if (is_listed)
      add_type(target, true);
    else
      edges_[key].insert(weaving::unlisted_class);
  }

  /// libstdc++ makes a manager for each type that a std::any is given.
  void add_content_of_any(const CXXRecordDecl& manager) {
    if (!is_standard(&manager, {"_Manager_internal", "_Manager_external"})) return;
    if (const QualType content = type_arguments(manager).front(); marks_.list(content))
      add_type(content, false);
  }

  void add_if_polymorphic(const CXXRecordDecl& record) {
    if (!is_made_with_overrides(record)) return;
    if (marks_.list(type_of(record))) return add_type(type_of(record), false);
    for (const CXXMethodDecl* method : record.methods())
      for (const CXXMethodDecl* overridden : method->overridden_methods())
        if (!isa<CXXDestructorDecl>(method))
          edges_[virtual_key(*overridden)].insert(weaving::unlisted_class);
  }

  /// Other units may know no more of it than its name.
  void add_if_declared_ahead(const CXXRecordDecl& record) {
    if (is_also_declared(record) && is_users(record) && record.isExternallyVisible() &&
        !record.getTemplateInstantiationPattern() && !record.isDependentType())
      add_root({{definition_key(record), layouts_.add(type_of(record)), 0}, ""});
  }

  void add_entries(const FunctionDecl& function) {
    if (!entered_.insert(&function).second) return;
    if (is_called_from_other_units(function))
      add_entry(key_of(function), function, Caller::other_unit);
    for (const Key key : virtual_keys(function)) add_entry(key, function);
  }

  void add_taken_addresses(const Stmt& code) {
    for_each_taken_address(code, [&](Key signature, const FunctionDecl& function) {
      add_entry(signature, function);
      listings_.add(function);
    });
  }

  void add_entry(Key key, const FunctionDecl& function, Caller caller = Caller::kernel) {
    Uses uses;
    if (const FunctionDecl* definition = nullptr; function.hasBody(definition))
      uses.functions.insert(definition);
    else
      uses.keys.insert(key_of(function));
    const bool is_useless_in_kernels =
        function.getNumParams() == 0 && function.getReturnType()->isVoidType();
    add_edges(key, std::move(uses), is_useless_in_kernels ? Caller::serial_code : caller);
  }

  void add_edges(Key from, Uses direct, Caller caller) {
    const Uses uses = calls_.with_callees(std::move(direct));
    std::set<Key>& edges = edges_[from];
    edges.insert(uses.keys.begin(), uses.keys.end());
    for (const VarDecl* global : uses.globals)
      if (const Key key = add_global(*global, uses.lazy_statics.contains(global)))
        edges.insert(key);
    for (const VarDecl* lazy : uses.lazy_statics)
      if (add_initialiser(*lazy)) edges.insert(initialiser_key(*lazy));
    for (const CallExpr* call : uses.settings)
      if (!layouts_.is_left_out(*call->getDirectCallee()))
        if (const auto name = out_of_reach_.add_setting(*call, edges))
          listings_.add_setting(*name, layouts_.add(source_.ast.UnsignedLongLongTy));
    for (const FunctionDecl* function : uses.undefined) add_undefined(*function, caller);
    if (llvm::any_of(uses.functions, [&](const Decl* it) { return launchers_.contains(it); }))
      return;
    for (const Decl* function : uses.functions)
      callers_[function] = std::max(callers_.lookup(function), caller);
  }

  void add_undefined(const FunctionDecl& function, Caller caller) {
    if (safety::is_vouched_for(function)) {
      add_changed(function);
    } else if (!is_users(function)) {
      out_of_reach_.add_undefined(function, edges_);
      if (caller == Caller::kernel) interfaces_.insert(&function);
    } else if (const Key key = weaving::if_unwoven(key_of(function)); !edges_.contains(key)) {
      edges_[key] = uses_of_interface(function).keys;
    }
  }

  /// For what a function with these `uses` may share with other units.
  void add_shared(const Uses& uses) {
    // Each may have the copy of an inline function that is the first to run.
    for (const VarDecl* lazy : uses.lazy_statics)
      if (lazy->isExternallyVisible()) {
        add_global(*lazy, true);
        add_initialiser(*lazy);
      }
    for (const FunctionDecl* function : uses.undefined)
      if (is_users(*function)) interfaces_.insert(function);
    for (const VarDecl* global : uses.globals)
      if (is_users(*global) && !global->getDefinition()) interfaces_.insert(global);
  }

  bool is_each_ones_own(const VarDecl& global) const {
    return layouts_.is_left_out(global) || global.getTLSKind() != VarDecl::TLS_None;
  }

  /// Whether the initialiser of a local static may read anything that can change.
  bool add_initialiser(const VarDecl& lazy) {
    if (!(is_users(lazy) || is_third_partys(lazy)) || is_each_ones_own(lazy)) return false;
    const auto [entry, is_new] = initialisers_.try_emplace(&lazy, false);
    if (!is_new) return entry->second;
    const Uses uses = calls_.with_callees(uses_of(*lazy.getAnyInitializer()));
    if (uses.globals.empty() && uses.undefined.empty()) return false;
    const Key key = initialiser_key(lazy);
    add_root({{key, layouts_.add(source_.ast.VoidTy), weaving::of_initialiser}, ""});
    add_edges(key, uses, Caller::serial_code);
    if (!listings_.add_initialiser(lazy)) out_of_reach_.add_initialiser(lazy);
    return entry->second = true;
  }

  /// The Key that code uses by naming it. Zero if its value is the same in every run.
  Key add_global(const VarDecl& global, bool is_lazy) {
    const auto [entry, is_new] = globals_.try_emplace(&global, 0);
    if (!is_new || is_each_ones_own(global)) return entry->second;
    const VarDecl& latest = *global.getMostRecentDecl();
    const VarDecl* definition = global.getDefinition();
    const bool has_known_start = is_lazy || (definition ? definition->hasConstantInitialization()
                                                        : global.getAnyInitializer() ||
                                                              latest.getType()->isIncompleteType());
    // Nothing can be put beside a third party's local, so it is worth a closer look.
    const bool is_unchanged_in_library = !is_users(global) && is_unchanged_local(global);
    const bool is_steady = (is_unchanged_in_library || latest.getType().isConstant(source_.ast)) &&
                           owns_its_value(latest.getType());
    if ((is_steady && has_known_start) || (is_unchanged_in_library && !is_set_on_first_use(global)))
      return 0;
    const unsigned type = layouts_.add(latest, latest.getType().getNonReferenceType());
    const bool is_listed = layouts_.is_opaque(type) || (is_lazy ? listings_.add_lazy(latest, type)
                                                                : listings_.add(latest, type));
    if (is_listed) {
      if (!is_steady && !layouts_.is_opaque(type))
        edges_[key_of(global)].insert(weaving::changeable_variable);
    } else if (latest.isConstexpr() && !latest.getType()->isReferenceType()) {
      return 0;
    } else if (is_users(global)) {
      return entry->second = weaving::unlisted_variable;
    } else {
      out_of_reach_.add_variable(latest);
    }
    return entry->second = key_of(global);
  }

  void add_changed(const ValueDecl& changed) {
    for (const Key key : keys_left_out(changed, calls_))
      edges_[weaving::changed_under_vouch].insert(key);
  }

  Digests finish() {
    Pointers pointers{layouts_.pointers, {}};
    for (const auto& [key, edges] : edges_) {
      out_.nodes.push_back({key, unsigned(out_.edges.size()), unsigned(edges.size())});
      llvm::append_range(out_.edges, edges);
      // Any pointer may hide behind a `void*`.
      const bool restores = edges.contains(restoring_key()) &&
                            pointers.followed.contains(indexing_key(source_.ast.VoidTy));
      std::ranges::set_intersection(edges, restores ? edges : pointers.followed,
                                    std::inserter(pointers.indexed, pointers.indexed.end()));
    }
    // Another unit's kernels may index what this one hands it.
    for (const ValueDecl* named : interfaces_)
      pointers.indexed.merge(uses_of_interface(*named).keys);
    const auto caller_of = [&](const Decl& owner, const Stmt& code) {
      return inner_statements_.contains(&code) ? Caller::kernel : callers_.lookup(&owner);
    };
    out_.follows_pointers = !pointers.followed.empty();
    const Listed listed = list_arrays(source_, program_, pointers, caller_of, out_);
    for (const QualType pointer : listed.erased) add_type(pointer, false);
    for (const VarDecl* variable : listed.variables)
      if (variable->isFileVarDecl() && variable->getTLSKind() == VarDecl::TLS_None)
        listings_.add_array(*variable);
    for (const auto& entry : roots_) out_.roots.push_back(entry.second.root);
    for (const auto& [key, text] : out_of_reach_.texts())
      out_.listings.push_back("weave_::list_out_of_reach(" + literal(key) + ", " + text + ")");
    marks_.add_to(out_);
    const auto is_digested = [&](const VarDecl& variable) {
      const CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
      return layouts_.captured.contains(&variable) || listed.variables.contains(&variable) ||
             (record && is_users(*record) && layouts_.has(variable.getType()));
    };
    initialise(source_, program_, is_digested, caller_of, out_);
    return std::move(out_);
  }

  const Source& source_;
  const Program& program_;
  Digests out_;
  const Changed changed_;
  CallGraph calls_;
  Marks marks_;
  LayoutTable layouts_;
  Listings listings_;
  std::map<Key, Start> roots_;
  Edges edges_;
  OutOfReach out_of_reach_;
  std::set<std::pair<const Type*, bool>> types_;
  std::map<const VarDecl*, Key> globals_;
  std::map<const VarDecl*, bool> initialisers_;
  /// The functions and variables of other units that this one uses.
  llvm::DenseSet<const ValueDecl*> interfaces_;
  /// What holds a join point, and so runs outside kernels, as do all its callers.
  llvm::DenseSet<const Decl*> launchers_;
  llvm::DenseMap<const Decl*, Caller> callers_;
  llvm::DenseSet<const Decl*> entered_;
  llvm::DenseSet<const Stmt*> inner_statements_;
};

} // namespace
} // namespace digest

Digests find_digests(const Source& source, const Program& program,
                     llvm::ArrayRef<const clang::Decl*> instantiations,
                     llvm::ArrayRef<const Occurrence*> points) {
  return digest::Gatherer(source, program).gather(instantiations, points);
}

} // namespace hpcweave::weaver
