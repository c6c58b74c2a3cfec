#include "weaver/front/digest/captures.hpp"

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/spelling.hpp"
#include "weaver/front/uses.hpp"
#include "weaver/front/walk.hpp"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

/// The same in all instantiations.
SourceLocation place_of(const ValueDecl* variable) {
  return variable ? variable->getLocation() : SourceLocation();
}

const ValueDecl* variable_of(const LambdaCapture& capture) {
  return capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
}

/// The call operator as the text has it, before any template around it is instantiated.
const FunctionDecl& written_operator(const CXXRecordDecl& closure) {
  const FunctionTemplateDecl* generic = closure.getDependentLambdaCallOperator();
  if (!generic) return written_definition(*closure.getLambdaCallOperator());
  while (generic->getInstantiatedFromMemberTemplate())
    generic = generic->getInstantiatedFromMemberTemplate();
  return *generic->getTemplatedDecl();
}

using ByPlace = llvm::MapVector<SourceLocation, const ValueDecl*>;

/// Adds the outer variables that the text of `code` names, other than constants.
void add_named_outside(const Stmt* code, const FunctionDecl& lambda, ByPlace& named) {
  if (!code || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr>(code)) return;
  if (isa<CXXThisExpr>(code)) named.insert({{}, nullptr});
  if (const auto* name = dyn_cast<DeclRefExpr>(code)) {
    const ValueDecl* outer = name->getDecl();
    const VarDecl* variable = outer->getPotentiallyDecomposedVarDecl();
    if (isa<VarDecl, BindingDecl>(outer) && variable && variable->hasLocalStorage() &&
        !lambda.Encloses(variable->getDeclContext()) && !is_constant(*outer) &&
        !name->isNonOdrUse())
      named.insert({place_of(outer), outer});
  }
  for (const Stmt* child : code->children()) add_named_outside(child, lambda, named);
}

/// Finds the outer constants that a lambda names, in its types too, and that it can be made to
/// capture.
class OuterConstants : public RecursiveASTVisitor<OuterConstants> {
public:
  explicit OuterConstants(const FunctionDecl& lambda) : lambda_(lambda) {
    TraverseStmt(lambda.getBody());
  }

  void add_to(ByPlace& named) const {
    for (const auto& [variable, is_barred] : found_)
      if (!is_barred) named.insert({place_of(variable), variable});
  }

  /// Whether g++ may capture one in a way that we cannot foresee.
  bool divide_compilers() const { return divide_compilers_; }

  // Once g++ has captured a constant, an inner lambda that captures nothing can no longer name it.
  bool TraverseLambdaExpr(LambdaExpr* inner) {
    const llvm::SaveAndRestore barred(bars_, bars_ || inner->getCaptureDefault() == LCD_None);
    const llvm::SaveAndRestore nested(is_in_inner_, true);
    return RecursiveASTVisitor::TraverseLambdaExpr(inner);
  }
  // g++ may drop the operand that a constant rules out, and with it some captures.
  bool VisitConditionalOperator(ConditionalOperator* choice) { return decides(choice->getCond()); }
  bool VisitBinaryOperator(BinaryOperator* both) {
    return !both->isLogicalOp() || decides(both->getLHS());
  }
  bool VisitDeclRefExpr(DeclRefExpr* name) {
    const auto* variable = dyn_cast<VarDecl>(name->getDecl());
    if (!variable || !variable->hasLocalStorage() || !is_constant(*variable) ||
        !can_capture(*variable))
      return true;
    found_[variable] |= bars_;
    const bool is_nested =
        is_in_inner_ || variable->getDeclContext() != lambda_.getParent()->getParent();
    divide_compilers_ |= is_nested || (variable->getType()->isArrayType() && name->isNonOdrUse());
    return true;
  }

private:
  bool decides(const Expr* condition) {
    bool names_constant = false, names_variable = false;
    for_each_statement(condition, [&](const Stmt& part) {
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      if (!variable) return;
      names_variable |= !is_constant(*variable);
      names_constant |=
          is_constant(*variable) && variable->hasLocalStorage() && can_capture(*variable);
    });
    divide_compilers_ |= names_constant && !names_variable;
    return true;
  }

  /// Whether it lies outside, and all that lies between are lambdas with a default capture.
  bool can_capture(const VarDecl& variable) const {
    if (lambda_.Encloses(variable.getDeclContext())) return false;
    for (const DeclContext* scope = &lambda_; !scope->Encloses(variable.getDeclContext());
         scope = scope->getParent()) {
      const auto* record = dyn_cast<CXXRecordDecl>(scope);
      if (record && (!record->isLambda() || record->getLambdaCaptureDefault() == LCD_None))
        return false;
    }
    return true;
  }

  const FunctionDecl& lambda_;
  llvm::MapVector<const VarDecl*, bool> found_;
  bool bars_ = false, is_in_inner_ = false, divide_compilers_ = false;
};

bool calls_hpcweave(const Stmt* code) {
  if (!code) return false;
  const auto* call = dyn_cast<CallExpr>(code);
  return (call && call->getDirectCallee() && is_hpcweaves(*call->getDirectCallee())) ||
         llvm::any_of(code->children(), calls_hpcweave);
}

/// Units that include these headers do not link unless all are woven alike.
bool includes_runtime(StringRef text) {
  constexpr std::array headers{"env", "store", "sgrid", "usgrid", "particle", "coupling"};
  return llvm::any_of(headers, [&](const char* header) {
    return text.contains(std::string("\n#include <hpcweave/") + header);
  });
}

/// Whether a unit that is not woven may have the same closure, from the same header. The linker
/// then mixes their copies of its code, so pins must not change its members or their order.
bool may_be_in_plain_units(const CXXRecordDecl& closure) {
  const SourceManager& sources = closure.getASTContext().getSourceManager();
  const FunctionDecl* function = nullptr;
  for (const DeclContext* scope = closure.getParent(); scope; scope = scope->getParent())
    if (const auto* outer = dyn_cast<FunctionDecl>(scope)) function = outer;
  const FileID file = sources.getFileID(sources.getExpansionLoc(closure.getLocation()));
  return !sources.isInMainFile(closure.getLocation()) && is_users(closure) &&
         !(function && (!function->isExternallyVisible() || calls_hpcweave(function->getBody()))) &&
         !includes_runtime(sources.getBufferData(file));
}

/// The program is shown the real compiler's macros.
bool is_compiled_by_clang(const ASTContext& ast) {
  return ast.Idents.get("__clang__").hasMacroDefinition();
}

/// Whether g++ takes the values of its operands while a generic lambda is still a template.
bool folds_operands(const Stmt& code) {
  const auto* expression = dyn_cast<Expr>(&code);
  if (!expression) return !isa<DeclStmt>(code);
  const auto* binary = dyn_cast<BinaryOperator>(&code);
  return !expression->isTypeDependent() &&
         (binary ? binary->getOpcode() != BO_Assign
                 : isa<UnaryOperator, ConditionalOperator, ArraySubscriptExpr>(code));
}

bool is_value_of_name(const Stmt* code) {
  const auto* value = dyn_cast_or_null<Expr>(code);
  if (!value || !value->isPRValue() || value->getType()->isPointerType()) return false;
  value = value->IgnoreImpCasts();
  while (const auto* member = dyn_cast<MemberExpr>(value)) value = member->getBase();
  return isa<DeclRefExpr>(value);
}

/// Adds what a generic lambda names without having it folded. g++ captures such constants.
void add_unfolded(const Stmt* code, llvm::DenseSet<SourceLocation>& places) {
  if (!code || isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr>(code))
    return;
  if (const auto* declarations = dyn_cast<DeclStmt>(code))
    if (const auto* variable = dyn_cast<VarDecl>(*declarations->decl_begin()))
      if (is_constant(*variable)) return;
  if (const auto* name = dyn_cast<DeclRefExpr>(code)) places.insert(place_of(name->getDecl()));
  for (const Stmt* child : code->children())
    if (!folds_operands(*code) || !is_value_of_name(child)) add_unfolded(child, places);
}

/// What g++ captures by itself, in the order of the text. `candidates` has all that it might.
ByPlace captured_by_gxx(ArrayRef<const CXXRecordDecl*> closures, const ByPlace& candidates) {
  llvm::DenseSet<SourceLocation> needed;
  for (const CXXRecordDecl* closure : closures)
    if (closure->isGenericLambda())
      add_unfolded(closure->getLambdaCallOperator()->getBody(), needed);
    else
      for (const LambdaCapture& it : closure->captures()) needed.insert(place_of(variable_of(it)));

  ByPlace captured;
  const auto add = [&](SourceLocation place) {
    const auto found = candidates.find(place);
    if (found != candidates.end() &&
        (!found->second || !is_constant(*found->second) || needed.contains(place)))
      captured.insert(*found);
  };
  for_each_statement(written_operator(*closures.front()).getBody(), [&](const Stmt& part) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&part)) add(place_of(name->getDecl()));
    if (isa<CXXThisExpr>(part)) add(place_of(nullptr));
  });
  for (const auto& [place, variable] : candidates) add(place);
  return captured;
}

/// What a variable of the text has become around `closure`. A pack becomes any number.
std::vector<const ValueDecl*> instances_around(const CXXRecordDecl& closure, SourceLocation place) {
  std::vector<const ValueDecl*> found;
  const auto consider = [&](const Decl* declaration) {
    if (isa_and_nonnull<VarDecl, BindingDecl>(declaration) && declaration->getLocation() == place &&
        !llvm::is_contained(found, declaration))
      found.push_back(cast<ValueDecl>(declaration));
  };
  for (const DeclContext* scope = closure.getParent(); scope && found.empty();
       scope = scope->getParent()) {
    if (const auto* function = dyn_cast<FunctionDecl>(scope)) {
      llvm::for_each(function->parameters(), consider);
      if (found.empty()) llvm::for_each(function->decls(), consider);
    } else if (isa<CapturedDecl>(scope)) {
      llvm::for_each(scope->decls(), consider);
    } else if (const auto* outer = dyn_cast<CXXRecordDecl>(scope); outer && outer->isLambda()) {
      for (const LambdaCapture& capture : outer->captures()) consider(variable_of(capture));
    }
  }
  return found;
}

} // namespace

bool is_constant(const ValueDecl& declaration) {
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (!variable || variable->getType()->isReferenceType()) return false;
  return variable->isConstexpr() ||
         (variable->getType().isConstQualified() && variable->hasInit() &&
          variable->getType()->isIntegralOrEnumerationType() &&
          variable->isUsableInConstantExpressions(variable->getASTContext()));
}

std::optional<Pins> pins_of(ArrayRef<const CXXRecordDecl*> closures) {
  const CXXRecordDecl& first = *closures.front();
  if (first.getLambdaCaptureDefault() == LCD_None) return Pins();
  ByPlace named;
  const FunctionDecl& written = written_operator(first);
  const OuterConstants constants(written);
  const bool is_shared = may_be_in_plain_units(first);
  if (is_shared && constants.divide_compilers()) return std::nullopt;
  const bool follows_clang = is_shared && is_compiled_by_clang(first.getASTContext());
  if (!follows_clang) {
    if (&written != first.getLambdaCallOperator())
      add_named_outside(written.getBody(), written, named);
    constants.add_to(named);
  }
  for (const CXXRecordDecl* closure : closures)
    for (const LambdaCapture& capture : closure->captures()) {
      if (capture.capturesVLAType()) return std::nullopt;
      named.insert({place_of(variable_of(capture)), variable_of(capture)});
    }
  if (is_shared && !follows_clang) named = captured_by_gxx(closures, named);
  for (const LambdaCapture& capture : first.captures())
    if (capture.isExplicit()) named.erase(place_of(variable_of(capture)));

  Pins pins;
  for (const auto& [place, variable] : named) {
    if (variable && !variable->getIdentifier()) return std::nullopt;
    pins.push_back(variable);
  }
  std::ranges::stable_partition(pins, [](auto* it) { return !it || !it->isParameterPack(); });
  return pins;
}

std::string pinning_code(const Pins& pins) {
  std::string text;
  for (const ValueDecl* variable : pins)
    text += "weave_::pin(" + (variable ? variable->getName().str() : "*this") +
            (variable && variable->isParameterPack() ? "...); " : "); ");
  return text;
}

std::optional<std::vector<Capture>> captures_of(const CXXRecordDecl& closure,
                                                const std::optional<Pins>& pins) {
  const ASTContext& ast = closure.getASTContext();
  if (!pins) return std::nullopt;
  std::vector<Capture> captures;
  for (const auto [capture, field] : llvm::zip(closure.captures(), closure.fields()))
    if (capture.isExplicit())
      captures.push_back({variable_of(capture),
                          capture.getCaptureKind() == LCK_This
                              ? ast.getLValueReferenceType(field->getType()->getPointeeType())
                              : field->getType()});

  for (const ValueDecl* pin : *pins) {
    if (!pin) {
      const QualType self = this_type(*closure.getLambdaCallOperator());
      if (self.isNull()) return std::nullopt;
      captures.push_back({nullptr, ast.getLValueReferenceType(self)});
      continue;
    }
    const std::vector<const ValueDecl*> variables = instances_around(closure, pin->getLocation());
    if (variables.size() != 1 && !pin->isParameterPack()) return std::nullopt;
    for (const ValueDecl* variable : variables) {
      const QualType type = variable->getType().getNonReferenceType();
      const bool is_copy =
          closure.getLambdaCaptureDefault() == LCD_ByCopy && !type->isFunctionType();
      captures.push_back({variable, is_copy ? type : ast.getLValueReferenceType(type)});
    }
  }
  return captures;
}

} // namespace hpcweave::weaver::digest
