#include "summary.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <optional>

namespace hpcweave::safety {
namespace {

/// A symbol's name is this, the size of the summary, '_', and the compressed summary in Base64 with
/// '_' and '.' for '+' and '/'. The number changes with the layout of Summary.
constexpr llvm::StringLiteral summary_prefix = "hpcweave_summary_1_";
constexpr std::size_t max_summary_size = std::size_t(1) << 30;

template <class T, class Is>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Is>;

auto parts(MaybeConst<Remark> auto& it) { return std::tie(it.place, it.text); }
auto parts(MaybeConst<Node::Field> auto& it) { return std::tie(it.key, it.node); }
auto parts(MaybeConst<Node> auto& it) {
  return std::tie(it.kind, it.declaration, it.function, it.fields, it.pointees, it.loaded);
}
auto parts(MaybeConst<Effects::Write> auto& it) { return std::tie(it.node, it.trail); }
auto parts(MaybeConst<Effects::Call> auto& it) {
  return std::tie(it.kind, it.callee, it.name, it.targets, it.self, it.arguments, it.result,
                  it.is_trusted, it.trail);
}
auto parts(MaybeConst<Effects::Fault> auto& it) { return std::tie(it.text, it.remedy, it.trail); }
auto parts(MaybeConst<Effects> auto& it) {
  return std::tie(it.symbol, it.nodes, it.self, it.parameters, it.result, it.writes, it.calls,
                  it.faults);
}
auto parts(MaybeConst<FamilyMember> auto& it) {
  return std::tie(it.family, it.symbol, it.origin, it.trace);
}
auto parts(MaybeConst<Summary> auto& it) {
  return std::tie(it.proof, it.kernels, it.functions, it.members, it.loads_code_at);
}

template <class T> void encode(const T& value, llvm::raw_ostream& out) {
  if constexpr (std::is_scalar_v<T>) {
    llvm::encodeULEB128(static_cast<unsigned>(value), out);
  } else if constexpr (std::ranges::range<T>) {
    encode(value.size(), out);
    for (const auto& element : value) encode(element, out);
  } else {
    std::apply([&](const auto&... part) { (encode(part, out), ...); }, parts(value));
  }
}

template <class T> void decode(T& value, const llvm::DataExtractor& in, std::uint64_t& offset) {
  if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(in.getULEB128(&offset));
  } else if constexpr (std::ranges::range<T>) {
    value.resize(in.getULEB128(&offset));
    for (auto& element : value) decode(element, in, offset);
  } else {
    std::apply([&](auto&... part) { (decode(part, in, offset), ...); }, parts(value));
  }
}

std::string symbol_name(const Summary& summary) {
  std::string plain;
  llvm::raw_string_ostream out(plain);
  encode(summary, out);
  llvm::SmallVector<std::uint8_t> packed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(plain), packed);
  // Whole groups of three need no '=', and zlib ignores what follows its stream.
  packed.resize(llvm::alignTo(packed.size(), 3));
  std::string text = llvm::encodeBase64(packed);
  std::ranges::replace(text, '+', '_');
  std::ranges::replace(text, '/', '.');
  return summary_prefix.str() + std::to_string(plain.size()) + "_" + text;
}

/// `name` follows the prefix. In LLVM bitcode, other names follow it without a gap.
std::optional<Summary> summary_named(llvm::StringRef name) {
  std::size_t size = 0;
  if (name.consumeInteger(10, size) || size > max_summary_size || !name.consume_front("_"))
    return std::nullopt;
  std::string text = name.drop_back(name.size() % 4).str();
  std::ranges::replace(text, '_', '+');
  std::ranges::replace(text, '.', '/');
  std::vector<char> packed;
  llvm::SmallVector<std::uint8_t> plain;
  if (llvm::errorToBool(llvm::decodeBase64(text, packed)) ||
      llvm::errorToBool(llvm::compression::zlib::decompress(
          llvm::arrayRefFromStringRef({packed.data(), packed.size()}), plain, size)))
    return std::nullopt;
  Summary summary;
  std::uint64_t offset = 0;
  decode(summary, llvm::DataExtractor(plain, /*IsLittleEndian=*/true, /*AddressSize=*/0), offset);
  return summary;
}

} // namespace

std::string embedding_text(const Summary& summary) {
  // Weak symbols draw no complaint if two units happen to say the same.
  std::string text = "\n\n#pragma GCC diagnostic ignored \"-Wattributes\"\n"
                     "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                     "extern char hpcweave_summary __asm__(\"" +
                     symbol_name(summary) + "\");\n" +
                     "__attribute__((__used__, __weak__, __visibility__(\"default\")))\n"
                     "char hpcweave_summary = 0;\n";
  if (summary.proof.empty()) return text;
  return text + "extern char hpcweave_proof __asm__(\"" + summary.proof + "\");\n" +
         "__attribute__((__used__, __retain__)) static char* hpcweave_needs = &hpcweave_proof;\n";
}

std::vector<Summary> embedded_summaries(llvm::StringRef bytes) {
  std::vector<Summary> summaries;
  llvm::StringSet<> seen; // An object may hold a name several times, as in debugging information.
  while (!(bytes = bytes.split(summary_prefix).second).empty()) {
    const llvm::StringRef name =
        bytes.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
    if (!seen.insert(name).second) continue;
    if (std::optional<Summary> summary = summary_named(name))
      summaries.push_back(std::move(*summary));
  }
  return summaries;
}

} // namespace hpcweave::safety
