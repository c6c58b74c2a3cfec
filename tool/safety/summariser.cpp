#include "summariser.hpp"

#include "complaints.hpp"
#include "knowledge.hpp"
#include "program.hpp"
#include "survey.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace hpcweave::safety {

using namespace clang;

namespace {

std::string key_of(const FieldDecl& field) {
  if (const LambdaCapture* capture = capture_in(field))
    return "::" + (capture->capturesVariable() ? capture->getCapturedVar()->getName().str() : "");
  const std::string name =
      field.getIdentifier() ? field.getName().str() : std::to_string(field.getFieldIndex());
  return (field.getParent()->getIdentifier() ? field.getParent()->getName().str() : "_") +
         "::" + name;
}

/// The name is all that a linker can show to whoever links without hpcweave-c++.
std::string proof_for(const Summary& summary, const Effects::Call& call) {
  std::string place = llvm::sys::path::filename(call.trail[0]).str();
  std::ranges::replace_if(place, [](char c) { return !llvm::isAlnum(c); }, '_');
  return proof_prefix.str() + "_at_" + place +
         "__link_with_hpcweave_cxx_and_its_aspects_or_mark_the_call_HPCWEAVE_PARALLEL_SAFE__" +
         llvm::utohexstr(llvm::xxh3_64bits(embedding_text(summary)));
}

bool is_pointer_to_code(QualType type) {
  return type->isFunctionPointerType() || type->isMemberFunctionPointerType();
}

} // namespace

/// Numbers the objects that a summary mentions, and all that those lead to.
class Summariser::Graph {
public:
  NodeIndex add(const Object* object) {
    return indices_.insert({object, NodeIndex(indices_.size())}).first->second;
  }

  Nodes add(const Places& places) {
    Nodes nodes;
    for (const Object* object : places) nodes.push_back(add(object));
    return nodes;
  }

  std::vector<Node> nodes(Summariser& names) {
    std::vector<Node> nodes;
    while (nodes.size() < indices_.size())
      nodes.push_back(node_for(*indices_.begin()[nodes.size()].first, names));
    for (const Node& node : nodes)
      for (const Node::Field& field : node.fields) nodes[field.node].kind = Node::derived;
    return nodes;
  }

private:
  Node node_for(const Object& object, Summariser& names) {
    Node node;
    switch (object.owner) {
    case Owner::body: node.kind = Node::local; break;
    case Owner::shared: node.kind = Node::shared; break;
    case Owner::granted: node.kind = Node::granted; break;
    case Owner::unknown: node.kind = Node::derived; break;
    }
    if (object.name)
      node.declaration = {names.place(object.name->getLocation()), object.name->getNameAsString()};
    if (object.function) node.function = names.target_of(*object.function);
    for (const auto& [field, part] : object.fields)
      node.fields.push_back({key_of(*field), add(part)});
    node.pointees = add(object.pointees);
    if (object.loaded) node.loaded = {add(object.loaded)};
    return node;
  }

  llvm::MapVector<const Object*, NodeIndex> indices_;
};

void Summariser::add_kernel(const Interpreter& kernel, ArrayRef<Hazard> hazards) {
  summary_.kernels.push_back(effects_of(kernel, hazards));
}

Summary Summariser::finish() {
  for_each_declaration(unit_, [&](const Decl& declaration) {
    if (author_of(declaration) != Author::user) return;
    if (const auto* record = dyn_cast<CXXRecordDecl>(&declaration)) add_overrides(*record);
    if (const auto* variable = dyn_cast<VarDecl>(&declaration)) add_pointers(variable->getInit());
    if (const auto* field = dyn_cast<FieldDecl>(&declaration))
      add_pointers(field->getInClassInitializer());

    if (isa<FunctionDecl, VarDecl>(declaration)) add_carrier(cast<ValueDecl>(declaration));

    const auto* function = dyn_cast<FunctionDecl>(&declaration);
    if (!function || !function->doesThisDeclarationHaveABody()) return;
    add_pointers(function->getBody());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer* part : constructor->inits()) add_pointers(part->getInit());
    // Any other function is defined in each unit that calls it.
    if (!isDiscardableGVALinkage(unit_.GetGVALinkageForFunction(function)) && !function->isMain())
      add_function(*function, {});
  });
  for_each_wrapped_callable(unit_, [&](QualType wrapper, QualType callable, SourceLocation where) {
    add_wrapped(wrapper, callable, where);
  });
  for (const Effects& kernel : summary_.kernels)
    for (const Effects::Call& call : kernel.calls)
      if (summary_.proof.empty() && !call.is_trusted) summary_.proof = proof_for(summary_, call);
  return std::move(summary_);
}

Effects Summariser::effects_of(const Interpreter& interpreter, ArrayRef<Hazard> hazards) {
  const SourceManager& sources = unit_.getSourceManager();
  Effects effects;
  for (const Hazard& fault : faults_among(hazards)) {
    Complaint complaint = complain(fault, sources);
    effects.faults.push_back(
        {std::move(complaint.error.text), std::move(complaint.notes[0]), trail_of(fault, sources)});
  }
  if (!effects.faults.empty()) return effects;

  Graph graph;
  effects.self = graph.add(interpreter.unknown_self());
  effects.parameters = graph.add(interpreter.unknown_parameters());
  effects.result = graph.add(interpreter.result());
  for (const Hazard& hazard : hazards) {
    if (hazard.written)
      effects.writes.push_back({graph.add(hazard.written), trail_of(hazard, sources)});
    else
      effects.calls.push_back(call_of(hazard, graph));
  }
  effects.nodes = graph.nodes(*this);
  return effects;
}

Effects::Call Summariser::call_of(const Hazard& hazard, Graph& graph) {
  const UnseenCall& unseen = *hazard.call;
  Effects::Call call;
  call.name = quoted_name(hazard.subject, "this");
  call.trail = trail_of(hazard, unit_.getSourceManager());
  if (unseen.kind == UnseenCall::Kind::indirect) {
    call.kind = is_type_erased_callable(unseen.type) ? call.wrapper : call.pointer;
    call.callee = family_of(unseen.type);
  } else {
    const auto& callee = *cast<FunctionDecl>(unseen.name);
    call.kind = unseen.kind == UnseenCall::Kind::direct ? call.direct : call.virtual_method;
    call.callee = call.kind == call.direct ? symbol_of(callee) : target_of(callee);
  }
  call.is_trusted = unseen.is_trusted;
  call.targets = graph.add(unseen.targets);
  call.self = graph.add(unseen.self);
  for (const Places& argument : unseen.arguments) call.arguments.push_back(graph.add(argument));
  call.result = graph.add(unseen.result);
  return call;
}

/// The library's functions have no line of their own to be blamed, so `named_at` stands in.
void Summariser::add_function(const FunctionDecl& function, SourceLocation named_at) {
  const bool is_known = function.hasBody() || is_vouched_for(function) ||
                        is_described_by_signature(function) || forbidden_effect(function);
  if (!is_known || !added_.insert(function.getCanonicalDecl()).second) return;
  const bool has_own_lines = function.hasBody() && author_of(function) == Author::user;
  Interpreter interpreter(function, has_own_lines ? SourceLocation() : named_at);
  const std::vector<Hazard> hazards = interpreter.find_hazards();
  summary_.functions.push_back(effects_of(interpreter, hazards));
  summary_.functions.back().symbol = symbol_of(function);
}

void Summariser::add_member(const std::string& family, const FunctionDecl& function,
                            SourceLocation where) {
  summary_.members.push_back(
      {family, target_of(function), {place(where), quoted_name(&function, "")}, ""});
  add_function(function, where);
}

void Summariser::add_overrides(const CXXRecordDecl& record) {
  if (!record.isThisDeclarationADefinition() || !record.isPolymorphic()) return;
  const std::string trace = std::to_string(record.getName().size()) + record.getName().str();
  for (const auto& [overridden, overrider] : final_overriders(record)) {
    const std::string family = target_of(*overridden);
    // An inline method is defined wherever an object of its class is made. A member that is the
    // family itself adds only its trace.
    const bool is_callable =
        !overrider->isPureVirtual() && (overrider->hasBody() || !is_defined_on_use(*overrider));
    summary_.members.push_back({family,
                                is_callable ? symbol_of(*overrider) : family,
                                {place(overrider->getLocation()), quoted_name(overrider, "")},
                                trace});
    if (is_callable) add_function(*overrider, record.getLocation());
  }
}

/// Finds each function whose address is taken, and each pointer that is made from something else.
void Summariser::add_pointers(const Stmt* code) {
  if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) return;
  const auto add_unknown = [&](QualType type, const Expr& made) {
    summary_.members.push_back({family_of(type), "", {place(made.getExprLoc()), ""}, ""});
  };
  const Stmt* direct_callee = nullptr;
  if (const auto* name = dyn_cast<DeclRefExpr>(code)) {
    if (const auto* function = dyn_cast<FunctionDecl>(name->getDecl()))
      add_member(family_of(function->getType()), behind_pointer(*function), name->getLocation());
  } else if (const auto* conversion = dyn_cast<CastExpr>(code)) {
    if (is_pointer_to_code(conversion->getType()) && is_reinterpretation(*conversion))
      add_unknown(conversion->getType(), *conversion);
  } else if (const auto* call = dyn_cast<CallExpr>(code); call && call->getDirectCallee()) {
    const FunctionDecl& callee = *call->getDirectCallee();
    if (isa<DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts()))
      direct_callee = call->getCallee();
    if (loads_code(callee)) summary_.loads_code_at = place(call->getExprLoc());
    if (!callee.hasBody() && author_of(callee) == Author::system &&
        !is_described_by_signature(callee))
      for (const QualType carried : callables_carried_by(call->getType()))
        add_unknown(carried, *call);
  }
  for (const Stmt* child : code->children())
    if (child != direct_callee) add_pointers(child);
}

/// A unit without a summary can hand over a callable only if it names such a function or variable.
void Summariser::add_carrier(const ValueDecl& named) {
  const auto* variable = dyn_cast<VarDecl>(&named);
  if (!named.isCanonicalDecl() || !named.hasExternalFormalLinkage() || named.isImplicit() ||
      isa<CXXDeductionGuideDecl>(named) || (variable && !variable->hasGlobalStorage()))
    return;
  const auto* method = dyn_cast<CXXMethodDecl>(&named);
  const NamedDecl& owner = method ? *method->getParent() : cast<NamedDecl>(named);
  if (!owner.getIdentifier()) return;

  std::vector<QualType> carried = callables_carried_by(named.getType());
  if (method && method->isImplicitObjectMemberFunction())
    llvm::append_range(carried, callables_carried_by(method->getThisType()));
  if (carried.empty()) return;
  std::string trace = owner.getName().str();
  if (mangler_.getName(&named) != trace) trace.insert(0, std::to_string(trace.size()));
  for (const QualType type : carried)
    if (const std::string family = family_of(type); carriers_.insert(family + "@" + trace).second)
      summary_.members.push_back({family, family, {}, trace});
}

void Summariser::add_wrapped(QualType wrapper, QualType callable, SourceLocation where) {
  const std::string family = family_of(wrapper);
  const CXXRecordDecl* record = callable->getAsCXXRecordDecl();
  if (is_pointer_to_code(callable) || callable->isFunctionType() ||
      is_type_erased_callable(callable)) {
    const std::string inner = callable->isMemberPointerType() ? "" : family_of(callable);
    summary_.members.push_back({family, inner, {place(where), ""}, ""});
  } else if (!record || author_of(*record) != Author::hpcweave) {
    const std::vector<const FunctionDecl*> operators = used_call_operators(callable);
    if (operators.empty()) summary_.members.push_back({family, "", {place(where), ""}, ""});
    for (const FunctionDecl* function : operators) add_member(family, *function, where);
  }
}

std::string Summariser::symbol_of(const FunctionDecl& function) {
  std::string symbol = mangler_.getName(&function);
  if (function.isExternallyVisible()) return symbol;
  const SourceManager& sources = unit_.getSourceManager();
  const StringRef source = sources.getBufferData(sources.getMainFileID());
  return symbol + "@" + llvm::utohexstr(llvm::xxh3_64bits(source));
}

std::string Summariser::target_of(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return (method && method->isVirtual() ? virtual_family.str() : "") +
         symbol_of(behind_pointer(function));
}

/// The name is the same in C and C++, and with or without `noexcept`.
std::string Summariser::family_of(QualType callable) const {
  const bool is_wrapper = is_type_erased_callable(callable);
  QualType type = is_wrapper ? signature_of_wrapper(callable) : callable.getNonReferenceType();
  if (!type->isFunctionType()) type = type->getPointeeType();
  const auto* function = type.getCanonicalType()->castAs<FunctionType>();

  PrintingPolicy policy(unit_.getLangOpts());
  policy.SuppressTagKeyword = policy.Bool = true;
  policy.AnonymousTagLocations = false;
  std::string family = (is_wrapper ? wrapper_family : pointer_family).str() +
                       function->getReturnType().getAsString(policy);
  if (const auto* prototype = dyn_cast<FunctionProtoType>(function))
    for (const QualType parameter : prototype->param_types())
      family += "," + parameter.getAsString(policy);
  return family;
}

std::string Summariser::place(SourceLocation where) const {
  return place_of(where, unit_.getSourceManager());
}

} // namespace hpcweave::safety
