#include "weaver/front/digest/plain_listings.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hpcweave::weaver::digest {

using namespace clang;
using llvm::formatv;

namespace {

// The source's macros are still in force, so every name here has our prefix.
constexpr const char* plain_declarations = R"(
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define HPCWEAVE_IF_LINKED(symbol) __asm__(symbol) __attribute__((__weak__, __visibility__("default")))
extern void hpcweave_plain_unit(const char*) HPCWEAVE_IF_LINKED("hpcweave_plain_unit_1");
extern void hpcweave_plain_variable(unsigned, const char*, const volatile void* (*)(void))
    HPCWEAVE_IF_LINKED("hpcweave_plain_variable_1");
extern void hpcweave_plain_out_of_reach(__UINT64_TYPE__, const char*)
    HPCWEAVE_IF_LINKED("hpcweave_plain_out_of_reach_1");
extern const volatile void* hpcweave_plain_setting(const char*)
    HPCWEAVE_IF_LINKED("hpcweave_plain_setting_1");
extern void hpcweave_plain_array(const volatile void*, __SIZE_TYPE__)
    HPCWEAVE_IF_LINKED("hpcweave_plain_array_1");
extern void hpcweave_plain_type(unsigned, const void*) HPCWEAVE_IF_LINKED("hpcweave_plain_type_1");
#ifdef __cpp_alias_templates
template <class hpcweave_type> using hpcweave_same = hpcweave_type;
#endif
)";

constexpr const char* plain_follows_pointers = R"(
extern char hpcweave_follows HPCWEAVE_IF_LINKED("hpcweave_follows_pointers");
char hpcweave_follows = 1;
)";

/// An explicit instantiation may name what is private.
constexpr const char* private_address = R"(namespace {{
const volatile void* hpcweave_address_{0}();
template <class hpcweave_type, hpcweave_type* hpcweave_variable> struct hpcweave_opener_{0} {{
  friend const volatile void* hpcweave_address_{0}() {{ return hpcweave_variable; }
};
template struct hpcweave_opener_{0}<__typeof__({1}), &{1}>;
}
)";

std::string hexadecimal(auto... numbers) {
  return ((llvm::utohexstr(std::uint64_t(numbers)) + " ") + ...);
}

std::string numbers_of(Key it) { return hexadecimal(it); }
std::string numbers_of(const weaving::Layout& it) {
  return hexadecimal(it.shape, it.first_part, it.parts, it.size, it.alignment, it.detail, it.mark);
}
std::string numbers_of(const weaving::Part& it) {
  return hexadecimal(it.offset, it.type, it.field);
}
std::string numbers_of(const weaving::Node& it) {
  return hexadecimal(it.key, it.first_edge, it.edges);
}
std::string numbers_of(const weaving::Root& it) { return hexadecimal(it.key, it.type, it.name); }
std::string numbers_of(const weaving::Global& it) { return hexadecimal(it.key, it.type); }

template <class Entry> std::string table_literal(const std::vector<Entry>& entries) {
  std::string text = "\n    \"" + hexadecimal(entries.size());
  for (const Entry& entry : entries) text += numbers_of(entry);
  return text + "\"";
}

} // namespace

std::optional<std::string> PlainListings::in_dialect(std::optional<std::string> name) const {
  if (!name || (!ast_.getLangOpts().CPlusPlus11 && StringRef(*name).contains('<')))
    return std::nullopt;
  SmallVector<StringRef> pieces;
  StringRef(*name).split(pieces, "weave_::Same<");
  return llvm::join(pieces, "hpcweave_same<");
}

bool PlainListings::add_variable(unsigned global, const VarDecl& variable,
                                 const std::string& name) {
  if (llvm::is_contained({AS_public, AS_none}, variable.getAccess()))
    definitions_ +=
        formatv("static const volatile void* hpcweave_address_{0}(void) {{ return {1}({2}); }\n",
                global, ast_.getLangOpts().CPlusPlus ? "__builtin_addressof" : "&", name);
  else if (!variable.getType()->isReferenceType())
    definitions_ += formatv(private_address, global, name);
  else
    return false;
  calls_ += formatv("  hpcweave_plain_variable({0}, {1}, hpcweave_address_{0});\n", global,
                    string_literal(name_and_place(variable)));
  return true;
}

void PlainListings::add_setting(unsigned global, const std::string& name) {
  definitions_ += formatv("static const volatile void* hpcweave_address_{0}(void) {{ return "
                          "hpcweave_plain_setting({1}); }\n",
                          global, string_literal(name));
  calls_ += formatv("  hpcweave_plain_variable({0}, {1}, hpcweave_address_{0});\n", global,
                    string_literal(name));
}

void PlainListings::add(const OutOfReach& out_of_reach) {
  for (const auto& [key, text] : out_of_reach.texts())
    calls_ += formatv("  hpcweave_plain_out_of_reach({0}, {1});\n", literal(key), text);
}

void PlainListings::add_array(const std::string& name) {
  calls_ += formatv("  hpcweave_plain_array(&{0}, sizeof {0});\n", name);
}

void PlainListings::add_type(unsigned root, const std::string& name) {
  definitions_ += "#include <typeinfo>\n";
  calls_ +=
      formatv("#ifdef __GXX_RTTI\n  hpcweave_plain_type({0}, &typeid({1}));\n#endif\n", root, name);
}

std::string PlainListings::text(const Digests& tables) const {
  return plain_declarations + std::string(tables.follows_pointers ? plain_follows_pointers : "") +
         definitions_ +
         "__attribute__((__constructor__)) static void hpcweave_list_unit(void) {\n"
         "  if (!hpcweave_plain_unit) return;\n"
         "  hpcweave_plain_unit(" +
         table_literal(tables.types) + table_literal(tables.parts) + table_literal(tables.nodes) +
         table_literal(tables.edges) + table_literal(tables.roots) + table_literal(tables.globals) +
         ");\n" + calls_ + "}\n";
}

} // namespace hpcweave::weaver::digest
