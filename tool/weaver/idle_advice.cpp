#include "weaver/idle_advice.hpp"

#include "weaver/text.hpp"

namespace hpcweave::weaver {

constexpr llvm::StringLiteral prefix = "hpcweave_advice_";

void IdleAdvice::add(const std::string& name, bool is_used, const Place& place,
                     const std::string& complaint) {
  warnings_[llvm::utohexstr(llvm::xxh3_64bits(name))] =
      is_used ? "" : place.text() + ": warning: " + complaint + "\n";
}

std::string IdleAdvice::marks() const {
  std::string text;
  for (const auto& [key, warning] : warnings_)
    text += ("extern \"C\" [[gnu::weak, gnu::used, gnu::visibility(\"default\")]] const char " +
             prefix + key + "_" + llvm::toHex(warning) + " = 1;\n")
                .str();
  return text;
}

void IdleAdvice::read_marks(llvm::StringRef bytes) {
  while (!(bytes = bytes.split(prefix).second).empty()) {
    const llvm::StringRef key = bytes.take_while(llvm::isHexDigit);
    if (key.empty()) continue;
    const std::string warning =
        llvm::fromHex(bytes.substr(key.size() + 1).take_while(llvm::isHexDigit));
    std::string& known = warnings_.try_emplace(key.str(), warning).first->second;
    if (warning.empty()) known.clear();
  }
}

std::string IdleAdvice::warnings() const {
  std::set<std::string> lines;
  for (const auto& entry : warnings_) lines.insert(entry.second);
  return llvm::join(lines, "");
}

} // namespace hpcweave::weaver
