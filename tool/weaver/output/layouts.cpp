#include "weaver/output/layouts.hpp"

#include "weaver/text.hpp"

#include <llvm/Support/FormatVariadic.h>

namespace hpcweave::weaver {
namespace {

using llvm::formatv;

std::string text_of(const weaving::Layout& it) {
  return formatv("{{Shape({0}), {1}, {2}, {3}, {4}, {5}u, {6}u}", int(it.shape), it.first_part,
                 it.parts, it.size, it.alignment, it.detail, it.mark);
}
std::string text_of(const weaving::Part& it) {
  return formatv("{{{0}, {1}, {2:x}u}", it.offset, it.type, it.field);
}
std::string text_of(const weaving::Node& it) {
  return formatv("{{{0:x}u, {1}, {2}}", it.key, it.first_edge, it.edges);
}
std::string text_of(weaving::Key key) { return formatv("{0:x}u", key); }
std::string text_of(const weaving::Root& it) {
  return formatv("{{{0:x}u, {1}, {2:x}u}", it.key, it.type, it.name);
}
std::string text_of(const weaving::Global& it) {
  return formatv("{{{0:x}u, {1}}", it.key, it.type);
}

template <class Entry>
std::string table(llvm::StringRef declaration, const std::vector<Entry>& entries) {
  std::string text = "  static constexpr " + declaration.str() + "[] = {";
  for (const Entry& entry : entries) text += text_of(entry) + ", ";
  return text + "{}};\n";
}

} // namespace

std::string layout_tables(const Digests& digests) {
  return "#include <hpcweave/weaving/digest.hpp>\n"
         "const weave_::Layouts& weave_::own_layouts() {\n" +
         table("Layout types", digests.types) + table("Part parts", digests.parts) +
         table("Node nodes", digests.nodes) + table("Key edges", digests.edges) +
         table("Root roots", digests.roots) + table("Global globals", digests.globals) +
         "  static constexpr Layouts layouts{types, parts, nodes, edges, roots, globals};\n"
         "  return layouts;\n"
         "}\n"
         "static const bool weave_is_listed = weave_::list_unit(weave_::own_layouts());\n";
}

std::string listings(const Digests& digests) {
  std::string text = line_directive(1, "<hpcweave>");
  if (digests.follows_pointers)
    text += "extern \"C\" [[gnu::weak, gnu::used]] const char hpcweave_follows_pointers = 1;\n";
  for (const std::string& declaration : digests.declarations) text += declaration + "\n";
  if (digests.listings.empty()) return text;
  text += "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n"
          "[[maybe_unused]] static const bool weave_listings[] = {\n";
  for (const std::string& listing : digests.listings) text += "  " + listing + ",\n";
  return text + "};\n";
}

} // namespace hpcweave::weaver
