#include "weaver/front/digest/digests.hpp"

#include "weaver/front/digest/arrays.hpp"
#include "weaver/front/digest/layouts.hpp"
#include "weaver/front/digest/listings.hpp"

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
  Gatherer(const Source& source, const Program& program, Diagnostics& diagnostics)
      : source_(source), program_(program), diagnostics_(diagnostics),
        changed_(find_changed_under_vouch(program)), marks_(source, program),
        layouts_(source.ast, marks_, calls_, changed_, out_), listings_(source, program, out_) {}

  Digests gather(ArrayRef<const Decl*> instantiations, ArrayRef<const Occurrence*> points) {
    for (const Occurrence* point : points) launchers_.insert(point->owner);
    add_loops(points);
    for (const Occurrence* point : points)
      if (point->kind != Pointcut::Kind::loop && point->function)
        for (const ParmVarDecl* parameter : point->function->parameters())
          add_argument(parameter->getType().getNonReferenceType());
    for (const Decl* instantiation : instantiations)
      if (const auto* record = dyn_cast<CXXRecordDecl>(instantiation)) add_wrapped_target(*record);
    for (const CXXRecordDecl* record : program_.classes) add_if_polymorphic(*record);
    for (const auto& [owner, code] : program_.code) {
      if (!is_users(*owner)) continue;
      if (const auto* function = dyn_cast<FunctionDecl>(owner)) add_entries(*function);
      add_taken_addresses(*code);
    }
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
    add_root({{key, layouts_.add(type), dynamic_name(record)}, structure_of(type)},
             record ? record->getLocation() : SourceLocation());
    if (is_read) add_edges(key, uses_of_value(type), true);
  }

  void add_root(const Start& start, SourceLocation where) {
    const auto [entry, is_new] = roots_.try_emplace(start.root.key, start);
    if (entry->second.structure == start.structure) return;
    entry->second.root.type = layouts_.add(source_.ast.VoidTy);
    diagnostics_.warning(source_.place(where),
                         "digests leave out what this holds, as its instantiations cannot be told "
                         "apart; give the types that it is made with different names");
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
      add_root({{key, layouts_.add_addresses(types), 0}, structure},
               loop->statement->getBeginLoc());
      add_edges(key, std::move(used), true);
      out_.loop_inputs[keyword] = "weave_::Inputs<" + mark + ", " + std::to_string(names.size()) +
                                  ">{{" + addresses + "nullptr}}";
    }
  }

  /// libstdc++ makes a handler for each type that a std::function is given.
  void add_wrapped_target(const CXXRecordDecl& handler) {
    if (!is_standard(&handler, {"_Function_handler"})) return;
    const std::vector<QualType> arguments = type_arguments(handler);
    const auto* signature = arguments[0]->getAs<FunctionProtoType>();
    if (!signature || (signature->getReturnType()->isVoidType() && signature->getNumParams() == 0))
      return;
    for (const CXXMethodDecl* method : handler.methods())
      if (method->getIdentifier() && method->getName() == "_M_invoke" && method->hasBody())
        add_entry(signature_key(method->getType()), *method);
    if (marks_.list(arguments[1])) add_type(arguments[1], true);
  }

  void add_if_polymorphic(const CXXRecordDecl& record) {
    if (record.isPolymorphic() && is_users(record) && !record.isAbstract() &&
        llvm::any_of(record.ctors(), [](const Decl* it) { return it->isUsed(); }) &&
        marks_.list(type_of(record)))
      add_type(type_of(record), false);
  }

  /// The ways in which code that does not see `function` may call it.
  void add_entries(const FunctionDecl& function) {
    if (!entered_.insert(&function).second) return;
    if (function.isExternallyVisible() && !function.isInlined() && !function.isMain() &&
        function.getTemplateSpecializationKind() != TSK_ImplicitInstantiation)
      add_entry(key_of(function), function);
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (!method || !method->isVirtual()) return;
    for (std::vector<const CXXMethodDecl*> waiting{method}; !waiting.empty();) {
      const CXXMethodDecl* overridden = waiting.back();
      waiting.pop_back();
      add_entry(virtual_key(*overridden), function);
      llvm::append_range(waiting, overridden->overridden_methods());
    }
  }

  void add_taken_addresses(const Stmt& code) {
    llvm::DenseSet<const Expr*> called;
    for_each_own_statement(&code, [&](const Stmt& statement) {
      if (const auto* call = dyn_cast<CallExpr>(&statement)) {
        called.insert(call->getCallee()->IgnoreParenImpCasts());
        const auto* conversion = dyn_cast_or_null<CXXConversionDecl>(call->getDirectCallee());
        if (conversion && conversion->getParent()->isLambda())
          for (const FunctionDecl* body : call_operators(*conversion->getParent()))
            add_entry(signature_key(conversion->getConversionType()->getPointeeType()), *body);
      }
      const auto* name = dyn_cast<DeclRefExpr>(&statement);
      const auto* function = name ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
      if (!function || called.contains(name)) return;
      add_entry(signature_key(function->getType()), *function);
      listings_.add(*function);
    });
  }

  void add_entry(Key key, const FunctionDecl& function) {
    Uses uses;
    if (const FunctionDecl* definition = nullptr; function.hasBody(definition))
      uses.functions.insert(definition);
    else
      uses.keys.insert(key_of(function));
    add_edges(key, std::move(uses),
              function.getNumParams() > 0 || !function.getReturnType()->isVoidType());
  }

  void add_edges(Key from, Uses direct, bool may_run_in_kernels) {
    const Uses uses = calls_.with_callees(std::move(direct));
    std::set<Key>& edges = edges_[from];
    edges.insert(uses.keys.begin(), uses.keys.end());
    for (const VarDecl* global : uses.globals)
      if (add_global(*global)) edges.insert(key_of(*global));
    if (may_run_in_kernels &&
        llvm::none_of(uses.functions, [&](const Decl* it) { return launchers_.contains(it); }))
      inner_functions_.insert(uses.functions.begin(), uses.functions.end());
  }

  /// Whether its value may differ between two runs of the program.
  bool add_global(const VarDecl& global) {
    const auto [entry, is_new] = globals_.try_emplace(&global, false);
    if (!is_new || layouts_.is_left_out(global)) return entry->second;
    const VarDecl& latest = *global.getMostRecentDecl();
    const unsigned type = layouts_.add(latest.getType().getNonReferenceType());
    const VarDecl* definition = global.getDefinition();
    if (latest.getType().isConstant(source_.ast) && layouts_.is_flat(type) &&
        (definition ? definition->hasConstantInitialization()
                    : global.getAnyInitializer() != nullptr))
      return false;
    if (!layouts_.is_opaque(type)) listings_.add(latest, type);
    return entry->second = true;
  }

  void add_changed(const ValueDecl& changed) {
    const auto* variable = dyn_cast<VarDecl>(&changed);
    if (const auto* field = dyn_cast<FieldDecl>(&changed))
      edges_[weaving::changed_under_vouch].insert(key_of(*field));
    else if (variable && !variable->hasLocalStorage())
      edges_[weaving::changed_under_vouch].insert(key_of(*variable));
  }

  Digests finish() {
    std::set<Key> indexed;
    for (const auto& [key, edges] : edges_) {
      if (edges.empty()) continue;
      out_.nodes.push_back({key, unsigned(out_.edges.size()), unsigned(edges.size())});
      llvm::append_range(out_.edges, edges);
      std::ranges::set_intersection(edges, layouts_.pointers,
                                    std::inserter(indexed, indexed.end()));
    }
    for (const auto& entry : roots_) out_.roots.push_back(entry.second.root);
    marks_.add_to(out_);
    const auto is_inner = [&](const Decl& owner, const Stmt& code) {
      return inner_functions_.contains(&owner) || inner_statements_.contains(&code);
    };
    const Variables listed = list_arrays(source_, program_, indexed, is_inner, out_);
    const auto is_digested = [&](const VarDecl& variable) {
      const CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
      return layouts_.captured.contains(&variable) || listed.contains(&variable) ||
             (record && is_users(*record) && layouts_.has(variable.getType()));
    };
    initialise(source_, program_, is_digested, is_inner, out_);
    return std::move(out_);
  }

  const Source& source_;
  const Program& program_;
  Diagnostics& diagnostics_;
  Digests out_;
  const Changed changed_;
  CallGraph calls_;
  Marks marks_;
  LayoutTable layouts_;
  Listings listings_;
  std::map<Key, Start> roots_;
  std::map<Key, std::set<Key>> edges_;
  std::set<std::pair<const Type*, bool>> types_;
  std::map<const VarDecl*, bool> globals_;
  /// What holds a join point, and so runs outside kernels, as do all its callers.
  llvm::DenseSet<const Decl*> launchers_;
  llvm::DenseSet<const Decl*> inner_functions_, entered_;
  llvm::DenseSet<const Stmt*> inner_statements_;
};

} // namespace
} // namespace digest

Digests find_digests(const Source& source, const Program& program,
                     llvm::ArrayRef<const clang::Decl*> instantiations,
                     llvm::ArrayRef<const Occurrence*> points, Diagnostics& diagnostics) {
  return digest::Gatherer(source, program, diagnostics).gather(instantiations, points);
}

} // namespace hpcweave::weaver
