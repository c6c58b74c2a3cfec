#include "weaver/front/digest/marks.hpp"

#include "weaver/front/spelling.hpp"

#include <hpcweave/weaving/instantiation.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hpcweave::weaver::digest {

using namespace clang;

namespace {

Key hash_of_description(const std::string& text) {
  weaving::Description description;
  description.write(text.c_str());
  return description.hash;
}

} // namespace

Marks::Marks(const Source& source, const Program& program) : source_(source) {
  for (const auto& [owner, code] : program.code)
    for_each_own_statement(code, [&](const Stmt& statement) {
      if (const auto* lambda = dyn_cast<LambdaExpr>(&statement))
        add_definition(*lambda->getLambdaClass(), *owner, statement);
      if (const auto* declarations = dyn_cast<DeclStmt>(&statement))
        for (const Decl* declaration : declarations->decls())
          if (const auto* record = dyn_cast<CXXRecordDecl>(declaration))
            if (record->isThisDeclarationADefinition() && record->getIdentifier())
              add_definition(*record, *owner, statement);
    });
}

void Marks::add_definition(const CXXRecordDecl& record, const Decl& owner, const Stmt& code) {
  const auto first = source_.find_token(code.getBeginLoc());
  const auto last = source_.find_token(code.getEndLoc());
  if (!first || !last || places_.contains(&record)) return;
  // No statement can follow a declaration in the head of a loop.
  if (!record.isLambda() && source_.unit.text(*first - 1) == "(") return;

  Definition& definition = definitions_[*first];
  definition.span = {*first, *last};
  // Units that share a closure must agree on its layout, whether or not they digest it.
  definition.is_pinned = source_.unit.tokens[*first].file != 0 && is_users(record);
  if (record.isLambda()) definition.body = {source_.unit.opener_of(*last), *last};
  definition.records.push_back(&record);
  places_[&record] = {&definition, &owner};
}

Key Marks::key_of_type(QualType type) {
  std::string text = describe_with_marks(source_.ast, TemplateArgument(type),
                                         [&](const TagDecl& tag) { return describe(tag); });
  text.pop_back();
  return hash_of_description(text);
}

std::pair<std::string, std::string> Marks::mark_and_description(TokenIndex token,
                                                                const Decl& owner) {
  const std::vector<Token>& tokens = source_.unit.tokens;
  const Token& at = tokens[token];
  unsigned into_macro = 0;
  while (into_macro < token && tokens[token - into_macro - 1].file == at.file &&
         tokens[token - into_macro - 1].begin == at.begin)
    ++into_macro;
  const Key place = key_of((llvm::sys::path::filename(source_.unit.files[at.file].name) + ":" +
                            llvm::Twine(at.begin) + ":" + llvm::Twine(into_macro))
                               .str());

  std::string mark = "weave_::Mark<" + literal(place), description = std::to_string(place) + "<";
  for_each_column(owner, [&](const std::string& types, const TemplateArgument& value) {
    mark += ", " + types;
    description +=
        describe_with_marks(source_.ast, value, [&](const TagDecl& tag) { return describe(tag); });
  });
  return {mark + ">", description + ">"};
}

std::pair<std::string, Key> Marks::mark_at(TokenIndex token, const Decl& owner) {
  const auto [mark, description] = mark_and_description(token, owner);
  return {mark, hash_of_description(description)};
}

std::optional<std::string> Marks::describe(const TagDecl& tag) {
  const auto* record = dyn_cast<CXXRecordDecl>(&tag);
  if (!record) return std::nullopt;
  if (record->hasDefinition()) record = record->getDefinition();
  const auto [entry, is_new] = descriptions_.try_emplace(record);
  if (!is_new) return entry->second;

  if (const auto place = places_.find(record); place != places_.end()) {
    const auto [definition, owner] = place->second;
    std::tie(definition->mark, entry->second) =
        mark_and_description(definition->span.first, *owner);
  } else if (is_users(*record) && !record->getTemplateInstantiationPattern()) {
    if (const auto name = spell(source_.ast, type_of(*record))) {
      const Key place = key_of(*name);
      listings_.insert("weave_::Mark<" + literal(place) + ">::on<" + *name + ">");
      entry->second = std::to_string(place) + "<>";
    }
  }
  return entry->second;
}

bool Marks::list(QualType type) {
  if (const TagDecl* tag = type->getAsTagDecl(); tag && describe(*tag)) return true;
  const auto name = spell(source_.ast, type);
  if (name) listings_.insert("weave_::list_type<" + *name + ">()");
  return name.has_value();
}

std::optional<std::vector<Capture>> Marks::pin(const CXXRecordDecl& closure) {
  const auto place = places_.find(&closure);
  if (place == places_.end()) return std::nullopt;
  Definition& definition = *place->second.first;
  definition.is_pinned = true;
  return captures_of(closure, pins_of(definition.records));
}

void Marks::add_to(Digests& digests) const {
  llvm::append_range(digests.listings, listings_);
  for (const auto& [token, definition] : definitions_) {
    const CXXRecordDecl& record = *definition.records.front();
    if (!definition.mark.empty() && definition.body)
      digests.wraps.push_back({definition.span, "(true ? ", " : " + definition.mark + "{})"});
    else if (!definition.mark.empty())
      digests.wraps.push_back({definition.span, "",
                               " static_cast<void>(&" + definition.mark + "::template on<" +
                                   (record.getKindName() + " " + record.getName()).str() + ">);"});
    if (!definition.body || !definition.is_pinned) continue;
    if (const std::optional<Pins> pins = pins_of(definition.records); pins && !pins->empty())
      digests.wraps.push_back(
          {*definition.body, "{ if (false) { " + pinning_code(*pins) + "} ", " }"});
  }
}

} // namespace hpcweave::weaver::digest
