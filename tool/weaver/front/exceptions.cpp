#include "weaver/front/exceptions.hpp"

#include "weaver/front/digest/keys.hpp"
#include "weaver/front/spelling.hpp"

#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hpcweave::weaver {
namespace {

using namespace clang;

bool is_in_hpcweave(const Decl& declaration) {
  const NamespaceDecl* outermost = nullptr;
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = space;
  return outermost && outermost->getName() == "hpcweave";
}

bool is_standard(const CXXRecordDecl& record, llvm::StringRef name) {
  return record.isInStdNamespace() && record.getName() == name;
}

/// The `index`-th argument of a class that was made from a template of the standard library's.
QualType argument_of(const CXXRecordDecl& record, unsigned index) {
  return cast<ClassTemplateSpecializationDecl>(record).getTemplateArgs()[index].getAsType();
}

bool has_standard_allocator(const CXXRecordDecl& container, unsigned index) {
  const CXXRecordDecl* allocator = argument_of(container, index)->getAsCXXRecordDecl();
  return allocator && is_standard(*allocator, "allocator");
}

/// Whether the type's bytes mean the same in any process.
bool is_plain(QualType type) {
  const Type* element = type->getBaseElementTypeUnsafe();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return element->isArithmeticType() || element->isEnumeralType();
  return record->hasDefinition() && !record->isDynamicClass() && record->hasTrivialDestructor() &&
         llvm::all_of(record->fields(), [](auto* it) { return is_plain(it->getType()); }) &&
         llvm::all_of(record->bases(), [](auto& it) { return is_plain(it.getType()); });
}

bool has_default_value(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || record->isInStdNamespace()) return true;
  if (!record->isAggregate())
    return llvm::any_of(record->ctors(), [](const CXXConstructorDecl* it) {
      return it->isDefaultConstructor() && !it->isDeleted() && it->getAccess() == AS_public;
    });
  return llvm::all_of(record->fields(),
                      [](auto* it) { return has_default_value(it->getType()); }) &&
         llvm::all_of(record->bases(), [](auto& it) { return has_default_value(it.getType()); });
}

/// Whether <hpcweave/weaving/members.hpp> can copy it.
bool is_standard_value(const ASTContext& ast, QualType type) {
  if (type->isArrayType()) return false;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (is_plain(type) && type.isTriviallyCopyableType(ast)) return has_default_value(type);
  if (digest::is_standard(record, {"path"})) return true;
  if (!digest::is_standard(record, {"basic_string", "vector", "deque", "list", "set", "multiset",
                                    "map", "multimap", "unordered_set", "unordered_map", "pair",
                                    "tuple", "array", "optional", "shared_ptr"}))
    return false;
  const bool may_be_const = record->getName() == "shared_ptr";
  return llvm::all_of(digest::type_arguments(*record), [&](QualType argument) {
    return digest::is_standard(argument->getAsCXXRecordDecl(), {"allocator", "char_traits", "less",
                                                                "greater", "hash", "equal_to"}) ||
           ((may_be_const || !argument.isConstQualified()) && is_standard_value(ast, argument));
  });
}

/// Gives the index of a member's type among those that the `throw` names, if it can be named.
using NameMember = llvm::function_ref<std::optional<std::size_t>(QualType)>;

/// Lists the parts of an object, in the letters of weaving::ThrownType::Part.
class Parts {
public:
  Parts(const ASTContext& ast, NameMember name_member) : ast_(ast), name_member_(name_member) {}

  /// False if the object holds an address that cannot be followed.
  bool add(QualType type, CharUnits offset) {
    if (is_plain(type)) return add('b', offset, ast_.getTypeInfoDataSizeInChars(type).Width);
    if (type->isPointerType()) {
      const QualType target = type->getPointeeType();
      const bool is_text = target->isCharType() && target.isConstQualified();
      return add(is_text ? 'c' : 'p', offset, ast_.getTypeSizeInChars(type));
    }
    if (const ConstantArrayType* array = ast_.getAsConstantArrayType(type)) {
      const QualType element = array->getElementType();
      return llvm::all_of(llvm::seq(array->getSExtSize()), [&](std::int64_t i) {
        return add(element, offset + ast_.getTypeSizeInChars(element) * i);
      });
    }
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!record || record->isUnion() || record->getNumVBases() > 0) return false;
    // No constructor runs for an element, so nothing would give it a virtual table.
    if (!open_sequences_.empty() && record->isDynamicClass()) return false;
    if (const char letter = letter_of(*record))
      return add(letter, offset, ast_.getTypeSizeInChars(type));
    if (is_standard_value(ast_, type.getUnqualifiedType()))
      if (const std::optional<std::size_t> index = name_member_(type.getUnqualifiedType()))
        return add('m', offset, CharUnits::fromQuantity(*index));
    if (is_standard(*record, "vector") && has_standard_allocator(*record, 1))
      return add_sequence(argument_of(*record, 0), offset);
    return add_members(*record, offset);
  }

  const std::string& text() const { return text_; }

private:
  static char letter_of(const CXXRecordDecl& record) {
    if (is_standard(record, "runtime_error")) return 'r';
    if (is_standard(record, "logic_error")) return 'l';
    if (is_standard(record, "source_location")) return 'o';
    if (record.getQualifiedNameAsString().starts_with("std::") &&
        record.getName() == "exception_ptr")
      return 'x';
    if (is_standard(record, "basic_string_view") && argument_of(record, 0)->isCharType())
      return 'w';
    if (is_standard(record, "basic_string") && argument_of(record, 0)->isCharType() &&
        has_standard_allocator(record, 2))
      return 's';
    if (is_standard(record, "vector") && is_plain(argument_of(record, 0)) &&
        !argument_of(record, 0)->isBooleanType() && has_standard_allocator(record, 1))
      return 'v';
    return 0;
  }

  bool add_sequence(QualType element, CharUnits offset) {
    if (element->isBooleanType() || element->isIncompleteType() ||
        ast_.getTypeAlign(element) > ast_.getTargetInfo().getNewAlign() ||
        llvm::is_contained(open_sequences_, element))
      return false;
    open_sequences_.push_back(element);
    const CharUnits zero = CharUnits::Zero();
    const bool is_described = add('[', offset, ast_.getTypeSizeInChars(element)) &&
                              add(element, zero) && add(']', zero, zero);
    open_sequences_.pop_back();
    return is_described;
  }

  bool add_members(const CXXRecordDecl& record, CharUnits offset) {
    const ASTRecordLayout& layout = ast_.getASTRecordLayout(&record);
    for (const CXXBaseSpecifier& base : record.bases())
      if (!add(base.getType(),
               offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl())))
        return false;
    return llvm::all_of(record.fields(), [&](const FieldDecl* field) {
      const auto bit = std::int64_t(layout.getFieldOffset(field->getFieldIndex()));
      const CharUnits start = offset + ast_.toCharUnitsFromBits(bit);
      if (!field->isBitField()) return field->isZeroSize(ast_) || add(field->getType(), start);
      const auto width = field->getBitWidth()->EvaluateKnownConstInt(ast_).getExtValue();
      return add('b', start, CharUnits::fromQuantity((bit % 8 + width + 7) / 8));
    });
  }

  bool add(char letter, CharUnits offset, CharUnits size) {
    text_ += std::string{' ', letter, ' '} + std::to_string(offset.getQuantity()) + ' ' +
             std::to_string(size.getQuantity());
    return true;
  }

  const ASTContext& ast_;
  NameMember name_member_;
  std::string text_;
  std::vector<QualType> open_sequences_; ///< their elements
};

/// Whether an operand of this type can pass through a function on its way to `throw`.
bool can_be_passed_on(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return true;
  const auto is_usable = [](const CXXConstructorDecl* it) {
    return !it->isCopyOrMoveConstructor() ||
           (!it->isDeleted() && !it->isExplicit() && it->getAccess() == AS_public);
  };
  return llvm::all_of(record->ctors(), is_usable) &&
         (record->hasSimpleCopyConstructor() || record->hasUserDeclaredCopyConstructor());
}

/// The runtime knows these without a layout.
bool is_known(const CXXRecordDecl& record) {
  return (record.isPolymorphic() && (record.isInStdNamespace() || is_in_hpcweave(record))) ||
         is_standard(record, "basic_string");
}

/// A line of weaving::ThrownType::layouts, without its end. Empty if the type needs none or has
/// none. `nesting` is empty for a plain `throw`.
std::string layout_of(const Source& source, QualType type, const std::string& nesting,
                      NameMember name_member) {
  const TagDecl* tag = type->getAsTagDecl();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  Parts parts(source.ast, name_member);
  const bool needs_none = record && is_known(*record) && nesting.empty();
  if (!tag || needs_none || !parts.add(type, CharUnits::Zero())) return {};

  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  std::unique_ptr<MangleContext>(source.ast.createMangleContext())->mangleCXXRTTIName(type, out);
  std::string file = llvm::sys::path::filename(source.place(tag->getLocation()).file).str();
  std::ranges::replace_if(file, [](char c) { return !llvm::isAlnum(c); }, '_');
  return symbol.substr(std::size("_ZTS") - 1) + ' ' + file + nesting + parts.text();
}

/// Null unless it is a call of std::throw_with_nested that deduces the type from its operand.
const Expr* nesting_operand(const Stmt& statement) {
  const auto* call = dyn_cast<CallExpr>(&statement);
  const auto* name = call ? dyn_cast<DeclRefExpr>(call->getCallee()->IgnoreImpCasts()) : nullptr;
  if (!name || name->hasExplicitTemplateArgs() || call->getNumArgs() != 1) return nullptr;
  const ValueDecl& callee = *name->getDecl();
  const bool nests = callee.isInStdNamespace() && callee.getIdentifier() &&
                     callee.getName() == "throw_with_nested";
  return nests ? call->getArg(0) : nullptr;
}

class Finder {
public:
  explicit Finder(const Source& source) : source_(source) {}

  void visit(const Decl& owner) {
    if (!seen_.insert(&owner).second || is_in_hpcweave(owner)) return;
    const auto* constructor = dyn_cast<CXXConstructorDecl>(&owner);
    const auto note = [&](const Stmt& statement) { visit(owner, statement); };
    if (constructor)
      for (const CXXCtorInitializer* initializer : constructor->inits())
        for_each_own_statement(initializer->getInit(), note);
    for_each_own_statement(owner.getBody(), note);
  }

  Exceptions take() {
    for (const auto& [first, site] : sites_)
      if (site.can_be_wrapped && !site.layouts.rbegin()->empty())
        found_.throws.push_back({site.operand,
                                 {site.layouts.begin(), site.layouts.end()},
                                 llvm::join(site.members, "")});
    return std::move(found_);
  }

private:
  /// One `throw` of the text, in all its instantiations.
  struct Site {
    Span operand;
    std::set<std::string> layouts; ///< an empty one stands for all types that have none
    std::vector<std::string> members;
    bool can_be_wrapped = true;
  };

  void visit(const Decl& owner, const Stmt& statement) {
    if (isa<CXXTryStmt>(statement)) found_.has_handler = true;
    if (const auto* thrown = dyn_cast<CXXThrowExpr>(&statement); thrown && thrown->getSubExpr()) {
      if (const auto keyword = source_.find_token(thrown->getThrowLoc()))
        add(owner, *keyword + 1, *thrown->getSubExpr(), "");
    } else if (const Expr* operand = nesting_operand(statement)) {
      if (const auto first = source_.find_token(written_range(*operand).getBegin()))
        add(owner, *first, *operand, operand->getType().isConstQualified() ? "+const" : "+");
    }
  }

  void add(const Decl& owner, TokenIndex first, const Expr& operand, const std::string& nesting) {
    const auto last = source_.find_token(written_range(operand).getEnd());
    if (!last) return;
    const QualType type = operand.getType().getCanonicalType().getUnqualifiedType();
    Site& site = sites_[first];
    site.operand = {first, *last};
    site.can_be_wrapped = site.can_be_wrapped && can_be_passed_on(type);
    const auto name_member = [&](QualType member) -> std::optional<std::size_t> {
      const auto name = spell(source_.ast, member, &owner, operand.getBeginLoc());
      if (!name) return std::nullopt;
      if (!llvm::is_contained(site.members, ", " + *name)) site.members.push_back(", " + *name);
      return llvm::find(site.members, ", " + *name) - site.members.begin();
    };
    site.layouts.insert(layout_of(source_, type, nesting, name_member));
  }

  const Source& source_;
  llvm::DenseSet<const Decl*> seen_;
  std::map<TokenIndex, Site> sites_;
  Exceptions found_;
};

} // namespace

Exceptions find_exceptions(const Source& source, const Program& program) {
  if (!source.ast.getLangOpts().CPlusPlus20) return {};
  Finder finder(source);
  for (const Decl* function : program.functions) finder.visit(*function);
  return finder.take();
}

} // namespace hpcweave::weaver
