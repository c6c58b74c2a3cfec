#include "weaver/front/intrinsics.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

namespace hpcweave::weaver {

using clang::SourceLocation;

bool is_intrinsic(const clang::SourceManager& sources, SourceLocation location) {
  location = sources.getSpellingLoc(location);
  if (location.isInvalid() || !sources.isInSystemHeader(location)) return false;
  const llvm::StringRef name = llvm::sys::path::filename(sources.getFilename(location));
  return name.ends_with("intrin.h") || name.starts_with("__wmmintrin") ||
         name.starts_with("arm_") || name == "altivec.h" || name == "cpuid.h";
}

bool is_stand_in(const clang::SourceManager& sources, llvm::ArrayRef<clang::SourceRange> stand_ins,
                 SourceLocation location) {
  location = sources.getSpellingLoc(location);
  return llvm::any_of(stand_ins, [&](clang::SourceRange it) { return it.fullyContains(location); });
}

void IntrinsicRecorder::add_invocation(const clang::Token& name, const clang::MacroInfo& macro,
                                       const clang::MacroArgs* arguments) {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  const auto is_foreign = [&](SourceLocation location) {
    return is_intrinsic(sources, location) || is_stand_in(sources, stand_ins_, location);
  };
  if (!is_foreign(macro.getDefinitionLoc()) || is_foreign(name.getLocation())) return;
  Intrinsic blank{{}, name.getIdentifierInfo()->getName(), macro.isFunctionLike(), {}};
  for (unsigned index = 0; index < macro.getNumParams(); ++index) {
    std::string& text = blank.arguments.emplace_back().text;
    for (auto* it = arguments->getUnexpArgument(index); it->isNot(clang::tok::eof); ++it)
      text += preprocessor_.getSpelling(*it) + " ";
  }
  invocations_.try_emplace(name.getLocation(), Invocation{&macro, std::move(blank)});
}

void IntrinsicRecorder::add_token(SourceLocation location) {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  while (location.isMacroID() && !invocations_.empty()) {
    const bool is_argument = sources.isMacroArgExpansion(location);
    const SourceLocation in_body =
        is_argument ? sources.getImmediateExpansionRange(location).getBegin() : location;
    const SourceLocation name = sources.getImmediateExpansionRange(in_body).getBegin();
    if (const auto found = invocations_.find(name); found != invocations_.end())
      extend(found->second, is_argument ? in_body : SourceLocation());
    location = is_argument ? sources.getImmediateSpellingLoc(location) : name;
  }
}

void IntrinsicRecorder::extend(Invocation& invocation, SourceLocation parameter) {
  const TokenIndex token = unit_.tokens.size() - 1;
  if (!invocation.latest || unit_.intrinsics[*invocation.latest].whole.last + 1 < token) {
    invocation.latest = unit_.intrinsics.size();
    unit_.intrinsics.emplace_back(invocation.blank).whole.first = token;
  }
  Intrinsic& intrinsic = unit_.intrinsics[*invocation.latest];
  intrinsic.whole.last = token;
  const bool continues = std::exchange(invocation.parameter, parameter) == parameter;
  if (parameter.isInvalid()) return;

  llvm::SmallString<32> buffer;
  const int index =
      invocation.macro->getParameterNum(preprocessor_.getIdentifierInfo(preprocessor_.getSpelling(
          preprocessor_.getSourceManager().getSpellingLoc(parameter), buffer)));
  if (index < 0) return;
  std::optional<Span>& tokens = intrinsic.arguments[index].tokens;
  if (!tokens)
    tokens = {token, token};
  else if (continues && tokens->last + 1 == token)
    tokens->last = token;
}

} // namespace hpcweave::weaver
