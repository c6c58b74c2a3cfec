#include "weaver/front/digest/reach.hpp"

#include "weaver/front/digest/reads.hpp"

#include <hpcweave/weaving/plain_units.hpp>

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

std::string place_of(SourceLocation where, const ASTContext& ast) {
  const SourceManager& sources = ast.getSourceManager();
  const PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(where));
  return place.getFilename() + (":" + std::to_string(place.getLine()));
}

std::string unwoven_text(const VarDecl& variable, const std::string& what,
                         const std::string& remedy) {
  const char* weave = is_users(variable) ? "weave that source" : "find that header by -I";
  return string_literal(name_and_place(variable) + ", " + what + ", in code that is not woven; " +
                        remedy + ", " + weave + ", or vouch for the call");
}

} // namespace

void OutOfReach::add_variable(const VarDecl& global) {
  texts_[key_of(global)] =
      global.isStaticLocal()
          ? unwoven_text(global, "a local static that can change", "define it outside its function")
          : unwoven_text(global, "a variable whose name or length is hidden", "declare it in full");
}

void OutOfReach::add_initialiser(const VarDecl& local) {
  texts_[initialiser_key(local)] = unwoven_text(
      local, "a local static that is computed from a variable which can change", "remove 'static'");
}

void OutOfReach::add_undefined(const FunctionDecl& function, Edges& edges) {
  const FunctionDecl& latest = *function.getMostRecentDecl();
  const bool reads_state = latest.hasAttr<PureAttr>();
  if (!reads_state && !latest.hasAttr<ConstAttr>()) return;
  const Key key = key_of(function);
  std::set<Key>& unseen = edges[weaving::if_unwoven(key)];
  // By that attribute the user vouches for a function, but a third party does not.
  if (!reads_state || is_users(latest)) return unseen.merge(uses_of_interface(function).keys);
  unseen.insert(weaving::if_summarised(key));
  texts_[weaving::if_summarised(key)] = string_literal(
      "the state behind " + name_and_place(function) +
      ", which has no summary; compile its source with hpcweave-c++ --summary-only, or vouch for "
      "the call");
}

std::optional<std::string> OutOfReach::add_setting(const CallExpr& getenv, std::set<Key>& uses) {
  ASTContext& ast = getenv.getDirectCallee()->getASTContext();
  const std::string place = place_of(getenv.getExprLoc(), ast);
  std::optional<std::string> name = getenv.getArg(0)->tryEvaluateString(ast);
  const Key key = setting_key(name.value_or("at " + place));
  uses.insert(key);
  if (!name)
    texts_[key] = string_literal("a variable of the environment whose name is not a constant (" +
                                 place + "); read it before the kernel, or vouch for the call");
  return name;
}

std::string name_and_place(const NamedDecl& named) {
  return "'" + named.getNameAsString() + "' (" +
         place_of(named.getLocation(), named.getASTContext()) + ")";
}

std::string string_literal(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  return '"' + escaped + '"';
}

} // namespace hpcweave::weaver::digest
