// Adds members and friends to the program's classes.
#include "weaver/output/rewriter.hpp"

#include <llvm/ADT/StringExtras.h>

namespace hpcweave::weaver {
namespace {

/// The sites of the implicit members of one class.
struct Lifetime {
  const ImplicitMemberSyntax* syntax = nullptr;
  std::array<std::string, 4> sites;
};

void add_lifetime_member(Rewriter& out, const Lifetime& lifetime) {
  const ImplicitMemberSyntax& syntax = *lifetime.syntax;
  std::string member = "public: [[no_unique_address]] weave_::Lifetime<" + syntax.class_name;
  for (const std::string& site : lifetime.sites)
    member += ", " + (site.empty() ? "weave_::Unadvised" : site);
  const bool advises_default = !lifetime.sites[ImplicitMemberSyntax::default_constructor].empty();
  member += advises_default ? "> weave_lifetime{this}; " : "> weave_lifetime{}; ";
  out.edits.wrap({syntax.closing_brace, syntax.closing_brace}, member, "");
  if (!advises_default) return;
  for (const auto& [brace, has_initialisers] : syntax.written_constructors)
    out.edits.wrap({brace - 1, brace - 1}, "",
                   has_initialisers ? ", weave_lifetime()" : " : weave_lifetime()", Edits::operand);
}

} // namespace

void add_lifetime_members(Rewriter& out, llvm::ArrayRef<Woven> all) {
  std::map<TokenIndex, Lifetime> classes;
  for (const Woven& woven : all)
    if (const auto* syntax = std::get_if<ImplicitMemberSyntax>(&woven.point.syntax)) {
      Lifetime& lifetime = classes[syntax->closing_brace];
      lifetime.syntax = syntax;
      lifetime.sites[syntax->role] = woven.choice.site();
    }
  for (const auto& entry : classes) add_lifetime_member(out, entry.second);
}

void add_heir_member(Rewriter& out, const Heir& heir) {
  out.edits.insert_before(heir.closing_brace,
                          "public: [[no_unique_address]] weave_::Heir<" + heir.class_name + ", " +
                              llvm::join(heir.lists, ", ") + "> weave_heir{}; ");
}

void add_label(Rewriter& out, const std::string& class_name, TokenIndex closing_brace) {
  out.edits.insert_before(
      closing_brace, " public: using weave_label [[maybe_unused]] = ::weave_::Label<" + class_name +
                         ", " + std::to_string(out.unit.label_at(closing_brace)) + ">; ");
}

void befriend_aspects(Rewriter& out, const Aspects& aspects, TokenIndex closing_brace) {
  for (const std::string& name : aspects.classes)
    out.edits.insert_before(closing_brace, "friend struct ::" + name + "; ");
}

} // namespace hpcweave::weaver
