#include "weaver/front/digest/plain_units.hpp"

#include "weaver/front/digest/entries.hpp"
#include "weaver/front/digest/layouts.hpp"
#include "weaver/front/digest/listings.hpp"
#include "weaver/front/digest/plain_listings.hpp"
#include "weaver/front/digest/statics.hpp"
#include "weaver/front/spelling.hpp"

#include <hpcweave/weaving/plain_units.hpp>

namespace hpcweave::weaver {
namespace digest {
namespace {

using namespace clang;
using weaving::if_summarised;

/// No kernel starts here, so each function is a node, and the library follows the calls.
class PlainGatherer {
public:
  PlainGatherer(const Source& source, const Program& program)
      : ast_(source.ast), program_(program), changed_(find_changed_under_vouch(program)),
        changeable_(find_changeable(program)), marks_(source, program),
        layouts_(ast_, marks_, calls_, changed_, out_), names_(source, program, out_),
        listings_(ast_) {}

  std::string gather(ArrayRef<const Decl*> instantiations) {
    for (const auto& [owner, code] : program_.code) {
      if (!is_users(*owner)) continue;
      const auto add = [&](Key key, const FunctionDecl& callee) { add_entry(key, callee); };
      for_each_taken_address(*code, add);
      const auto* function = dyn_cast<FunctionDecl>(owner);
      if (function && is_called_from_other_units(*function)) add(key_of(*function), *function);
      if (function)
        for (const Key key : virtual_keys(*function)) add(key, *function);
    }
    for (const Decl* instantiation : instantiations)
      if (const auto* record = dyn_cast<CXXRecordDecl>(instantiation)) add_wrapped(*record);
    for (const CXXRecordDecl* record : program_.classes) add_class(*record);
    for (const Decl* declaration : ast_.getTranslationUnitDecl()->decls())
      add_for_other_units(*declaration);
    while (!waiting_.empty()) {
      const FunctionDecl* function = waiting_.pop_back_val();
      add_uses(nodes_.lookup(function), calls_.own_uses(*function));
    }
    for (const ValueDecl* changed : changed_)
      for (const Key key : keys_left_out(*changed, calls_))
        edges_[weaving::changed_under_vouch].insert(key);
    return finish();
  }

private:
  Key node_of(const FunctionDecl& function) {
    const FunctionDecl* definition = nullptr;
    if (!function.hasBody(definition)) return key_of(function);
    // Instantiations and lambdas share their keys.
    const auto [entry, is_new] =
        nodes_.try_emplace(definition, key_of(*definition) + nodes_.size() + 1);
    if (is_new) waiting_.push_back(definition);
    return entry->second;
  }

  void add_entry(Key key, const FunctionDecl& function) {
    edges_[if_summarised(key)].insert(node_of(function));
  }

  void add_uses(Key node, const Uses& uses) {
    std::set<Key>& edges = edges_[node];
    edges.insert(uses.keys.begin(), uses.keys.end());
    for (const FunctionDecl* callee : uses.functions) edges.insert(node_of(*callee));
    for (const VarDecl* global : uses.globals)
      if (add_variable(*global)) edges.insert(key_of(*global));
    for (const FunctionDecl* callee : uses.undefined) out_of_reach_.add_undefined(*callee, edges_);
    for (const CallExpr* call : uses.settings)
      if (!layouts_.is_left_out(*call->getDirectCallee()))
        if (const auto name = out_of_reach_.add_setting(*call, edges)) add_setting(*name);
    for (const VarDecl* lazy : uses.lazy_statics) {
      const Key key = initialiser_key(*lazy);
      if (!(is_users(*lazy) || is_third_partys(*lazy)) || is_private_to_each(*lazy)) continue;
      edges.insert(key);
      if (edges_.contains(key)) continue;
      out_.roots.push_back({key, layouts_.add(ast_.VoidTy), weaving::of_initialiser});
      out_of_reach_.add_initialiser(*lazy);
      add_uses(key, uses_of(*lazy->getAnyInitializer()));
    }
  }

  void add_setting(const std::string& name) {
    listings_.add_setting(out_.globals.size(), name);
    out_.globals.push_back({setting_key(name), layouts_.add(ast_.UnsignedLongLongTy)});
  }

  bool is_private_to_each(const VarDecl& global) const {
    return layouts_.is_left_out(global) || global.getTLSKind() != VarDecl::TLS_None;
  }

  bool is_unchanged(const VarDecl& global) const {
    if (!is_users(global)) return is_declared_constant(global) || is_unchanged_local(global);
    return is_declared_constant(global) ||
           (!changeable_.contains(&global) &&
            (global.isStaticLocal() || !global.isExternallyVisible()));
  }

  /// Whether it is the same in every run, given what its initialiser reads.
  bool is_fixed(const VarDecl& global) const {
    const QualType type = global.getMostRecentDecl()->getType();
    const bool is_lazy = is_set_on_first_use(global);
    if (!is_unchanged(global)) return false;
    // A local's initialiser is a part of its function, and names whatever it points to.
    if (global.isStaticLocal() && !is_lazy) return true;
    const VarDecl* definition = global.getDefinition();
    const bool has_known_start =
        is_lazy || !ast_.getLangOpts().CPlusPlus ||
        (definition ? !definition->hasInit() || definition->hasConstantInitialization()
                    : global.getAnyInitializer() || type->isIncompleteType());
    return has_known_start && owns_its_value(type);
  }

  /// False if it does not count.
  bool add_variable(const VarDecl& global) {
    const auto [entry, is_new] = counts_.try_emplace(&global, false);
    if (!is_new || is_private_to_each(global) || is_fixed(global)) return entry->second;
    // A constant member need not be defined anywhere.
    if (global.isStaticDataMember() && global.hasInit() && !global.getDefinition()) return false;
    const VarDecl* named = global.getMostRecentDecl();
    while (!name_of(*named) && named->getPreviousDecl()) named = named->getPreviousDecl();
    const unsigned type = layouts_.add(*named, named->getType().getNonReferenceType());
    if (layouts_.is_opaque(type)) return false;
    const std::optional<std::string> name = name_of(*named);
    if (name && listings_.add_variable(out_.globals.size(), *named, *name)) {
      out_.globals.push_back({key_of(global), type});
      if (!is_unchanged(global) || !owns_its_value(named->getType()))
        edges_[key_of(global)].insert(weaving::changeable_variable);
    } else {
      out_of_reach_.add_variable(*named);
    }
    return entry->second = true;
  }

  /// Empty unless the end of the unit can tell where it is, and how long.
  std::optional<std::string> name_of(const VarDecl& global) const {
    const std::optional<std::string> name = names_.qualified_name(global);
    const std::optional<std::string> arguments = names_.template_arguments(global);
    if (!name || !arguments || global.getType()->isIncompleteArrayType() ||
        global.getStorageClass() == SC_Register)
      return std::nullopt;
    return ast_.getLangOpts().CPlusPlus ? listings_.in_dialect(*name + *arguments)
                                        : global.getNameAsString();
  }

  /// What they may know only in part: a structure by its name, an array without its length, or a
  /// variable inside one function.
  void add_for_other_units(const Decl& declaration) {
    if (!is_users(declaration)) return;
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      for (const Decl* inner : cast<DeclContext>(declaration).decls()) add_for_other_units(*inner);
    if (const auto* record = dyn_cast<RecordDecl>(&declaration);
        record && !isa<CXXRecordDecl>(record) && record->isThisDeclarationADefinition())
      add_definition(*record);
    const auto* variable = dyn_cast<VarDecl>(&declaration);
    if (!variable || variable->isTemplated() || is_private_to_each(*variable) ||
        variable->isThisDeclarationADefinition() == VarDecl::DeclarationOnly)
      return;
    const bool is_array = variable->getType()->isConstantArrayType();
    const bool is_shared = variable->isExternallyVisible();
    if (is_shared && (is_array || owns_its_value(variable->getType())))
      add_variable(*variable->getCanonicalDecl());
    if (is_array && (is_shared || variable->isUsed())) arrays_.push_back(variable);
  }

  void add_definition(const RecordDecl& record) {
    if (record.getIdentifier() && (is_also_declared(record) || !isa<CXXRecordDecl>(record)))
      out_.roots.push_back({definition_key(record), layouts_.add(ast_.getRecordType(&record)), 0});
  }

  void add_class(const CXXRecordDecl& record) {
    if (!is_users(record) || record.isDependentType()) return;
    if (record.isExternallyVisible() && !record.getTemplateInstantiationPattern())
      add_definition(record);
    if (!is_made_with_overrides(record) || add_dynamic_type(type_of(record))) return;
    for (const CXXMethodDecl* method : record.methods())
      if (!isa<CXXDestructorDecl>(method))
        for (const Key key : virtual_keys(*method))
          edges_[if_summarised(key)].insert(weaving::unlisted_class);
  }

  void add_wrapped(const CXXRecordDecl& handler) {
    const CXXMethodDecl* invoker = invoker_of(handler);
    if (!invoker) return;
    const Key key = signature_key(invoker->getType());
    add_entry(key, *invoker);
    if (!add_dynamic_type(type_arguments(handler)[1]))
      edges_[if_summarised(key)].insert(weaving::unlisted_class);
  }

  /// False if it holds values, and cannot be listed.
  bool add_dynamic_type(QualType type) {
    const unsigned layout = layouts_.add(type);
    const std::optional<std::string> name = listings_.in_dialect(spell(ast_, type));
    if (!name || !ast_.getLangOpts().RTTI) return out_.types[layout].parts == 0;
    listings_.add_type(out_.roots.size(), *name);
    out_.roots.push_back({key_of("dynamic " + *name), layout, key_of(*name)});
    return true;
  }

  std::string finish() {
    for (const auto& [key, edges] : edges_) {
      out_.nodes.push_back({key, unsigned(out_.edges.size()), unsigned(edges.size())});
      llvm::append_range(out_.edges, edges);
    }
    out_.follows_pointers = !layouts_.pointers.empty();
    for (const VarDecl* array : arrays_)
      if (const auto name = name_of(*array); name && array->getAccess() == AS_none)
        listings_.add_array(*name);
    listings_.add(out_of_reach_);
    return listings_.text(out_);
  }

  ASTContext& ast_;
  const Program& program_;
  Digests out_;
  const Changed changed_;
  const llvm::DenseSet<const Decl*> changeable_;
  CallGraph calls_;
  Marks marks_;
  LayoutTable layouts_;
  const Listings names_;
  PlainListings listings_;
  Edges edges_;
  OutOfReach out_of_reach_;
  llvm::DenseMap<const FunctionDecl*, Key> nodes_;
  /// The functions whose nodes have no edges yet.
  llvm::SmallVector<const FunctionDecl*> waiting_;
  std::map<const VarDecl*, bool> counts_;
  std::vector<const VarDecl*> arrays_;
};

} // namespace
} // namespace digest

std::string plain_unit_listing(const Parsed& parsed) {
  const Source source(parsed.ast, parsed.recording);
  const Program program = walk(source, parsed.instantiations, /*with_data=*/false);
  return digest::PlainGatherer(source, program).gather(parsed.instantiations);
}

} // namespace hpcweave::weaver
