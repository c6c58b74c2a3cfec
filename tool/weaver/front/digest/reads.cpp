#include "weaver/front/digest/reads.hpp"

#include "safety/knowledge.hpp"
#include "safety/self_containment.hpp"
#include "weaver/front/digest/iterators.hpp"
#include "weaver/front/digest/statics.hpp"

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

bool is_assertion(const Stmt& code) {
  const auto* choice = dyn_cast<ConditionalOperator>(&code);
  const auto* call = choice ? dyn_cast<CallExpr>(choice->getFalseExpr()) : nullptr;
  const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && callee->getName() == "__assert_fail";
}

class UseFinder {
public:
  explicit UseFinder(Uses& uses) : uses_(uses) {}

  /// The pointers that the standard library and hpcweave index are their own.
  void add_code(const Stmt* code, bool is_programs_code) {
    is_in_programs_code_ = is_programs_code;
    visit(code);
  }

  void add_interface(const ValueDecl& named) {
    is_unseen_ = true;
    const auto* function = dyn_cast<FunctionDecl>(&named);
    add_whole(function ? function->getReturnType() : named.getType(), true);
    if (!function) return;
    for (const ParmVarDecl* parameter : function->parameters())
      add_whole(parameter->getType(), true);
    if (const auto* method = dyn_cast<CXXMethodDecl>(function); method && method->isInstance())
      add_whole(type_of(*method->getParent()), true);
  }

  /// `is_handed_over` also takes in what pointers lead to, and what callables use.
  void add_whole(QualType type, bool is_handed_over) {
    const Type* plain = type->getBaseElementTypeUnsafe()->getUnqualifiedDesugaredType();
    if (!wholes_.insert(plain).second) return;
    if (plain->isPointerType() || plain->isReferenceType()) {
      if (is_handed_over) add_whole(plain->getPointeeType(), true);
      if (is_unseen_ && plain->isPointerType() && !plain->getPointeeType()->isRecordType())
        uses_.keys.insert(indexing_key(plain->getPointeeType()));
      return;
    }
    if (plain->isFunctionType()) uses_.keys.insert(signature_key(QualType(plain, 0)));
    const CXXRecordDecl* record = plain->getAsCXXRecordDecl();
    if (const RecordDecl* structure = plain->getAsRecordDecl(); structure && !record)
      add_fields(*structure, is_handed_over);
    // The target of a std::function is read by its own type, once that is known.
    if (!record || !record->hasDefinition() || is_standard(record, {"function"})) return;

    const std::vector<const FunctionDecl*> operators = call_operators(*record);
    if (is_handed_over && (record->isLambda() || (!operators.empty() && !is_unseen_))) {
      for (const FunctionDecl* function : operators) add_function(*function);
      return;
    }
    if (is_standard(*record)) {
      for (const QualType argument : type_arguments(*record)) add_whole(argument, is_handed_over);
      return;
    }
    for (const CXXBaseSpecifier& base : record->bases()) add_whole(base.getType(), is_handed_over);
    add_fields(*record, is_handed_over);
  }

private:
  void add_fields(const RecordDecl& record, bool is_handed_over) {
    for (const FieldDecl* field : record.fields()) {
      add_field(*field);
      if (field->getType()->isPointerType()) uses_.keys.insert(passing_key(*field));
      add_whole(field->getType(), is_handed_over);
    }
  }

  void visit(const Stmt* code) {
    if (!code || is_assertion(*code) ||
        isa<CXXThrowExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, RequiresExpr>(code))
      return;
    if (const auto* lambda = dyn_cast<LambdaExpr>(code)) {
      for (const Expr* value : lambda->capture_inits()) visit(value);
      return;
    }
    if (const auto* branch = dyn_cast<IfStmt>(code); branch && branch->isConstexpr())
      if (const auto* known = dyn_cast<ConstantExpr>(branch->getCond());
          known && known->hasAPValueResult()) {
        visit(branch->getInit());
        return visit(known->getResultAsAPSInt().getBoolValue() ? branch->getThen()
                                                               : branch->getElse());
      }
    if (const auto* declarations = dyn_cast<DeclStmt>(code))
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration))
          if (is_set_on_first_use(*variable)) uses_.lazy_statics.insert(variable);
    if (const auto* region = dyn_cast<CapturedStmt>(code)) visit(region->getCapturedStmt());
    if (const auto* expression = dyn_cast<Expr>(code)) {
      visit_names(*expression);
      visit_passing(*expression);
      if (is_in_programs_code_) visit_pointers(*expression);
    }
    for (const Stmt* child : code->children()) visit(child);
  }

  void visit_names(const Expr& code) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&code)) {
      const auto* variable = dyn_cast<VarDecl>(name->getDecl());
      // A constant needs no capture, but may refer to a global.
      if (variable && variable->hasLocalStorage() && name->isNonOdrUse())
        return variable->getType()->isArithmeticType() ? void() : visit(variable->getInit());
      add_named(*name->getDecl());
    } else if (const auto* member = dyn_cast<MemberExpr>(&code)) {
      add_named(*member->getMemberDecl());
    } else if (isa<CXXThisExpr>(code)) {
      uses_.locals.insert(nullptr);
    } else if (const auto* call = dyn_cast<CallExpr>(&code)) {
      visit_call(*call);
    } else if (const auto* construction = dyn_cast<CXXConstructExpr>(&code)) {
      // Of a copy, only the fields count that are read later.
      if (!construction->getConstructor()->isDefaulted() || construction->getNumArgs() == 0)
        add_function(*construction->getConstructor());
    } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&code)) {
      add_function(*inherited->getConstructor());
    } else if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&code)) {
      visit(argument->getExpr());
    } else if (const auto* given = dyn_cast<CXXDefaultInitExpr>(&code)) {
      visit(given->getExpr());
    } else if (const auto* bits = dyn_cast<BuiltinBitCastExpr>(&code)) {
      add_whole(bits->getSubExpr()->getType(), false);
    } else if (const auto* access = dyn_cast<BinaryOperator>(&code);
               access && access->isPtrMemOp()) {
      const QualType member = access->getRHS()->getType(), object = access->getLHS()->getType();
      if (member->isMemberFunctionPointerType())
        uses_.keys.insert(signature_key(member->getPointeeType()));
      else
        add_whole(object->isPointerType() ? object->getPointeeType() : object, false);
    }
  }

  /// An expression is visited before its operands.
  void visit_passing(const Expr& code) {
    const auto* member = dyn_cast<MemberExpr>(&code);
    const auto* name = dyn_cast<DeclRefExpr>(&code);
    if ((member || name) && code.getType()->isPointerType() && !only_followed_.contains(&code))
      uses_.keys.insert(passing_key(member ? *member->getMemberDecl() : *name->getDecl()));

    const auto* unary = dyn_cast<UnaryOperator>(&code);
    const auto* binary = dyn_cast<BinaryOperator>(&code);
    const auto* conversion = dyn_cast<CastExpr>(&code);
    if (member || (unary && unary->getOpcode() == UO_Deref) || (binary && binary->isEqualityOp()) ||
        (conversion && conversion->getCastKind() == CK_PointerToBoolean))
      for (const Stmt* operand : code.children())
        only_followed_.insert(cast<Expr>(operand)->IgnoreParenImpCasts());
  }

  void visit_call(const CallExpr& call) {
    const QualType callee = call.getCallee()->getType();
    if (!call.getDirectCallee() && callee->isFunctionPointerType())
      uses_.keys.insert(signature_key(callee->getPointeeType()));
    if (call.getDirectCallee() && is_getenv(*call.getDirectCallee())) uses_.settings.insert(&call);
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.getDirectCallee());
    if (!method) return;
    const CXXRecordDecl* record = method->getParent();
    // What is assigned may become a value of a field, all of it.
    if (method->isTrivial() && method->getOverloadedOperator() == OO_Equal)
      add_whole(type_of(*record), false);
    if (method->getIdentifier() && method->getName().ends_with("begin") && is_standard(*record))
      uses_.keys.insert(iteration_key(type_of(*record)));
    if (is_standard(*record) &&
        llvm::is_contained({OO_PlusPlus, OO_MinusMinus}, method->getOverloadedOperator()))
      uses_.keys.insert(iteration_key(type_of(*record)));
    if (method->getOverloadedOperator() == OO_Subscript &&
        is_standard(record, {"unique_ptr", "__shared_ptr_access"}))
      uses_.keys.insert(indexing_key(call.getType()));
  }

  void visit_pointers(const Expr& code) {
    const Expr* pointer = nullptr;
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(&code))
      pointer = element->getBase()->IgnoreParenImpCasts();
    else if (const auto* sum = dyn_cast<BinaryOperator>(&code))
      pointer = sum->isAdditiveOp() || sum->isCompoundAssignmentOp() ? sum : nullptr;
    else if (const auto* step = dyn_cast<UnaryOperator>(&code))
      pointer = step->isIncrementDecrementOp() ? step : nullptr;
    if (pointer && pointer->getType()->isPointerType())
      uses_.keys.insert(indexing_key(pointer->getType()->getPointeeType()));
    if (const QualType element = iterated_element(code.getType()); !element.isNull())
      uses_.keys.insert(iteration_key(element));
    if (const auto* call = dyn_cast<CallExpr>(&code))
      visit_lent_pointers(call->getDirectCallee(), {call->getArgs(), call->getNumArgs()});
    if (const auto* made = dyn_cast<CXXConstructExpr>(&code))
      visit_lent_pointers(made->getConstructor(), {made->getArgs(), made->getNumArgs()});

    const auto* conversion = dyn_cast<CastExpr>(&code);
    const QualType from = conversion ? conversion->getSubExpr()->getType() : QualType();
    if (conversion && conversion->getCastKind() == CK_LValueBitCast) add_whole(from, false);
    if (conversion && conversion->getCastKind() == CK_BitCast && from->isPointerType()) {
      add_whole(from->getPointeeType(), false);
      if (!conversion->getType()->isVoidPointerType()) add_lent(*conversion->getSubExpr());
    }
    if (conversion && conversion->getCastKind() == CK_BitCast && from->isVoidPointerType())
      uses_.keys.insert(restoring_key());
  }

  /// A library may index the pointers that it is given, as `strcmp` and `std::accumulate` do.
  void visit_lent_pointers(const FunctionDecl* callee, ArrayRef<const Expr*> arguments) {
    if (!callee || safety::author_of(*callee) != safety::Author::system) return;
    for (const Expr* argument : arguments)
      if (argument->isPRValue()) add_lent(*argument);
  }

  void add_lent(const Expr& pointer) {
    const Expr* given = pointer.IgnoreParenImpCasts();
    if (!given->getType()->isPointerType() || isa<UnaryOperator, CXXThisExpr>(given)) return;
    uses_.keys.insert(indexing_key(given->getType()->getPointeeType()));
    if (given->getType()->isVoidPointerType()) uses_.keys.insert(restoring_key());
  }

  /// The C names that the standard library uses for itself, as of threads, are not the program's.
  template <class Named> bool is_programs(const Named& named) const {
    return is_users(named) ||
           (is_third_partys(named) && (is_in_programs_code_ || !named.isExternC()));
  }

  void add_named(const ValueDecl& named) {
    if (const auto* field = dyn_cast<FieldDecl>(&named)) {
      add_field(*field);
    } else if (const auto* function = dyn_cast<FunctionDecl>(&named)) {
      add_function(*function);
    } else if (const auto* binding = dyn_cast<BindingDecl>(&named)) {
      if (uses_.locals.insert(binding)) visit(binding->getBinding());
    } else if (const auto* variable = dyn_cast<VarDecl>(&named)) {
      if (variable->hasLocalStorage())
        uses_.locals.insert(variable);
      else if (is_programs(*variable))
        uses_.globals.insert(variable->getCanonicalDecl());
    }
  }

  void add_field(const FieldDecl& field) {
    if (!is_hpcweaves(field) && !is_standard(field)) uses_.keys.insert(key_of(field));
  }

  void add_function(const FunctionDecl& function) {
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (method && method->isVirtual() && !is_standard(*method))
      uses_.keys.insert(virtual_key(*method));
    const FunctionDecl* definition = nullptr;
    if (!function.hasBody(definition)) {
      if (!is_programs(function)) return;
      uses_.keys.insert(key_of(function));
      if (!function.isPureVirtual()) uses_.undefined.insert(function.getCanonicalDecl());
    } else if (definition->isTemplateInstantiation() || method ||
               safety::author_of(*definition) != safety::Author::system ||
               is_programs(*definition)) {
      uses_.functions.insert(definition);
    }
  }

  Uses& uses_;
  bool is_in_programs_code_ = false;
  /// Whether the code is out of sight, and so is taken to index any pointer but one to a class.
  bool is_unseen_ = false;
  llvm::DenseSet<const Expr*> only_followed_;
  llvm::DenseSet<const Type*> wholes_;
};

} // namespace

Uses uses_of(const Stmt& code) {
  Uses uses;
  UseFinder(uses).add_code(&code, true);
  return uses;
}

Uses uses_of_value(QualType type) {
  Uses uses;
  UseFinder(uses).add_whole(type, true);
  return uses;
}

Uses uses_of_interface(const ValueDecl& named) {
  Uses uses;
  UseFinder(uses).add_interface(named);
  return uses;
}

std::vector<const FunctionDecl*> call_operators(const CXXRecordDecl& record) {
  std::vector<const FunctionDecl*> found;
  safety::add_call_operators(record, found);
  return found;
}

const Uses& CallGraph::own_uses(const FunctionDecl& function) {
  const auto [entry, is_new] = uses_.try_emplace(&function);
  if (!is_new) return entry->second;
  UseFinder finder(entry->second);
  const bool is_programs_code = !is_standard(function) && !is_hpcweaves(function);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer* part : constructor->inits())
      finder.add_code(part->getInit(), is_programs_code);
  finder.add_code(function.getBody(), is_programs_code);
  return entry->second;
}

Uses CallGraph::with_callees(Uses uses) {
  for (std::size_t next = 0; next < uses.functions.size(); ++next) {
    const Uses& more = own_uses(*uses.functions[next]);
    uses.keys.insert(more.keys.begin(), more.keys.end());
    uses.functions.set_union(more.functions);
    uses.globals.set_union(more.globals);
    uses.undefined.set_union(more.undefined);
    uses.lazy_statics.set_union(more.lazy_statics);
    uses.settings.set_union(more.settings);
  }
  return uses;
}

} // namespace hpcweave::weaver::digest
