#include "weaver/front/digest/listings.hpp"

#include "weaver/front/digest/reach.hpp"
#include "weaver/front/spelling.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver::digest {

using namespace clang;

Listings::Listings(const Source& source, const Program& program, Digests& out)
    : source_(source), out_(out) {
  for (const auto& [owner, code] : program.code)
    for_each_own_statement(code, [&](const Stmt& statement) {
      const auto* declarations = dyn_cast<DeclStmt>(&statement);
      if (!declarations) return;
      for (const Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (!variable || !variable->isStaticLocal()) continue;
        types_[variable->getLocation()].insert(variable->getType().getCanonicalType().getTypePtr());
        const auto first = source.find_token(statement.getBeginLoc());
        const auto last = source.find_token(statement.getEndLoc());
        if (first && last && source.unit.text(*first - 1) != "(")
          statements_[variable] = {*first, *last};
      }
    });
}

std::optional<std::string> Listings::qualified_name(const NamedDecl& entity) const {
  if (!entity.getIdentifier() || entity.getLexicalDeclContext()->isFunctionOrMethod())
    return std::nullopt;
  const DeclContext* scope = entity.getDeclContext()->getRedeclContext();
  std::string name = "::" + entity.getName().str();
  if (const auto* record = dyn_cast<CXXRecordDecl>(scope)) {
    const std::optional<std::string> type = spell(source_.ast, type_of(*record));
    return type && type->starts_with("::") ? std::optional(*type + name) : std::nullopt;
  }
  for (; scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope); space && !space->isAnonymousNamespace())
      name.insert(0, "::" + space->getName().str());
  return name;
}

std::optional<std::string> Listings::template_arguments(const VarDecl& global) const {
  const auto* specialization = dyn_cast<VarTemplateSpecializationDecl>(&global);
  if (!specialization) return "";
  std::vector<std::string> words;
  for (const TemplateArgument& argument : specialization->getTemplateArgs().asArray())
    for (const TemplateArgument& each : argument.getKind() == TemplateArgument::Pack
                                            ? argument.pack_elements()
                                            : ArrayRef(argument)) {
      const bool is_number = each.getKind() == TemplateArgument::Integral;
      if (!is_number && each.getKind() != TemplateArgument::Type) return std::nullopt;
      const auto type = spell(source_.ast, is_number ? each.getIntegralType() : each.getAsType());
      if (!type) return std::nullopt;
      words.push_back(is_number ? "static_cast<" + *type + ">(" +
                                      llvm::toString(each.getAsIntegral(), 10) + ")"
                                : *type);
    }
  return "<" + llvm::join(words, ", ") + ">";
}

std::string Listings::enter(const VarDecl& global, unsigned type) {
  out_.globals.push_back({key_of(global), type});
  return std::to_string(out_.globals.size() - 1);
}

bool Listings::add_around(const VarDecl& global, const std::string& before,
                          const std::string& after) {
  const auto statement = statements_.find(&global);
  if (statement == statements_.end() || !global.getIdentifier() ||
      types_[global.getLocation()].size() != 1)
    return false;
  if (listed_statics_.insert(global.getLocation()).second)
    out_.wraps.push_back({statement->second, before, after});
  return true;
}

bool Listings::add_lazy(const VarDecl& global, unsigned type) {
  const std::string name = global.getNameAsString();
  return add_around(global,
                    "[[maybe_unused]] static const bool weave_begun_" + name +
                        " = weave_::begin_late_global(); ",
                    " [[maybe_unused]] static const bool weave_listed_" + name +
                        " = weave_::list_late_global(weave_::own_layouts(), " +
                        enter(global, type) + ", __builtin_addressof(" + name + "));");
}

bool Listings::add_initialiser(const VarDecl& global) {
  const auto statement = statements_.find(&global);
  if (statement == statements_.end() || !global.getIdentifier()) return false;
  if (noted_statics_.insert(global.getLocation()).second)
    out_.wraps.push_back({statement->second, "",
                          " [[maybe_unused]] static const bool weave_noted_" +
                              global.getNameAsString() +
                              " = weave_::note_initialised(weave_::own_layouts(), " +
                              literal(initialiser_key(global)) + ");"});
  return true;
}

void Listings::add_array(const VarDecl& global) {
  const std::optional<std::string> name = qualified_name(global);
  if (name && template_arguments(global) == "" && global.getDefinition() &&
      llvm::is_contained({AS_public, AS_none}, global.getAccess()))
    out_.listings.push_back("(static_cast<void>(weave_::listed_view(" + *name + ")), true)");
}

bool Listings::add(const VarDecl& global, unsigned type) {
  const std::string index = enter(global, type);
  const bool has_constant_address = !global.getType()->isReferenceType();

  if (global.isStaticLocal())
    return has_constant_address &&
           add_around(global, "",
                      " static_cast<void>(&weave_::Hidden<" + index + ", __builtin_addressof(" +
                          global.getNameAsString() + ")>::is_listed);");
  std::optional<std::string> name = qualified_name(global);
  const std::optional<std::string> arguments = template_arguments(global);
  if (!name || !arguments) return false;
  *name += *arguments;
  const std::string address = "__builtin_addressof(" + *name + ")";
  if (global.getAccess() == AS_public || global.getAccess() == AS_none)
    out_.listings.push_back("weave_::list_global(weave_::own_layouts(), " + index +
                            ", []() -> const volatile void* { return " + address + "; })");
  else if (has_constant_address)
    // An explicit instantiation may name what is private.
    out_.declarations.push_back("template struct weave_::Hidden<" + index + ", &" + *name + ">;");
  else
    return false;
  return true;
}

void Listings::add_setting(const std::string& name, unsigned type) {
  if (!settings_.insert(name).second) return;
  out_.listings.push_back("weave_::list_global(weave_::own_layouts(), " +
                          std::to_string(out_.globals.size()) + ", [] { return weave_::setting(" +
                          string_literal(name) + "); })");
  out_.globals.push_back({setting_key(name), type});
}

void Listings::add(const FunctionDecl& function) {
  if (!functions_.insert(function.getCanonicalDecl()).second || function.isCXXInstanceMember() ||
      function.getPrimaryTemplate() || function.isImmediateFunction() || function.isMain() ||
      function.getFriendObjectKind() || is_hpcweaves(function) ||
      !llvm::is_contained({AS_public, AS_none}, function.getAccess()))
    return;
  const std::optional<std::string> name = qualified_name(function);
  const auto type = spell(source_.ast, source_.ast.getPointerType(function.getType()));
  if (name && type)
    out_.listings.push_back("weave_::list_function(" + literal(key_of(function)) +
                            ", reinterpret_cast<void (*)()>(static_cast<" + *type + ">(" + *name +
                            ")))");
}

} // namespace hpcweave::weaver::digest
