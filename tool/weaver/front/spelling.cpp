#include "weaver/front/spelling.hpp"

#include "weaver/front/names.hpp"

#include <clang/AST/TypeOrdering.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace hpcweave::weaver {

using namespace clang;

namespace {

llvm::SmallVector<TemplateArgument> flatten(llvm::ArrayRef<TemplateArgument> arguments) {
  llvm::SmallVector<TemplateArgument> flat;
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Pack)
      llvm::append_range(flat, argument.pack_elements());
    else
      flat.push_back(argument);
  }
  return flat;
}

llvm::StringRef name_of(const NamedDecl& entity) {
  const auto* tag = dyn_cast<TagDecl>(&entity);
  if (tag && tag->getTypedefNameForAnonDecl()) return tag->getTypedefNameForAnonDecl()->getName();
  return entity.getIdentifier() ? entity.getName() : "";
}

class Speller {
public:
  Speller(const ASTContext& ast, const Decl* owner, SourceLocation location)
      : ast_(ast), owner_(owner), location_(location) {}

  bool failed() const { return failed_; }

  /// Has `type` spelled as `name` from now on.
  void learn(QualType type, std::string name) {
    known_.try_emplace(type.getCanonicalType(), std::move(name));
  }

  std::string spell(QualType type) {
    type = type.getCanonicalType();
    if (const auto known = known_.find(type); known != known_.end()) return known->second;
    if (const ArrayType* array = ast_.getAsArrayType(type)) {
      const auto* sized = dyn_cast<ConstantArrayType>(array);
      return alias(spell(array->getElementType()) + "[" +
                   (sized ? std::to_string(sized->getZExtSize()) : "") + "]");
    }
    return spell_unqualified(type.getUnqualifiedType()) +
           (type.isConstQualified() ? " const" : "") +
           (type.isVolatileQualified() ? " volatile" : "");
  }

  std::string spell_scope(const DeclContext* scope) {
    if (scope->isFunctionOrMethod()) return "";
    if (scope->isTranslationUnit()) return "::";
    const auto* space = dyn_cast<NamespaceDecl>(scope);
    if (space && (space->isInline() || space->isAnonymousNamespace()))
      return spell_scope(scope->getParent()->getRedeclContext());
    return spell_entity(*cast<NamedDecl>(scope)) + "::";
  }

private:
  /// Makes a type fit where a simple name is expected.
  static std::string alias(const std::string& type) { return "::weave_::Same<" + type + ">"; }

  std::string fail() {
    failed_ = true;
    return "";
  }

  std::string spell_unqualified(QualType type) {
    if (const auto known = known_.find(type); known != known_.end()) return known->second;
    if (type->isNullPtrType()) return "decltype(nullptr)";
    if (type->isBuiltinType()) return type.getAsString(ast_.getPrintingPolicy());
    if (type->isPointerType()) return spell(type->getPointeeType()) + "*";
    if (type->isReferenceType())
      return spell(type->getPointeeType()) + (type->isLValueReferenceType() ? "&" : "&&");
    if (const auto* member = type->getAs<MemberPointerType>())
      return spell(member->getPointeeType()) + " " +
             alias(spell_entity(*member->getMostRecentCXXRecordDecl())).substr(2) + "::*";
    if (const auto* function = type->getAs<FunctionProtoType>()) return spell_function(*function);
    const TagDecl* tag = type->getAsTagDecl();
    if (!tag) return fail();
    // A function may hide a class, as stat() does.
    const bool is_hidden =
        tag->getIdentifier() &&
        llvm::any_of(tag->getDeclContext()->getRedeclContext()->lookup(tag->getDeclName()),
                     [](const NamedDecl* other) { return isa<ValueDecl>(other); });
    return (is_hidden ? tag->getKindName().str() + " " : "") + spell_entity(*tag);
  }

  std::string spell_function(const FunctionProtoType& function) {
    std::vector<std::string> parameters;
    for (const QualType parameter : function.param_types()) parameters.push_back(spell(parameter));
    if (function.isVariadic()) parameters.emplace_back("...");
    const RefQualifierKind reference = function.getRefQualifier();
    return alias(spell(function.getReturnType()) + "(" + llvm::join(parameters, ", ") + ")" +
                 (function.isConst() ? " const" : "") +
                 (reference == RQ_None     ? ""
                  : reference == RQ_LValue ? "&"
                                           : "&&") +
                 (function.isNothrow() ? " noexcept" : ""));
  }

  bool is_inside(const DeclContext* scope) const {
    if (!owner_) return false;
    const auto* inner = dyn_cast<DeclContext>(owner_);
    for (inner = inner ? inner : owner_->getDeclContext(); inner; inner = inner->getParent())
      if (inner->Equals(scope)) return true;
    return false;
  }

  std::string spell_entity(const NamedDecl& entity) {
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&entity);
    const NamedDecl& named = instance ? *instance->getSpecializedTemplate() : entity;
    const DeclContext* scope = entity.getDeclContext()->getRedeclContext();
    const SourceLocation declared = named.getCanonicalDecl()->getLocation();
    const bool is_later = location_.isValid() && declared.isValid() && !scope->isRecord() &&
                          ast_.getSourceManager().isBeforeInTranslationUnit(location_, declared);
    const bool is_restricted =
        scope->isFunctionOrMethod() || (scope->isRecord() && named.getAccessUnsafe() != AS_public);
    if (name_of(entity).empty() || (named.isImplicit() && !isa<NamespaceDecl>(named)) || is_later ||
        (is_restricted && !is_inside(scope)))
      return fail();

    std::string text = spell_scope(scope) + name_of(entity).str();
    if (!instance) return text;
    std::vector<std::string> arguments;
    for (const TemplateArgument& argument : flatten(instance->getTemplateArgs().asArray()))
      arguments.push_back(spell_argument(argument));
    return text + "<" + llvm::join(arguments, ", ") + ">";
  }

  std::string spell_argument(const TemplateArgument& argument) {
    if (argument.getKind() == TemplateArgument::Type) return spell(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Template)
      return spell_entity(*argument.getAsTemplate().getAsTemplateDecl());
    if (argument.getKind() != TemplateArgument::Integral) return fail();
    const llvm::APSInt value = argument.getAsIntegral();
    return "static_cast<" + spell(argument.getIntegralType()) + ">(" + llvm::toString(value, 10) +
           (value.isUnsigned() ? "u)" : ")");
  }

  const ASTContext& ast_;
  const Decl* owner_;
  SourceLocation location_;
  llvm::DenseMap<QualType, std::string> known_;
  bool failed_ = false;
};

/// The twin of `describe` in <hpcweave/weaving/instantiation.hpp>.
class Describer {
public:
  Describer(const ASTContext& ast, int detail, MarkOf mark_of = nullptr)
      : ast_(ast), detail_(detail), mark_of_(mark_of) {}
  /// Writes labels, and notes in `column` the classes that must be given theirs.
  Describer(const Source& source, Column& column)
      : ast_(source.ast), detail_(Column::by_labels), source_(&source), column_(&column) {}

  std::string describe_all(llvm::ArrayRef<TemplateArgument> arguments) const {
    std::string text;
    for (const TemplateArgument& argument : flatten(arguments)) {
      if (argument.getKind() == TemplateArgument::Type)
        text += describe(argument.getAsType().getCanonicalType());
      else if (argument.getKind() == TemplateArgument::Integral)
        text += std::to_string(argument.getAsIntegral().extOrTrunc(64).getZExtValue());
      else
        text += column_ ? name_of_entity(argument) : "?";
      text += ';';
    }
    return text;
  }

private:
  /// For the address of a function or a variable.
  static std::string name_of_entity(const TemplateArgument& argument) {
    if (argument.getKind() != TemplateArgument::Declaration) return "?";
    const QualType type = argument.getParamTypeForDecl();
    const bool is_address = type->isPointerType() || type->isMemberPointerType();
    return is_address ? name_of(*argument.getAsDecl()).str() : "?";
  }

  std::optional<std::string> label_of(const TagDecl& tag) const {
    const auto* record = dyn_cast_or_null<CXXRecordDecl>(tag.getDefinition());
    if (!record || isa<ClassTemplateSpecializationDecl>(record)) return std::nullopt;
    if (record->isLambda()) {
      if (record->isGenericLambda()) return std::nullopt;
      const CXXMethodDecl& call = *record->getLambdaCallOperator();
      std::string text = "(" + describe(call.getReturnType().getCanonicalType()) + ";";
      for (const QualType parameter : call.getType()->castAs<FunctionProtoType>()->param_types())
        text += describe(ast_.getCanonicalParamType(parameter)) + ";";
      return text + ")";
    }
    const auto brace = source_->find_token(record->getBraceRange().getEnd());
    if (!brace || !record->getIdentifier()) return std::nullopt;
    column_->labelled.emplace(*brace, record->getName());
    return "#" + std::to_string(source_->unit.label_at(*brace));
  }

  std::string describe(QualType type) const {
    if (type->isReferenceType())
      return describe(type->getPointeeType()) + (type->isLValueReferenceType() ? "&" : "&&");
    if (const ArrayType* array = ast_.getAsArrayType(type)) {
      const auto* sized = dyn_cast<ConstantArrayType>(array);
      return describe(array->getElementType()) + "[" +
             std::to_string(sized ? sized->getZExtSize() : 0) + "]";
    }
    if (type.hasQualifiers())
      return describe(type.getUnqualifiedType()) + (type.isConstQualified() ? " const" : "");
    if (type->isPointerType()) return describe(type->getPointeeType()) + "*";
    if (const TagDecl* tag = type->getAsTagDecl()) return describe(*tag);
    if (type->isNullPtrType()) return "std::nullptr_t";
    if (const auto* function = type->getAs<FunctionProtoType>(); function && mark_of_) {
      std::string text = describe(function->getReturnType()) + ";";
      for (const QualType parameter : function->param_types()) text += describe(parameter) + ";";
      return "(" + (function->isVariadic() ? "" : text) + ")";
    }
    const std::string name = type.getAsString(ast_.getPrintingPolicy());
    const bool is_listed = type->isBuiltinType() && !llvm::StringRef(name).contains("__") &&
                           name.front() != '_' && !type->isChar8Type();
    const bool is_wide = type->isBuiltinType() && name.ends_with("__int128");
    return is_listed || is_wide ? name : "?";
  }

  std::string describe(const TagDecl& tag) const {
    if (const auto mark = mark_of_ ? mark_of_(tag) : std::nullopt) return *mark;
    if (const auto label = column_ ? label_of(tag) : std::nullopt) return *label;
    std::string text = name_of(tag).str();
    const auto* scope = dyn_cast<NamedDecl>(tag.getDeclContext()->getRedeclContext());
    if (detail_ >= Column::by_names && scope && !isa<FunctionDecl>(scope) &&
        !name_of(*scope).empty() && !text.empty())
      text += " in " + name_of(*scope).str();
    if (detail_ == 0) return text;
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&tag);
    const bool shows_arguments = instance && is_deducible(instance->getTemplateArgs().asArray());
    return text + "<" +
           (shows_arguments ? describe_all(instance->getTemplateArgs().asArray()) : "") + ">";
  }

  /// Whether `ArgumentsOf` can take the arguments apart: those after the first are of one sort.
  static bool is_deducible(llvm::ArrayRef<TemplateArgument> arguments) {
    std::vector<bool> is_type;
    for (const TemplateArgument& argument : flatten(arguments)) {
      if (argument.getKind() == TemplateArgument::Template) return false;
      is_type.push_back(argument.getKind() == TemplateArgument::Type);
    }
    return is_type.empty() || llvm::all_equal(llvm::drop_begin(is_type));
  }

  const ASTContext& ast_;
  int detail_;
  MarkOf mark_of_;
  const Source* source_ = nullptr;
  Column* column_ = nullptr;
};

const Decl* lexical_parent(const Decl& declaration) {
  return cast_or_null<Decl>(declaration.getLexicalDeclContext());
}

/// The template parameter lists that are in scope in a written declaration, innermost first.
std::vector<const TemplateParameterList*> parameter_lists(const Decl* written) {
  std::vector<const TemplateParameterList*> lists;
  const auto add_outer_lists = [&](const auto* declaration) {
    for (unsigned i = declaration ? declaration->getNumTemplateParameterLists() : 0; i-- > 0;)
      lists.push_back(declaration->getTemplateParameterList(i));
  };
  for (; written; written = lexical_parent(*written)) {
    if (const auto* own = written->getDescribedTemplateParams()) lists.push_back(own);
    add_outer_lists(dyn_cast<DeclaratorDecl>(written));
    add_outer_lists(dyn_cast<TagDecl>(written));
  }
  std::erase_if(lists, [](const TemplateParameterList* list) { return list->asArray().empty(); });
  return lists;
}

/// The arguments of the templates that a declaration was instantiated in, innermost first.
std::vector<const TemplateArgumentList*> argument_lists(const Decl* instance) {
  std::vector<const TemplateArgumentList*> lists;
  while (instance) {
    if (const auto* function = dyn_cast<FunctionDecl>(instance)) {
      if (function->getPrimaryTemplate() && function->isTemplateInstantiation())
        lists.push_back(function->getTemplateSpecializationArgs());
    } else if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(instance)) {
      if (!record->isExplicitSpecialization())
        lists.push_back(&record->getTemplateInstantiationArgs());
    } else if (const auto* variable = dyn_cast<VarTemplateSpecializationDecl>(instance)) {
      if (!variable->isExplicitSpecialization())
        lists.push_back(&variable->getTemplateInstantiationArgs());
    }
    instance = instance->getFriendObjectKind() ? lexical_parent(*instance)
                                               : cast_or_null<Decl>(instance->getDeclContext());
  }
  return lists;
}

const Decl* written_declaration(const Decl& instance) {
  if (const auto* function = dyn_cast<FunctionDecl>(&instance))
    return &written_definition(*function);
  if (const auto* record = dyn_cast<CXXRecordDecl>(&instance))
    return record->getTemplateInstantiationPattern();
  if (const auto* variable = dyn_cast<VarDecl>(&instance); variable && !isa<ParmVarDecl>(variable))
    return variable->getTemplateInstantiationPattern();
  return written_declaration(*cast<Decl>(instance.getDeclContext()));
}

PrintingPolicy policy_for(const ValueDecl& entity) {
  PrintingPolicy policy = entity.getASTContext().getPrintingPolicy();
  policy.AnonymousTagLocations = policy.SplitTemplateClosers = false;
  policy.SuppressDefaultTemplateArgs = false;
  // Otherwise an explicit instantiation, such as that of std::string, shows as it was written.
#if CLANG_VERSION_MAJOR >= 21
  policy.PrintAsCanonical = !entity.isTemplated();
#else
  policy.PrintCanonicalTypes = !entity.isTemplated();
#endif
  return policy;
}

/// From Clang's way of writing a signature to AspectC++'s.
std::string respelled(std::string text) {
  static const std::pair<llvm::Regex, const char*> respellings[] = {
      {llvm::Regex(", "), ","},
      {llvm::Regex("\\(anonymous namespace\\)"), "<unnamed>"},
      {llvm::Regex("(^|[ (,<])(long|short)([,)>]| [*&(]| [^dil]| [[:alnum:]_]*[(:<])"),
       "\\1\\2 int\\3"}};
  for (const auto& [pattern, replacement] : respellings)
    while (pattern.match(text)) text = pattern.sub(replacement, text);
  return text;
}

} // namespace

std::string signature_of(const FunctionDecl& function) {
  const PrintingPolicy policy = policy_for(function);
  const auto shown = [&](QualType type) {
    return function.isTemplated() ? type : type.getCanonicalType();
  };
  std::vector<std::string> parameters;
  for (const ParmVarDecl* parameter : function.parameters())
    parameters.push_back(shown(parameter->getType()).getUnqualifiedType().getAsString(policy));
  if (function.isVariadic()) parameters.emplace_back("...");

  std::string declarator;
  llvm::raw_string_ostream out(declarator);
  function.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  if (function.isOverloadedOperator())
    if (const size_t end = declarator.rfind("operator") + 8; declarator[end] != ' ')
      declarator.insert(end, " ");
  declarator += "(" + llvm::join(parameters, ",") + ")";
  if (const auto* method = dyn_cast<CXXMethodDecl>(&function); method && method->isConst())
    declarator += " const";

  std::string text = declarator;
  if (!isa<CXXConstructorDecl, CXXDestructorDecl, CXXConversionDecl>(function))
    shown(function.getReturnType()).getAsStringInternal(text, policy);

  return respelled(text);
}

std::string signature_of_variable(const ValueDecl& variable) {
  std::string text = variable.getQualifiedNameAsString();
  variable.getType().getCanonicalType().getAsStringInternal(text, policy_for(variable));
  return respelled(text);
}

std::string name_of_class(const CXXRecordDecl& record) {
  std::string name;
  llvm::raw_string_ostream out(name);
  record.getNameForDiagnostic(out, record.getASTContext().getPrintingPolicy(), /*Qualified=*/true);
  return name;
}

std::optional<std::string> spell(const ASTContext& ast, QualType type, const Decl* owner,
                                 SourceLocation location) {
  Speller speller(ast, owner, location);
  std::string text = speller.spell(type);
  if (speller.failed()) return std::nullopt;
  return text;
}

std::optional<std::string> spell_through_parameters(QualType type, const Decl& owner,
                                                    SourceLocation location) {
  Speller speller(owner.getASTContext(), &owner, location);
  for_each_column(owner, [&](const std::string& name, const TemplateArgument& value) {
    if (value.getKind() == TemplateArgument::Type) speller.learn(value.getAsType(), name);
  });
  std::string text = speller.spell(type);
  if (speller.failed()) return std::nullopt;
  return text;
}

std::optional<std::string> qualified_name(const FunctionDecl& function, const Decl& owner,
                                          SourceLocation location) {
  const ASTContext& ast = function.getASTContext();
  const FunctionDecl* pattern =
      function.getPrimaryTemplate() ? function.getPrimaryTemplate()->getTemplatedDecl() : &function;
  const DeclContext* scope = pattern->getDeclContext()->getRedeclContext();
  const auto is_visible = [&](const FunctionDecl* it) {
    return it->getLexicalDeclContext()->getRedeclContext()->isFileContext() &&
           it->getLocation().isValid() &&
           ast.getSourceManager().isBeforeInTranslationUnit(it->getLocation(), location);
  };
  if (!scope->isFileContext() || llvm::none_of(pattern->redecls(), is_visible)) return std::nullopt;
  Speller speller(ast, &owner, location);
  std::string text = speller.spell_scope(scope) + function.getNameAsString();
  if (speller.failed()) return std::nullopt;
  return text;
}

Column make_column(const Source& source, std::string types, const TemplateArgument& value) {
  Column column{std::move(types), {}};
  for (int detail = 0; detail <= Column::by_names; ++detail)
    column.descriptions[detail] = Describer(source.ast, detail).describe_all(value);
  column.descriptions[Column::by_labels] = Describer(source, column).describe_all(value);
  return column;
}

std::string describe_with_marks(const ASTContext& ast, const TemplateArgument& value,
                                MarkOf mark_of) {
  return Describer(ast, 1, mark_of).describe_all(value);
}

void for_each_column(const Decl& owner,
                     llvm::function_ref<void(const std::string&, const TemplateArgument&)> visit) {
  const std::vector<const TemplateArgumentList*> arguments = argument_lists(&owner);
  if (arguments.empty()) return;

  const std::vector<const TemplateParameterList*> lists =
      parameter_lists(written_declaration(owner));
  for (const auto [parameters, values] : llvm::zip(lists, arguments)) {
    for (const auto [parameter, value] : llvm::zip(*parameters, values->asArray())) {
      if (parameter->isImplicit() || !parameter->getIdentifier() ||
          isa<TemplateTemplateParmDecl>(parameter))
        continue;
      std::string name = parameter->getName().str();
      if (isa<NonTypeTemplateParmDecl>(parameter)) name = "weave_::Value<" + name + ">";
      visit(name + (parameter->isParameterPack() ? "..." : ""), value);
    }
  }

  // An `auto` parameter has no name but that of the function parameter.
  for (const Decl* scope = &owner; scope; scope = cast_or_null<Decl>(scope->getDeclContext())) {
    const auto* function = dyn_cast<FunctionDecl>(scope);
    if (!function || !function->getPrimaryTemplate()) continue;
    for (const ParmVarDecl* written : written_definition(*function).parameters()) {
      if (!written->getIdentifier() || !written->getType()->isDependentType()) continue;
      llvm::SmallVector<TemplateArgument> types;
      for (const ParmVarDecl* parameter : function->parameters())
        if (parameter->getIdentifier() == written->getIdentifier())
          types.emplace_back(parameter->getType());
      visit(("decltype(" + written->getName() + (written->isParameterPack() ? ")..." : ")")).str(),
            TemplateArgument(types));
    }
  }
}

std::vector<Column> template_columns(const Source& source, const Decl& owner) {
  std::vector<Column> columns;
  for_each_column(owner, [&](const std::string& types, const TemplateArgument& value) {
    columns.push_back(make_column(source, types, value));
  });
  return columns;
}

const FunctionDecl& written_definition(const FunctionDecl& function) {
  const FunctionDecl* written = &function;
  // A lambda in a template is instantiated once for each level.
  while (const FunctionDecl* pattern = written->getTemplateInstantiationPattern()) {
    if (pattern == written) break;
    written = pattern;
  }
  return *written;
}

} // namespace hpcweave::weaver
